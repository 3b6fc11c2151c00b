// Pairs up the features that a placement brings together, and refines both in turn.
#include "verify/align.h"

enum { MOST_REFITS = 6 };

static const float DEGREES_TOLERATED = 30;

bool aligner_see(Aligner *aligner, Frame frame, Sight sight, double tolerance) {
  aligner->source.count = aligner->point_of.count = 0;
  if (!list_resize(&aligner->seen, (size_t)sight.count) ||
      !list_append(&aligner->source, sight.source, (size_t)sight.count) ||
      !list_append(&aligner->point_of, sight.point_of, (size_t)sight.scene.count))
    return false;
  aligner->typed = false;
  for (int i = 0; i < sight.count; i++) {
    aligner->seen.at[i] = sight.scene.at[sight.source[i]];
    aligner->typed |= aligner->seen.at[i].type != 0;
  }
  FeatureMap scene = {aligner->seen.at, sight.count};
  if ((size_t)scene.count + LANES > aligner->scene.room) {
    size_t room = (size_t)scene.count + LANES;
    uint64_t *block = reallocarray(aligner->keys, room, 3 * sizeof(uint64_t) + sizeof(int32_t));
    if (!block) return false;
    aligner->keys = block;
    aligner->spare_keys = block + room;
    aligner->pairs = (DendexPair *)(block + 2 * room);
    aligner->claims = memset(block + 3 * room, -1, room * sizeof(int32_t));
  }
  aligner->frame = frame;
  aligner->unit = tolerance;
  return packed_set(&aligner->scene, scene, tolerance);
}

static ALWAYS_INLINE void place(Placement by, const PackedFeatures *model, int i, float *x,
                                float *y) {
  *x = by.cos * model->x[i] - by.sin * model->y[i] + by.x;
  *y = by.sin * model->x[i] + by.cos * model->y[i] + by.y;
}

static ALWAYS_INLINE float pair_error(const Aligner *aligner, DendexPair pair) {
  float x, y;
  place(aligner->placement, &aligner->model, pair.view, &x, &y);
  return squared(x - aligner->scene.x[pair.scene], y - aligner->scene.y[pair.scene]);
}

static ALWAYS_INLINE bool angles_agree(const Aligner *aligner, DendexPair pair) {
  float apart = aligner->scene.map.at[pair.scene].angle - aligner->model.map.at[pair.view].angle;
  if (isnan(apart)) return true;
  float turn = 360 * direction_of(aligner->placement.cos, aligner->placement.sin);
  return fabsf(remainderf(apart - turn, 360)) <= DEGREES_TOLERATED;
}

// Each of the model's features claims the nearest in the scene, and the closer claim wins.
static ALWAYS_INLINE void pair_up(Aligner *aligner, float tolerance) {
  const PackedFeatures *model = &aligner->model;
  size_t count = 0;
  for (int i = 0; i < model->count; i++) {
    float x, y;
    place(aligner->placement, model, i, &x, &y);
    uint32_t found =
        packed_nearest(&aligner->scene, packed_block_at(&aligner->scene, x - tolerance),
                       x + tolerance, x, y, model->type[i]);
    bool close = is_within(found, tolerance) & (model->x[i] != FAR_AWAY);
    DendexPair pair = {close ? (int32_t)(found & 0xffff) : aligner->scene.count, i};
    int32_t *claim = &aligner->claims[pair.scene];
    if (RARELY(!isnan(model->map.at[i].angle)) && close && !angles_agree(aligner, pair)) continue;
    if (RARELY(close & (*claim >= 0))) {
      if (pair_error(aligner, pair) < pair_error(aligner, aligner->pairs[*claim]))
        aligner->pairs[*claim] = pair;
      continue;
    }
    *claim = close ? (int32_t)count : -1;
    aligner->pairs[count] = pair;
    count += close;
  }
  for (size_t i = 0; i < count; i++) aligner->claims[aligner->pairs[i].scene] = -1;
  aligner->pair_count = count;
}

VECTORISED static void pair_loosely(Aligner *aligner) { pair_up(aligner, LOOSE); }

bool aligner_next(Aligner *aligner) {
  if (!placement_next(aligner)) return false;
  pair_loosely(aligner);
  return true;
}

void aligner_report(const Aligner *aligner, size_t count, DendexPair *pairs) {
  for (size_t i = 0; i < count; i++)
    pairs[i] = (DendexPair){aligner->source.at[aligner->pairs[i].scene], aligner->pairs[i].view};
}

VECTORISED static void refit(Aligner *aligner) {
  for (size_t round = 0, before = 0; round < MOST_REFITS && aligner->pair_count > before; round++) {
    before = aligner->pair_count;
    aligner->placement = fit_pairs(aligner, before).placement;
    pair_up(aligner, LOOSE);
  }
}

void aligner_refine(Aligner *aligner) {
  refit(aligner);
  size_t count = 0;
  for (size_t i = 0; i < aligner->pair_count; i++) {
    DendexPair pair = aligner->pairs[i];
    float error = pair_error(aligner, pair);
    aligner->keys[count] = sort_key(error, (uint32_t)pair.scene << 16 | (uint32_t)pair.view);
    count += error <= 1;
  }
  sort_keys(aligner->keys, count, aligner->spare_keys);
  for (size_t i = 0; i < count; i++)
    aligner->pairs[i] = (DendexPair){(int32_t)(aligner->keys[i] >> 16 & 0xffff),
                                     (int32_t)(aligner->keys[i] & 0xffff)};
  aligner->pair_count = count;
}

int aligner_crowding(const Aligner *aligner, float x, float y, float radius) {
  const PackedFeatures *scene = &aligner->scene;
  int count = 0, end = MIN(packed_block_at(scene, x + radius) + LANES, scene->count);
  for (int i = packed_block_at(scene, x - radius); i < end; i++)
    count += squared(scene->x[i] - x, scene->y[i] - y) <= radius * radius;
  return count;
}

void aligner_free(Aligner *aligner) {
  free(aligner->scene.x);
  free(aligner->model.x);
  free(aligner->keys);
  free(aligner->seen.at);
  free(aligner->source.at);
  free(aligner->point_of.at);
}
