#include "verify/placement.h"

// Around the distance from the configuration's first feature to another, unless that is free.
static Band band_of(const Aligner *aligner, const Configuration *configuration, int other) {
  if (other >= configuration->count || aligner->frame == FRAME_PAIR_SCALE)
    return (Band){0, FURTHEST * FURTHEST};
  const PackedFeatures *scene = &aligner->scene;
  int a = configuration->features[0], b = configuration->features[other];
  float length = sqrtf(squared(scene->x[b] - scene->x[a], scene->y[b] - scene->y[a])),
        least = MAX(length - LOOSE, 0);
  return (Band){least * least, (length + LOOSE) * (length + LOOSE)};
}

static ALWAYS_INLINE uint32_t is_in_band(float span, Band band) {
  return (span >= band.least) & (span <= band.most);
}

bool aligner_open(Aligner *aligner, FeatureMap model, const Configuration *configuration) {
  if (!packed_set(&aligner->model, model, aligner->unit)) return false;
  aligner->configuration.count = configuration->count;
  for (int i = 0; i < configuration->count; i++)
    aligner->configuration.features[i] = aligner->point_of.at[configuration->features[i]];
  for (int i = 0; i < BANDS; i++)
    aligner->bands[i] = band_of(aligner, &aligner->configuration, i + 1);
  aligner->first = -1;
  aligner->second = model.count;
  aligner->seconds = 0;
  return true;
}

// Whether the model has a feature under each of the configuration's.
static ALWAYS_INLINE bool covers_configuration(const Aligner *aligner) {
  Placement by = aligner->placement;
  float shrink = 1 / squared(by.cos, by.sin), tolerance = LOOSE * sqrtf(shrink);
  for (int i = frame_anchors(aligner->frame); i < aligner->configuration.count; i++) {
    int feature = aligner->configuration.features[i];
    float dx = aligner->scene.x[feature] - by.x, dy = aligner->scene.y[feature] - by.y;
    float x = (by.cos * dx + by.sin * dy) * shrink, y = (by.cos * dy - by.sin * dx) * shrink;
    if (!is_within(packed_nearest(&aligner->model, 0, INFINITY, x, y, aligner->scene.type[feature]),
                   tolerance))
      return false;
  }
  return true;
}

// Whether a feature of the model has others as far from it as the first anchor has in the
// configuration. Few that are not that anchor's counterpart do.
static ALWAYS_INLINE bool has_the_spans(const Aligner *aligner, int feature) {
  const PackedFeatures *model = &aligner->model;
  Band a = aligner->bands[0], b = aligner->bands[1], c = aligner->bands[2], d = aligner->bands[3];
  float x = model->x[feature], y = model->y[feature];
  uint32_t found = 0;
  for (int first = 0; first < model->count; first += LANES) {
    const float *xs = model->x + first, *ys = model->y + first;
#pragma omp simd reduction(| : found)
    for (int lane = 0; lane < LANES; lane++) {
      float span = squared(xs[lane] - x, ys[lane] - y);
      found |= is_in_band(span, a) | is_in_band(span, b) << 1 | is_in_band(span, c) << 2 |
               is_in_band(span, d) << 3;
    }
  }
  return found == (1 << BANDS) - 1;
}

// Moves on to the next of the model's features that could stand for the first anchor.
static ALWAYS_INLINE bool next_first(Aligner *aligner) {
  uint32_t type = aligner->scene.type[aligner->configuration.features[0]];
  while (++aligner->first < aligner->model.count &&
         aligner_spend(aligner, 16 + (size_t)aligner->model.count))
    if (aligner->model.type[aligner->first] == type && has_the_spans(aligner, aligner->first))
      return true;
  return false;
}

// Moves on to the next pair of the model's features that is as long as the anchors are apart.
static ALWAYS_INLINE bool next_pair(Aligner *aligner, int *second) {
  const PackedFeatures *model = &aligner->model;
  uint32_t type = aligner->scene.type[aligner->configuration.features[1]];
  while (!aligner->seconds) {
    if ((aligner->second += LANES) >= model->count) {
      if (!next_first(aligner)) return false;
      aligner->second = 0;
    }
    float x = model->x[aligner->first], y = model->y[aligner->first];
    const float *xs = model->x + aligner->second, *ys = model->y + aligner->second;
    const uint32_t *types = model->type + aligner->second;
    Band band = aligner->bands[0];
    uint32_t fitting = 0;
#pragma omp simd reduction(| : fitting)
    for (int lane = 0; lane < LANES; lane++) {
      float span = squared(xs[lane] - x, ys[lane] - y);
      fitting |= (is_in_band(span, band) & (span > 0) & (types[lane] == type)) << lane;
    }
    aligner->seconds = fitting;
  }
  *second = aligner->second + __builtin_ctz(aligner->seconds);
  aligner->seconds &= aligner->seconds - 1;
  return true;
}

// The placement that turns by (cos, sin) and brings the midpoint of i and j to that of a and b.
static ALWAYS_INLINE Placement joining(const Aligner *aligner, float cos, float sin, int i, int j,
                                       int a, int b) {
  const PackedFeatures *model = &aligner->model, *scene = &aligner->scene;
  float x = (model->x[i] + model->x[j]) / 2, y = (model->y[i] + model->y[j]) / 2;
  return (Placement){cos, sin, (scene->x[a] + scene->x[b]) / 2 - (cos * x - sin * y),
                     (scene->y[a] + scene->y[b]) / 2 - (sin * x + cos * y)};
}

Placement placement_unmoved(const Aligner *aligner) {
  Spread model = aligner->model.spread, scene = aligner->scene.spread;
  return (Placement){1, 0, (float)((model.x - scene.x) / aligner->unit),
                     (float)((model.y - scene.y) / aligner->unit)};
}

// Tries each fixation of the model in turn as the one that the scene's stands for.
static ALWAYS_INLINE bool next_fixation(Aligner *aligner) {
  const PackedFeatures *model = &aligner->model, *scene = &aligner->scene;
  int a = aligner->configuration.features[0], b = aligner->configuration.features[1], j;
  if (aligner->frame == FRAME_NONE) {
    aligner->placement = placement_unmoved(aligner);
    return ++aligner->first == 0;
  }
  if (frame_anchors(aligner->frame) == 1) {
    if (!next_first(aligner)) return false;
    int i = aligner->first;
    double turn = aligner->frame == FRAME_ORIENT
                      ? radians(scene->map.at[a].angle - model->map.at[i].angle)
                      : 0;
    aligner->placement = joining(aligner, (float)cos(turn), (float)sin(turn), i, i, a, a);
    return true;
  }
  if (!next_pair(aligner, &j)) return false;
  int i = aligner->first;
  float px = model->x[j] - model->x[i], py = model->y[j] - model->y[i];
  float qx = scene->x[b] - scene->x[a], qy = scene->y[b] - scene->y[a];
  float norm =
      aligner->frame == FRAME_PAIR ? sqrtf(squared(px, py) * squared(qx, qy)) : squared(px, py);
  aligner->placement =
      joining(aligner, (px * qx + py * qy) / norm, (px * qy - py * qx) / norm, i, j, a, b);
  return true;
}

VECTORISED static bool next_covering(Aligner *aligner) {
  do
    if (!aligner_spend(aligner, 16 + (size_t)aligner->model.count) || !next_fixation(aligner))
      return false;
  while (isnan(aligner->placement.cos) || !covers_configuration(aligner));
  return true;
}

bool placement_next(Aligner *aligner) { return next_covering(aligner); }
