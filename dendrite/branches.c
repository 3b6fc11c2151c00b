#include "dendrite/branches.h"

#include "dendrite/wiring.h"

Branches *branches_new(const Dendrites *dendrites, const Array *coefficients, const Index *grown,
                       FiringMode mode) {
  Branches *branches = calloc(1, sizeof *branches);
  if (!branches) return NULL;
  branches->dendrites = dendrites;
  branches->coefficients = coefficients;
  branches->grown = grown;
  branches->mode = mode;
  branches->useful_size = dendrites->smallest;
  branches->log_faintest = -INFINITY;
  branches->kept = branches->rounds[0];
  branches->children = branches->rounds[1];
  for (int tiling = 0; tiling < tiling_count(&dendrites->params); tiling++)
    branches->tilings[tiling] = tiling_of(dendrites, tiling, mode == FIRE_LEARNING);
  return branches;
}

void branches_free(Branches *branches) {
  if (!branches) return;
  lookup_free(&branches->lookup);
  free(branches->fired.at);
  free(branches);
}

void dendrite_begin(Branches *branches, const ShiftedMap *shifted) {
  branches->shifted = shifted;
  branches->tiling = -1;
  branches->kept_count = 0;
}

// The branches that hold the anchors alone. A pair's two must agree on its length.
static void find_roots(Branches *branches) {
  const Responses *responses = &branches->responses;
  const int *starts = responses->starts;
  int anchors = branches->shifted->anchors;
  Branch *root = branches->kept;
  if (anchors == 0) *root++ = TRUNK;
  for (int first = 0; anchors && first < starts[1]; first++) {
    Branch single = child_of(&TRUNK, responses, first);
    if (anchors == 1) *root++ = single;
    for (int second = starts[1]; second < starts[anchors]; second++) {
      *root = child_of(&single, responses, second);
      root += response_u(responses->codes[first]) == response_u(responses->codes[second]);
    }
  }
  branches->kept_count = (size_t)(root - branches->kept);
  branches->size = anchors;
}

