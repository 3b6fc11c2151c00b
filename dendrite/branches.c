#include "dendrite/branches.h"

// The branches that hold the anchors alone. A pair's two must agree on its length.
static void find_roots(Branches *branches) {
  const Responses *responses = &branches->responses;
  const int *starts = responses->starts;
  int anchors = branches->state.shifted->anchors;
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
  const Dendrites *dendrites = branches->state.dendrites;
  if (++branches->tiling >= tiling_count(&dendrites->params)) return false;
  tiles_respond(&branches->tilings[branches->tiling], branches->state.shifted,
                &branches->responses);
  if (RARELY(branches->state.tile_trace || dendrites->tiles.count || dendrites->params.noise > 0))
    tiles_disturb(dendrites, branches->tiling, branches->state.shifted, branches->state.trial,
                  &branches->responses, branches->state.tile_trace);
  find_roots(branches);
  return true;
}

// The end of the responses that a child may add. Features are added in order, so a child must leave
// enough after its own to grow to the useful size.
static ALWAYS_INLINE int end_of_useful(const Branches *branches) {
  int wanted = MAX(branches->state.useful_size - branches->size, 0);
  return branches->responses.starts[MAX(branches->state.shifted->count - wanted, 0)];
}

// A round whose size has no pool keeps every child.
static ALWAYS_INLINE void keep_all_children(Branches *branches) {
  const Responses *responses = &branches->responses;
  const ShiftedMap *shifted = branches->state.shifted;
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

// Hashes every child of the kept branches, a vector at a time. The wiring settles each batch.
VECTORISED static void run_round(Branches *restrict branches, const Connection *connection) {
  branches->size++;
  branches->child_count = 0;
  if (branches->state.dendrites->size_rank[branches->size] < 0) {
    keep_all_children(branches);
    return;
  }
  const Responses *responses = &branches->responses;
  Hash hash = connection->hash(branches->state.dendrites, branches_pool(branches));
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
        ids[lane] = hash_id(hash, branch_key(sum + responses->keys[first + lane],
                                             turned_sum + responses->turned_keys[first + lane]));
        origins[lane] = (uint32_t)(i << 16) + (uint32_t)(first + lane);
      }
      ids += LANES;
      origins += LANES;
    } while ((first += LANES) < end);
    if (count < BATCH && i + 1 < parents) continue;
    connection->settle(branches, count);
    count = 0;
  }
}

// Where the anchors alone are a configuration, their branches fire without a round.
static void fire_roots(Branches *branches, const Connection *connection) {
  Hash hash = connection->hash(branches->state.dendrites, branches_pool(branches));
  for (const Branch *root = branches->kept; root < branches->kept + branches->kept_count; root++)
    connection->fire(branches, root, hash_id(hash, branch_key(root->keys[0], root->keys[1])));
}

static void open_branches(Branches *branches) {
  const DendriteState *state = &branches->state;
  branches->kept = branches->rounds[0];
  branches->children = branches->rounds[1];
  for (int tiling = 0; tiling < tiling_count(&state->dendrites->params); tiling++)
    branches->tilings[tiling] = tiling_of(state->dendrites, tiling, state->mode == FIRE_LEARNING);
}

bool branches_fire(Branches *branches, const Connection *connection, Volley *volley) {
  const Dendrites *dendrites = branches->state.dendrites;
  if (RARELY(!branches->kept)) open_branches(branches);
  if (!branches->state.volleys) {
    branches->tiling = -1;
    branches->kept_count = 0;
  }
  do {
    if (branches->kept_count && branches->size < dendrites->largest) {
      run_round(branches, connection);
      SWAP(branches->kept, branches->children);
      branches->kept_count = branches->child_count;
    } else if (!start_next_tiling(branches)) {
      return false;
    } else if (dendrites->smallest == branches->size) {
      fire_roots(branches, connection);
    }
  } while (dendrites->size_rank[branches->size] < 0);
  *volley = dendrites_volley(&branches->state, branches_pool(branches));
  return true;
}
