// Branches: each responds to one feature in each of its tiles, with the product of their responses.
//
// Only branches whose tiles all respond are visited. Each round adds one feature to the branches
// that the last round kept, so a configuration is made once, from its features in order.
#pragma once

#include "dendrite/centres.h"
#include "dendrite/tiles.h"

typedef struct {
  uint64_t keys[2];  // the sum of its tiles' keys, and of their half turns'
  uint64_t members;  // bit i stands for feature i of the shifted map
  float log_activation;
  int32_t next;  // the first response to a later feature
} Branch;

// A branch's identity is the product of its two sums, which is the same for either end of a pair.
// Sums that merely changed sign would cancel in a parallelogram.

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

typedef enum {
  FIRE_LEARNING,  // through the nearest tile, and every branch grows
  FIRE_KNOWN,     // skips units that have no synapse
  FIRE_ALL,       // the same rounds, but the smallest pool fires whether or not it has synapses
} FiringMode;

// One thread's state as it walks the dendrites.
typedef struct {
  const Dendrites *dendrites;
  const Index *grown;         // the units that have fired in training
  const Array *coefficients;  // of the kd-tree's centres
  FiringMode mode;
  Trial trial;
  Trace *tile_trace, *branch_trace;
  Tiling tilings[MOST_POOLS];
  // A branch is followed only if it could grow to this size, and is at least this active.
  int useful_size;
  float log_faintest;

  const ShiftedMap *shifted;
  int tiling, size;
  Responses responses;
  Branch *kept, *children;
  size_t kept_count, child_count;
  Lookup lookup;
  LIST(Firing) fired;
  bool failed;  // memory ran out

  // Children waiting for the filter, and for each its parent and its new response.
  uint64_t ids[BATCH + MOST_RESPONSES + LANES];
  uint32_t origins[BATCH + MOST_RESPONSES + LANES];
  uint16_t passed[BATCH + MOST_RESPONSES + LANES];
  Branch rounds[2][MOST_BRANCHES + 1];
} Branches;

// NULL if memory runs out.
Branches *branches_new(const Dendrites *dendrites, const Array *coefficients, const Index *grown,
                       FiringMode mode);
void branches_free(Branches *branches);

// Starts on a fixation.
void dendrite_begin(Branches *branches, const ShiftedMap *shifted);
// Runs rounds until a pool fires, and gives its volley. False when the fixation is done.
bool dendrite_extend(Branches *branches, Volley *volley);

// The unit that complete wiring gives to a branch of the pool that has just fired.
uint64_t branches_unit(const Branches *branches, const Branch *branch);