static bool start_next_tiling(Branches *branches) {
  const Dendrites *dendrites = branches->dendrites;
  if (++branches->tiling >= tiling_count(&dendrites->params)) return false;
  tiles_respond(&branches->tilings[branches->tiling], branches->shifted, &branches->responses);
  if (RARELY(branches->tile_trace || dendrites->tiles.count || dendrites->params.noise > 0))
    tiles_disturb(dendrites, branches->tiling, branches->shifted, branches->trial,
                  &branches->responses, branches->tile_trace);
  find_roots(branches);
  return true;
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

static int current_pool(const Branches *branches) {
  const Dendrites *dendrites = branches->dendrites;
  return branches->tiling * dendrites->params.sizes.count + dendrites->size_rank[branches->size];
}

uint64_t branches_unit(const Branches *branches, const Branch *branch) {
  return wiring_id(wiring_hash(branches->dendrites, current_pool(branches)),
                   branch_key(branch->keys[0], branch->keys[1]));
}

// Where the responses end that a child may add. The last features are of no use to one that will
// still need more after them.
static ALWAYS_INLINE int end_of_useful(const Branches *branches) {
  int wanted = MAX(branches->useful_size - branches->size, 0);
  return branches->responses.starts[MAX(branches->shifted->count - wanted, 0)];
}

// A round whose size has no pool keeps every child.
static ALWAYS_INLINE void keep_all_children(Branches *branches) {
  const Responses *responses = &branches->responses;
  const ShiftedMap *shifted = branches->shifted;
  int end = end_of_useful(branches);
  size_t count = 0;
  for (size_t i = 0; i < branches->kept_count; i++) {
    Branch parent = branches->kept[i];
    if (count + (size_t)end > MOST_BRANCHES) break;
    for (int response = parent.next; response < end; response++) {
      branches->children[count] = child_of(&parent, responses, response);
      count += belongs_here(shifted, parent.members, responses->members[response]);
    }
  }
  branches->child_count = count;
}

static void fire_with_care(Branches *branches, const Branch *branch, uint64_t unit) {
  const Dendrites *dendrites = branches->dendrites;
  int pool = current_pool(branches);
  uint64_t id = branch_key(branch->keys[0], branch->keys[1]) >> 11;
  if (damage_kills(&dendrites->units, unit) || damage_kills(&dendrites->branches, id) ||
      damage_kills(&dendrites->pools, (uint64_t)pool))
    return;
  Firing firing = {unit, branch->members, branch->log_activation, branches->shifted->fixation};
  if (!list_push(&branches->fired, firing)) branches->failed = true;
  if (branches->branch_trace)
    trace_row(branches->branch_trace, pool, (double)id, (double)unit, expf(branch->log_activation));
}

// Under random wiring, several units may have drawn the same branch, or none.
static void fire_wired(Branches *branches, const Branch *branch, uint64_t id) {
  const BranchTable *table = &branches->dendrites->table;
  if (branches->dendrites->params.wiring == WIRING_COMPLETE) {
    fire_with_care(branches, branch, id);
    return;
  }
  Span wired = wiring_lookup(table, id);
  for (size_t at = wired.first; at < wired.end; at++)
    fire_with_care(branches, branch, array_peek(&table->units, at));
}

static bool needs_care(const Branches *branches) {
  const Dendrites *dendrites = branches->dendrites;
  return branches->branch_trace || dendrites->params.wiring == WIRING_RANDOM ||
         dendrites->units.count || dendrites->branches.count || dendrites->pools.count;
}

// Makes the listed children of a batch, or all if `listed` is NULL, and fires or keeps them.
static ALWAYS_INLINE void respond(Branches *branches, const uint16_t *listed, size_t count,
                                  bool fires, bool keeps) {
  if (!list_reserve(&branches->fired, branches->fired.count + count)) {
    branches->failed = true;
    return;
  }
  const Responses *responses = &branches->responses;
  const ShiftedMap *shifted = branches->shifted;
  bool careful = needs_care(branches);
  Firing *fired = branches->fired.at + branches->fired.count;
  size_t kept = branches->child_count;
  for (size_t i = 0; i < count; i++) {
    size_t at = listed ? listed[i] : i;
    const Branch *parent = &branches->kept[branches->origins[at] >> 16];
    int response = branches->origins[at] & 0xffff;
    Branch child = child_of(parent, responses, response);
    bool belongs = belongs_here(shifted, parent->members, responses->members[response]) &
                   (child.log_activation >= branches->log_faintest);
    branches->children[kept] = child;
    kept += belongs & keeps & (kept < MOST_BRANCHES);
    if (RARELY(careful)) {
      if (belongs && fires) fire_wired(branches, &child, branches->ids[at]);
      continue;
    }
    *fired = (Firing){branches->ids[at], child.members, child.log_activation, shifted->fixation};
    fired += belongs & fires;
  }
  if (!careful) branches->fired.count = (size_t)(fired - branches->fired.at);
  branches->child_count = kept;
}

static ALWAYS_INLINE void settle_batch(Branches *branches, size_t count) {
  const Dendrites *dendrites = branches->dendrites;
  bool random = dendrites->params.wiring == WIRING_RANDOM;

  if (!random && branches->mode == FIRE_LEARNING) {
    respond(branches, NULL, count, true, true);
    return;
  }
  const Index *existing = random ? &dendrites->table.keys : branches->grown;
  size_t passed = index_filter(existing, branches->ids, count, branches->passed);

  bool all_fire = !random && branches->mode == FIRE_ALL && branches->size == dendrites->smallest;
  bool fires = !all_fire && branches->size >= branches->useful_size;
  if (passed) respond(branches, branches->passed, passed, fires, !random);
  // A random branch grows from nothing, so every configuration must reach the next size.
  if (RARELY(all_fire || (random && branches->size < dendrites->largest)))
    respond(branches, NULL, count, all_fire, random);
}

// Hashes every child of the kept branches, a vector at a time, and lets the filter pick.
VECTORISED static void run_round(Branches *restrict branches) {
  branches->size++;
  branches->child_count = 0;
  if (branches->dendrites->size_rank[branches->size] < 0) {
    keep_all_children(branches);
    return;
  }
  const Responses *responses = &branches->responses;
  Hash hash = wiring_hash(branches->dendrites, current_pool(branches));
  int end = end_of_useful(branches);
  size_t count = 0, parents = branches->kept_count;
  for (size_t i = 0; i < parents; i++) {
    const Branch *parent = &branches->kept[i];
    uint64_t sum = parent->keys[0], turned_sum = parent->keys[1];
    int first = parent->next;
    uint64_t *ids = branches->ids + count;
    uint32_t *origins = branches->origins + count;
    count += (size_t)MAX(end - first, 0);
    do {
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++) {
        ids[lane] = wiring_id(hash, branch_key(sum + responses->keys[first + lane],
                                               turned_sum + responses->turned_keys[first + lane]));
        origins[lane] = (uint32_t)(i << 16) + (uint32_t)(first + lane);
      }
      ids += LANES;
      origins += LANES;
    } while ((first += LANES) < end);
    if (count < BATCH && i + 1 < parents) continue;
    settle_batch(branches, count);
    count = 0;
  }
}

