// Complete wiring: every configuration of the smallest size has a branch, and a hash of its key
// says on which unit. Larger branches grow from those whose units have fired in training (footnote
// 5).
#include "dendrite/anatomy.h"
#include "dendrite/branches.h"

// Makes the listed children of a batch, or all if `listed` is NULL, and fires or keeps them.
static ALWAYS_INLINE void respond(Branches *branches, const uint16_t *listed, size_t count,
                                  bool fires, bool keeps) {
  DendriteState *state = &branches->state;
  const Dendrites *dendrites = state->dendrites;
  if (!list_reserve(&state->fired, state->fired.count + count)) {
    state->failed = true;
    return;
  }
  bool watched = state->branch_trace || dendrites->units.count || dendrites->branches.count ||
                 dendrites->pools.count;
  Firing *fired = state->fired.at + state->fired.count;
  Fixation fixation = state->shifted->fixation;
  size_t kept = branches->child_count;
  for (size_t i = 0; i < count; i++) {
    size_t at = listed ? listed[i] : i;
    Branch child;
    bool belongs = branches_child(branches, at, &child);
    branches->children[kept] = child;
    kept += belongs & keeps & (kept < MOST_BRANCHES);
    if (RARELY(watched)) {
      if (belongs && fires) branch_drive(branches, &child, branches->ids[at]);
      continue;
    }
    *fired = (Firing){branches->ids[at], child.members, child.log_activation, fixation};
    fired += belongs & fires;
  }
  if (!watched) state->fired.count = (size_t)(fired - state->fired.at);
  branches->child_count = kept;
}

// Whether the filter passed branches such as abcd, abce and abde, which are three parts of abcde.
// Responses share slots, and only the third's last two features are checked, so it errs towards
// yes.
static ALWAYS_INLINE bool three_agree(const Branches *branches, size_t passed) {
  enum { SLOTS = 64 };
  uint64_t preceding[SLOTS] = {0};  // by the response that a child adds: its parent's last feature
  for (size_t i = 0; i < passed; i++) {
    uint32_t origin = branches->origins[branches->passed[i]];
    int last = 63 - __builtin_clzll(branches->kept[origin >> 16].members);
    preceding[origin % SLOTS] |= (uint64_t)1 << last;
  }
  uint64_t siblings = 0, agreeing = 0;
  for (size_t i = 0, parent = SIZE_MAX; i < passed; i++) {
    uint32_t origin = branches->origins[branches->passed[i]];
    siblings &= -(uint64_t)(origin >> 16 == parent);
    agreeing |= siblings & preceding[origin % SLOTS];
    siblings |= (uint64_t)1 << branches->room->responses.members[origin & 0xffff];
    parent = origin >> 16;
  }
  return agreeing;
}

VECTORISED static void settle(Branches *restrict branches, size_t count) {
  DendriteState *state = &branches->state;
  if (state->mode == FIRE_LEARNING) {
    respond(branches, NULL, count, true, true);
    return;
  }
  size_t passed = index_filter(state->grown, branches->ids, count, branches->passed);
  if (state->seeks_agreement && branches->size == state->dendrites->largest)
    state->agreed |= three_agree(branches, passed);
  bool all_fire = state->mode == FIRE_ALL && branches->size == state->dendrites->smallest;
  bool fires = !all_fire && branches->size >= state->useful_size;
  if (passed) respond(branches, branches->passed, passed, fires, true);
  if (RARELY(all_fire)) respond(branches, NULL, count, true, false);
}

static void gate_growth(Branches *branches, int pool) {
  const DendriteState *state = &branches->state;
  Hash hash = pool_hash(state->dendrites, pool);
  size_t kept = 0;
  for (const Branch *at = branches->kept; at < branches->kept + branches->kept_count; at++)
    if (state->may_grow(state->context, hash_id(hash, branch_key(at->keys[0], at->keys[1]))))
      branches->kept[kept++] = *at;
  branches->kept_count = kept;
}

static bool fire(DendriteState *state, Volley *volley) {
  static const Connection connection = {pool_hash, branch_drive, settle};
  state->agreed = false;
  if (!branches_fire((Branches *)state, &connection, volley)) return false;
  if (RARELY(state->may_grow)) gate_growth((Branches *)state, volley->pool);
  return true;
}

static bool build(Dendrites *dendrites, void *own, const Views *views, uint64_t seed, Job *job) {
  (void)own, (void)views, (void)seed, (void)job;
  dendrites->uses_angles = dendrites->params.orientations;
  dendrites->collides = true;
  return true;
}

static bool is_on_unit(const DendriteState *state, uint64_t key, uint64_t unit) {
  return hash_id(pool_hash(state->dendrites, pool_of(state->dendrites, unit)), key) == unit;
}

static json_t *describe_firing(const DendriteState *state, const ShiftedMap *shifted,
                               const Firing *firing) {
  return describe_tiled_firing(state, shifted, firing, is_on_unit);
}

const Wiring complete_wiring = {
    {"complete", "Every configuration has a branch, and a hash says on which unit.", FREE_FIXATIONS,
     TILES | TILE_IDS | EVERY_BRANCH, .scratch_size = sizeof(Branches),
     .free_scratch = branches_free},
    NULL,
    build,
    fire,
    describe_firing};
