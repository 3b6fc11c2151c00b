// Branches of tiles, which complete and random wiring share.
//
// A branch responds to one feature in each of its tiles, with the product of their responses.
//
// Only branches whose tiles all respond are visited. Each round adds one feature to the branches
// that the last round kept, so a configuration is made once, from its features in order.
#pragma once

#include "dendrite/tiles.h"
#include "dendrite/wiring.h"

typedef struct {
  uint64_t keys[2];  // the sum of its tiles' keys, and of their half turns'
  uint64_t members;  // bit i stands for feature i of the shifted map
  float log_activation;
  int32_t next;  // the first response to a later feature
} Branch;

// A half turn swaps a branch's two sums, so their product is the same from either end of a pair.
// Keys that a half turn merely negated would cancel in a parallelogram.
static ALWAYS_INLINE uint64_t branch_key(uint64_t sum, uint64_t turned_sum) {
  return sum * turned_sum;
}

static const Branch TRUNK = {{0x9e3779b97f4a7c15, 0x9e3779b97f4a7c15}, 0, 0, 0};

static ALWAYS_INLINE Branch child_of(const Branch *parent, const Responses *responses,
                                     int response) {
  int member = responses->members[response];
  return (Branch){{parent->keys[0] + responses->keys[response],
                   parent->keys[1] + responses->turned_keys[response]},
                  parent->members | (uint64_t)1 << member,
                  parent->log_activation + responses->log_responses[response],
                  responses->starts[member + 1]};
}

enum { BATCH = 2048 };

// The large arrays of a walk. They are never cleared, since that would take longer than a scene.
typedef struct {
  Responses responses;
  Branch rounds[2][MOST_BRANCHES + 1];  // for `kept` and `children`
} BranchRoom;

// One thread's state as it walks the branches.
typedef struct {
  DendriteState state;
  Tiling tilings[MOST_POOLS];
  int tiling, size;
  BranchRoom *room;
  Branch *kept, *children;
  size_t kept_count, child_count;
  // Children waiting for the filter, and for each its parent and its new response.
  uint64_t ids[BATCH + MOST_RESPONSES + LANES];
  uint32_t origins[BATCH + MOST_RESPONSES + LANES];
  uint16_t passed[BATCH + MOST_RESPONSES + LANES];
} Branches;

void branches_free(void *branches);

// How a wiring connects branches to units.
typedef struct {
  // The hash that takes a branch's key to an id.
  Hash (*hash)(const Dendrites *dendrites, int pool);
  // Fires the units of the branch with this id.
  void (*fire)(Branches *branches, const Branch *branch, uint64_t id);
  // Fires some of the `count` children that are waiting, and keeps some for the next round.
  void (*settle)(Branches *branches, size_t count);
} Connection;

// Runs rounds until a pool fires, and gives its volley. False when the fixation is done.
bool branches_fire(Branches *branches, const Connection *connection, Volley *volley);

static inline int branches_pool(const Branches *branches) {
  const Dendrites *dendrites = branches->state.dendrites;
  return branches->tiling * dendrites->params.sizes.count + dendrites->size_rank[branches->size];
}

static inline void branch_drive(Branches *branches, const Branch *branch, uint64_t unit) {
  dendrites_fire(
      &branches->state, branches_pool(branches), branch_key(branch->keys[0], branch->keys[1]) >> 11,
      (Firing){unit, branch->members, branch->log_activation, branches->state.shifted->fixation});
}

// A configuration with a longer pair than the fixation's belongs to that pair.
static ALWAYS_INLINE bool belongs_here(const ShiftedMap *shifted, uint64_t members, int added) {
  bool belongs = true;
  for (members &= ~(uint64_t)3; members; members &= members - 1) {
    int other = __builtin_ctzll(members);
    float dx = shifted->x[other] - shifted->x[added], dy = shifted->y[other] - shifted->y[added];
    belongs &= dx * dx + dy * dy <= shifted->width * shifted->width;
  }
  return belongs;
}

// Makes a child that is waiting, and says whether it is worth following at this fixation.
static ALWAYS_INLINE bool branches_child(const Branches *branches, size_t at, Branch *child) {
  const Branch *parent = &branches->kept[branches->origins[at] >> 16];
  int response = branches->origins[at] & 0xffff;
  *child = child_of(parent, &branches->room->responses, response);
  return belongs_here(branches->state.shifted, parent->members,
                      branches->room->responses.members[response]) &
         (child->log_activation >= branches->state.log_faintest);
}