// Where the anchors alone are a configuration, their branches fire without a round.
static void fire_roots(Branches *branches) {
  for (size_t i = 0; i < branches->kept_count; i++)
    fire_wired(branches, &branches->kept[i], branches_unit(branches, &branches->kept[i]));
}

// A view's chain fires its own units, one for each way along it. A scene's fires those that it
// stirs.
static void fire_chain(Branches *branches) {
  const Dendrites *dendrites = branches->dendrites;
  const ShiftedMap *shifted = branches->shifted;
  Branch chain = {.members = ((uint64_t)1 << shifted->count) - 1};
  for (int i = 0; i < shifted->count; i++) chain.log_activation += shifted->log_strength[i];
  if (isinf(chain.log_activation)) return;
  if (branches->mode == FIRE_LEARNING) {
    for (int backwards = 0; backwards < 2; backwards++)
      fire_with_care(branches, &chain, chain_unit(dendrites, shifted, backwards));
    return;
  }
  Lookup *lookup = &branches->lookup;
  float faintest = (float)dendrites->params.improbable / expf(chain.log_activation);
  if (faintest >= 1) return;
  branches->failed |= !centres_respond(dendrites, branches->coefficients, shifted, lookup);
  for (size_t i = 0; i < lookup->active.count; i++) {
    ActiveUnit unit = lookup->active.at[i];
    if (!(unit.activation > faintest)) continue;
    Branch branch = {{(uint64_t)unit.centre << 11, 1},
                     chain.members,
                     chain.log_activation + logf(unit.activation)};
    fire_with_care(branches, &branch, unit.unit);
  }
}

static bool extend_chain(Branches *branches, Volley *volley) {
  if (++branches->tiling > 0) return false;
  branches->size = branches->shifted->count - 1;
  fire_chain(branches);
  *volley = (Volley){branches->fired.at, branches->fired.count, current_pool(branches)};
  return true;
}

bool dendrite_extend(Branches *branches, Volley *volley) {
  const Dendrites *dendrites = branches->dendrites;
  branches->fired.count = 0;
  if (RARELY(dendrites->params.wiring == WIRING_KD_TREE)) return extend_chain(branches, volley);
  do {
    if (branches->kept_count && branches->size < dendrites->largest) {
      run_round(branches);
      SWAP(branches->kept, branches->children);
      branches->kept_count = branches->child_count;
    } else if (!start_next_tiling(branches)) {
      return false;
    } else if (dendrites->smallest == branches->size) {
      fire_roots(branches);
    }
  } while (dendrites->size_rank[branches->size] < 0);
  *volley = (Volley){branches->fired.at, branches->fired.count, current_pool(branches)};
  return true;
}
