#include "verify/align.h"

#include "base/sort.h"

enum { MOST_REFITS = 6 };

// Before any fit, the anchors' own errors add to a feature's.
static const float LOOSE = 1.5f;
static const float FAR_AWAY = 1e18f, FURTHEST = 1e12f;
static const float DEGREES_TOLERATED = 30;

static bool cloud_reserve(Cloud *cloud, int count) {
  size_t room = (size_t)count + LANES;
  if (room <= cloud->room) return true;
  float *block = reallocarray(cloud->x, room, 3 * sizeof(float));
  if (!block) return false;
  *cloud =
      (Cloud){.x = block, .y = block + room, .type = (uint32_t *)(block + 2 * room), .room = room};
  return true;
}

VECTORISED static void cloud_fill(Cloud *cloud, FeatureMap map, double unit) {
  cloud->map = map;
  cloud->count = map.count;
  Spread spread = cloud->spread = spread_of(map);
  double per_unit = 1 / unit;
  for (int i = 0; i < map.count; i++) {
    float x = (float)((map.at[i].x - spread.x) * per_unit),
          y = (float)((map.at[i].y - spread.y) * per_unit);
    cloud->x[i] = map.at[i].strength > 0 ? CLAMP(x, -FURTHEST, FURTHEST) : FAR_AWAY;
    cloud->y[i] = CLAMP(y, -FURTHEST, FURTHEST);
    cloud->type[i] = map.at[i].type;
  }
  for (int i = map.count; i < map.count + LANES; i++) {
    cloud->x[i] = FAR_AWAY;
    cloud->y[i] = 0;
    cloud->type[i] = 0;
  }
}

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
    if (!cloud_reserve(&aligner->scene, scene.count)) return false;
  }
  aligner->frame = frame;
  aligner->unit = tolerance;
  cloud_fill(&aligner->scene, scene, tolerance);
  return true;
}

// Around the distance from the configuration's first feature to another, unless that is free.
static Band band_of(const Aligner *aligner, const Configuration *configuration, int other) {
  if (other >= configuration->count || aligner->frame == FRAME_PAIR_SCALE)
    return (Band){0, FURTHEST * FURTHEST};
  const Cloud *scene = &aligner->scene;
  int a = configuration->features[0], b = configuration->features[other];
  float length = sqrtf(squared(scene->x[b] - scene->x[a], scene->y[b] - scene->y[a])),
        least = MAX(length - LOOSE, 0);
  return (Band){least * least, (length + LOOSE) * (length + LOOSE)};
}

static ALWAYS_INLINE uint32_t is_in_band(float span, Band band) {
  return (span >= band.least) & (span <= band.most);
}

