#include "dendrite/branches.h"

// The branches that hold the anchors alone. A pair's two must agree on its length.
static void find_roots(Branches *branches) {
  const Responses *responses = &branches->room->responses;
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
  Tiling tiling = branches->tilings[branches->tiling];
  if (branches->state.nearest_only) tiling = tiling_narrowed(tiling);
  tiles_respond(&tiling, branches->state.shifted, &branches->room->responses);
  if (RARELY(branches->state.tile_trace || dendrites->tiles.count || dendrites->params.noise > 0))
    tiles_disturb(dendrites, branches->tiling, branches->state.shifted, branches->state.trial,
                  &branches->room->responses, branches->state.tile_trace);
  find_roots(branches);
  return true;
}

// The end of the responses that a child may add. Features are added in order, so a child must leave
// enough after its own to grow to the useful size.
static ALWAYS_INLINE int end_of_useful(const Branches *branches) {
  int wanted = MAX(branches->state.useful_size - branches->size, 0);
  return branches->room->responses.starts[MAX(branches->state.shifted->count - wanted, 0)];
}

// A round whose size has no pool keeps every child that is active enough to matter.
static ALWAYS_INLINE void keep_all_children(Branches *branches) {
  const Responses *responses = &branches->room->responses;
  const ShiftedMap *shifted = branches->state.shifted;
  int end = end_of_useful(branches);
  float faintest = branches->state.log_faintest;
  size_t count = 0;
  for (size_t i = 0; i < branches->kept_count; i++) {
    Branch parent = branches->kept[i];
    if (count + (size_t)end > MOST_BRANCHES) break;
    for (int response = parent.next; response < end; response++) {
      branches->children[count] = child_of(&parent, responses, response);
      bool active = branches->children[count].log_activation >= faintest;
      count += belongs_here(shifted, parent.members, responses->members[response]) & active;
    }
  }
  branches->child_count = count;
}

// Most parents have few children, so wider steps would mostly hash unused lanes.
enum { STEP = LANES / 2 };

// Hashes every child of the kept branches, a vector at a time. The wiring settles each batch.
static ALWAYS_INLINE void hash_children(Branches *restrict branches, const Connection *connection,
                                        Hash hash, int shift) {
  const Responses *responses = &branches->room->responses;
  const Branch *kept = branches->kept;
  int end = end_of_useful(branches);
  size_t count = 0, parents = branches->kept_count;
  for (size_t i = 0; i < parents; i++) {
    uint64_t sum = kept[i].keys[0], turned_sum = kept[i].keys[1];
    ptrdiff_t first = kept[i].next;
    size_t at = count;
    count += (size_t)MAX(end - first, 0);
    for (; first < end; first += STEP, at += STEP) {
      uint32_t origin = (uint32_t)(i << 16) + (uint32_t)first;
#pragma omp simd
      for (int lane = 0; lane < STEP; lane++) {
        uint64_t key = branch_key(sum + responses->keys[first + lane],
                                  turned_sum + responses->turned_keys[first + lane]);
        branches->ids[at + lane] =
            shift ? (uint64_t)hash.first + (key >> shift) : hash_id(hash, key);
        branches->origins[at + lane] = origin + (uint32_t)lane;
      }
    }
    if (count < BATCH && i + 1 < parents) continue;
    connection->settle(branches, count);
    count = 0;
  }
}

// With a power of two of units, `hash_id` comes to a shift, which AVX2 has. It is 0 otherwise.
static int shift_of(Hash hash) {
  uint64_t bits;
  memcpy(&bits, &hash.per_key, sizeof bits);
  int shift = 12 + 1023 - (int)(bits >> 52);
  return bits << 12 == 0 && shift < 64 ? shift : 0;
}

VECTORISED static void run_round(Branches *restrict branches, const Connection *connection) {
  branches->size++;
  branches->child_count = 0;
  if (branches->state.dendrites->size_rank[branches->size] < 0) {
    keep_all_children(branches);
    return;
  }
  Hash hash = connection->hash(branches->state.dendrites, branches_pool(branches));
  int shift = shift_of(hash);
  if (shift)
    hash_children(branches, connection, hash, shift);
  else
    hash_children(branches, connection, hash, 0);
}

// Where the anchors alone are a configuration, their branches fire without a round.
static void fire_roots(Branches *branches, const Connection *connection) {
  Hash hash = connection->hash(branches->state.dendrites, branches_pool(branches));
  for (const Branch *root = branches->kept; root < branches->kept + branches->kept_count; root++)
    connection->fire(branches, root, hash_id(hash, branch_key(root->keys[0], root->keys[1])));
}

static bool open_branches(Branches *branches) {
  DendriteState *state = &branches->state;
  branches->room = malloc(sizeof *branches->room);
  state->failed |= !branches->room;
  if (!branches->room) return false;
  branches->kept = branches->room->rounds[0];
  branches->kept_count = 0;
  branches->children = branches->room->rounds[1];
  for (int tiling = 0; tiling < tiling_count(&state->dendrites->params); tiling++)
    branches->tilings[tiling] = tiling_of(state->dendrites, tiling, state->mode == FIRE_LEARNING);
  return true;
}

void branches_free(void *branches) { free(((Branches *)branches)->room); }

bool branches_fire(Branches *branches, const Connection *connection, Volley *volley) {
  const Dendrites *dendrites = branches->state.dendrites;
  if (RARELY(!branches->room) && !open_branches(branches)) return false;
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
