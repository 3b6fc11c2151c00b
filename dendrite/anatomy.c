#include "dendrite/anatomy.h"

#include "dendrite/branches.h"
#include "dendrite/wiring.h"

enum { MOST_TRIES = 1 << 24 };

typedef struct {
  const Dendrites *dendrites;
  const ShiftedMap *shifted;
  uint64_t unit, key;
  int chosen[LARGEST_CONFIGURATION], tries;
  float best;
  Tile *tiles;
  Responses responses;
} BranchSearch;

static bool drives_unit(const BranchSearch *search, uint64_t key) {
  const Dendrites *dendrites = search->dendrites;
  uint64_t id = wiring_id(wiring_hash(dendrites, pool_of(dendrites, search->unit)), key);
  if (dendrites->params.wiring == WIRING_COMPLETE) return id == search->unit;
  Span wired = wiring_lookup(&dendrites->table, id);
  for (size_t at = wired.first; at < wired.end; at++)
    if (array_peek(&dendrites->table.units, at) == search->unit) return true;
  return false;
}

// Tries every choice of one responding tile for each of the members that are left.
static void search_on(BranchSearch *search, uint64_t members, int depth, Branch branch) {
  const Responses *responses = &search->responses;
  if (members) {
    int member = __builtin_ctzll(members);
    for (int at = responses->starts[member];
         at < responses->starts[member + 1] && search->tries++ < MOST_TRIES; at++) {
      search->chosen[depth] = at;
      search_on(search, members & (members - 1), depth + 1, child_of(&branch, responses, at));
    }
    return;
  }
  uint64_t key = branch_key(branch.keys[0], branch.keys[1]);
  if (branch.log_activation <= search->best || !drives_unit(search, key)) return;
  search->best = branch.log_activation;
  search->key = key;
  for (int i = 0; i < depth; i++)
    search->tiles[i] = responses_tile(responses, search->shifted, search->chosen[i]);
}

bool firing_tiles(const Dendrites *dendrites, const ShiftedMap *shifted, const Firing *firing,
                  bool learning, Tile *tiles, uint64_t *branch) {
  BranchSearch *search = calloc(1, sizeof *search);
  if (!search) return false;
  search->dendrites = dendrites;
  search->shifted = shifted;
  search->unit = firing->unit;
  search->best = -INFINITY;
  search->tiles = tiles;
  Tiling tiling = tiling_of(
      dendrites, pool_of(dendrites, firing->unit) / dendrites->params.sizes.count, learning);
  tiles_respond(&tiling, shifted, &search->responses);
  search_on(search, firing->members, 0, TRUNK);
  *branch = search->key >> 11;
  free(search);
  return true;
}

static float radius_of(const Tiling *tiling, float ring) {
  float per_radian = (float)tiling->v.period * (float)(0.5 / M_PI);
  return MAX(tiling->kind == TILING_LOG_POLAR ? per_radian * expm1f(ring / per_radian) : ring, 0);
}

// Undoes a tiling's offset.
static float centre_of(const Tiling *tiling, const Axis *axis, int tile) {
  bool outwards = tiling->folded && tiling->kind == TILING_SQUARE;
  return (float)tile - axis->offset * (float)(outwards ? (tile > 0) - (tile < 0) : 1);
}

int tile_outline(const Tiling *tiling, Tile tile, bool anchor, float radius,
                 float corners[MOST_OUTLINE_POINTS][2]) {
  float size = 1 / tiling->per_tile, x = centre_of(tiling, &tiling->u, tile.u),
        y = centre_of(tiling, &tiling->v, tile.v);
  if (anchor) {
    float length = tiling->measures_pairs ? radius_of(tiling, x) : 2 * radius / size;
    x = tiling->folded ? (float)tile.v * length / 2 : 0;
    y = 0;
  }
  if (anchor || tiling->kind == TILING_SQUARE) {
    for (int i = 0; i < 4; i++) {
      corners[i][0] = size * (x + (i == 1 || i == 2 ? 0.5f : -0.5f));
      corners[i][1] = size * (y + (i > 1 ? 0.5f : -0.5f));
    }
    return 4;
  }
  const int arc = MOST_OUTLINE_POINTS / 2;
  for (int i = 0; i < MOST_OUTLINE_POINTS; i++) {
    bool outer = i >= arc;
    float along = (float)(outer ? MOST_OUTLINE_POINTS - 1 - i : i) / (float)(arc - 1) - 0.5f;
    float angle = (y + along) * (float)(2 * M_PI) / (float)tiling->v.period;
    float out = tiling->kind == TILING_ANGULAR
                    ? (outer ? radius : 0)
                    : size * radius_of(tiling, x + (outer ? 0.5f : -0.5f));
    corners[i][0] = out * cosf(angle);
    corners[i][1] = out * sinf(angle);
  }
  return MOST_OUTLINE_POINTS;
}