bool aligner_open(Aligner *aligner, FeatureMap model, const Configuration *configuration) {
  if (!cloud_reserve(&aligner->model, model.count)) return false;
  cloud_fill(&aligner->model, model, aligner->unit);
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

// The nearest feature of a type, as its squared distance's leading bits and then its place. It
// looks from `first` on, and stops at a block that starts beyond `right`.
static ALWAYS_INLINE uint32_t nearest(const Cloud *cloud, int first, float right, float x, float y,
                                      uint32_t type) {
  uint32_t best = UINT32_MAX;
  do {
    const float *xs = cloud->x + first, *ys = cloud->y + first;
    const uint32_t *types = cloud->type + first;
#pragma omp simd reduction(min : best)
    for (int lane = 0; lane < LANES; lane++) {
      uint32_t ranked =
          (float_bits(squared(xs[lane] - x, ys[lane] - y)) & 0xffff0000) | (uint32_t)(first + lane);
      ranked = types[lane] == type ? ranked : UINT32_MAX;
      best = MIN(best, ranked);
    }
  } while ((first += LANES) < cloud->count && cloud->x[first] <= right);
  return best;
}

// The first block of LANES, in a cloud sorted by x, that reaches as far right as `left`.
static ALWAYS_INLINE int block_at(const Cloud *cloud, float left) {
  int first = 0;
  for (int blocks = (cloud->count + LANES - 1) / LANES; blocks > 1; blocks -= blocks / 2)
    first += cloud->x[first + blocks / 2 * LANES - 1] < left ? blocks / 2 * LANES : 0;
  return first;
}

static ALWAYS_INLINE bool is_within(uint32_t found, float distance) {
  return found < float_bits(distance * distance);
}

static ALWAYS_INLINE void place(Placement by, const Cloud *model, int i, float *x, float *y) {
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
  const Cloud *model = &aligner->model;
  size_t count = 0;
  for (int i = 0; i < model->count; i++) {
    float x, y;
    place(aligner->placement, model, i, &x, &y);
    uint32_t found = nearest(&aligner->scene, block_at(&aligner->scene, x - tolerance),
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

// Whether the model has a feature under each of the configuration's.
static ALWAYS_INLINE bool covers_configuration(const Aligner *aligner) {
  Placement by = aligner->placement;
  float shrink = 1 / squared(by.cos, by.sin), tolerance = LOOSE * sqrtf(shrink);
  for (int i = frame_anchors(aligner->frame); i < aligner->configuration.count; i++) {
    int feature = aligner->configuration.features[i];
    float dx = aligner->scene.x[feature] - by.x, dy = aligner->scene.y[feature] - by.y;
    float x = (by.cos * dx + by.sin * dy) * shrink, y = (by.cos * dy - by.sin * dx) * shrink;
    if (!is_within(nearest(&aligner->model, 0, INFINITY, x, y, aligner->scene.type[feature]),
                   tolerance))
      return false;
  }
  return true;
}

// Whether a feature of the model has others as far from it as the first anchor has in the
// configuration. Few that are not that anchor's counterpart do.
static ALWAYS_INLINE bool has_the_spans(const Aligner *aligner, int feature) {
  const Cloud *model = &aligner->model;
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
  while (++aligner->first < aligner->model.count)
    if (aligner->model.type[aligner->first] == type && has_the_spans(aligner, aligner->first))
      return true;
  return false;
}

// Moves on to the next pair of the model's features that is as long as the anchors are apart.
static ALWAYS_INLINE bool next_pair(Aligner *aligner, int *second) {
  const Cloud *model = &aligner->model;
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
  const Cloud *model = &aligner->model, *scene = &aligner->scene;
  float x = (model->x[i] + model->x[j]) / 2, y = (model->y[i] + model->y[j]) / 2;
  return (Placement){cos, sin, (scene->x[a] + scene->x[b]) / 2 - (cos * x - sin * y),
                     (scene->y[a] + scene->y[b]) / 2 - (sin * x + cos * y)};
}

static Placement unmoved(const Aligner *aligner) {
  Spread model = aligner->model.spread, scene = aligner->scene.spread;
  return (Placement){1, 0, (float)((model.x - scene.x) / aligner->unit),
                     (float)((model.y - scene.y) / aligner->unit)};
}

// Tries each fixation of the model in turn as the one that the scene's stands for.
static ALWAYS_INLINE bool next_placement(Aligner *aligner) {
  const Cloud *model = &aligner->model, *scene = &aligner->scene;
  int a = aligner->configuration.features[0], b = aligner->configuration.features[1], j;
  if (aligner->frame == FRAME_NONE) {
    aligner->placement = unmoved(aligner);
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

VECTORISED static bool next_alignment(Aligner *aligner) {
  do
    if (!next_placement(aligner)) return false;
  while (isnan(aligner->placement.cos) || !covers_configuration(aligner));
  pair_up(aligner, LOOSE);
  return true;
}

bool aligner_next(Aligner *aligner) { return next_alignment(aligner); }

void aligner_report(const Aligner *aligner, size_t count, DendexPair *pairs) {
  for (size_t i = 0; i < count; i++)
    pairs[i] = (DendexPair){aligner->source.at[aligner->pairs[i].scene], aligner->pairs[i].view};
}

void moments_add(Moments *moments, const Aligner *aligner, DendexPair pair) {
  double px = aligner->model.x[pair.view], py = aligner->model.y[pair.view];
  double qx = aligner->scene.x[pair.scene], qy = aligner->scene.y[pair.scene];
  moments->count++;
  moments->px += px;
  moments->py += py;
  moments->qx += qx;
  moments->qy += qy;
  moments->pp += px * px + py * py;
  moments->qq += qx * qx + qy * qy;
  moments->dot += px * qx + py * qy;
  moments->cross += px * qy - py * qx;
}

Fit moments_fit(const Moments *m, const Aligner *aligner) {
  Frame frame = aligner->frame;
  double share = 1 / m->count, px = m->px * share, py = m->py * share, qx = m->qx * share,
         qy = m->qy * share;
  double pp = m->pp - m->px * px - m->py * py, qq = m->qq - m->qx * qx - m->qy * qy;
  double dot = m->dot - m->px * qx - m->py * qy, cross = m->cross - m->px * qy + m->py * qx;
  double norm = frame == FRAME_PAIR_SCALE ? pp : sqrt(dot * dot + cross * cross);
  bool turns = frame >= FRAME_ORIENT && norm > 0;
  double cos = turns ? dot / norm : 1, sin = turns ? cross / norm : 0;
  double x = qx - (cos * px - sin * py), y = qy - (sin * px + cos * py);
  double extent = (cos * cos + sin * sin) * pp;
  Fit fit = {{(float)cos, (float)sin, (float)x, (float)y},
             qq + extent - 2 * (cos * dot + sin * cross),
             extent};
  if (frame == FRAME_NONE) {
    fit.placement = unmoved(aligner);
    fit.residual += m->count * squared((float)x - fit.placement.x, (float)y - fit.placement.y);
  }
  return fit;
}

static Placement fit_pairs(const Aligner *aligner, size_t count) {
  Moments moments = {0};
  for (size_t i = 0; i < count; i++) moments_add(&moments, aligner, aligner->pairs[i]);
  return count ? moments_fit(&moments, aligner).placement : aligner->placement;
}

VECTORISED static void refit(Aligner *aligner) {
  for (size_t round = 0, before = 0; round < MOST_REFITS && aligner->pair_count > before; round++) {
    before = aligner->pair_count;
    aligner->placement = fit_pairs(aligner, before);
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

DendexPose aligner_pose(const Aligner *aligner, size_t count) {
  if (aligner->frame == FRAME_NONE) return (DendexPose){0, 0, 0, 1};
  Placement by = fit_pairs(aligner, count);
  Spread model = aligner->model.spread, scene = aligner->scene.spread;
  return (DendexPose){scene.x + by.x * aligner->unit - (by.cos * model.x - by.sin * model.y),
                      scene.y + by.y * aligner->unit - (by.sin * model.x + by.cos * model.y),
                      degrees(atan2((double)by.sin, (double)by.cos)),
                      aligner->frame == FRAME_PAIR_SCALE ? sqrtf(squared(by.cos, by.sin)) : 1};
}

int aligner_crowding(const Aligner *aligner, float x, float y, float radius) {
  const Cloud *scene = &aligner->scene;
  int count = 0, end = MIN(block_at(scene, x + radius) + LANES, scene->count);
  for (int i = block_at(scene, x - radius); i < end; i++)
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
