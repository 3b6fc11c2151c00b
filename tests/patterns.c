#include "tests/patterns.h"

#include "signal/purposes.h"
#include "tests/support.h"

Pattern pattern_of(FeatureMap map) {
  Pattern pattern = {map.count};
  for (int i = 0; i < map.count; i++) pattern.at[i] = map.at[i];
  return pattern;
}

static bool has_room(const Pattern *pattern, Feature feature, double apart) {
  for (int i = 0; i < pattern->count; i++)
    if (hypot(pattern->at[i].x - feature.x, pattern->at[i].y - feature.y) < apart) return false;
  return true;
}

void pattern_scatter(Pattern *pattern, int count, double radius, double apart, Random *random) {
  for (int end = pattern->count + count; pattern->count < end;) {
    Feature feature = feature_at(0, 0);
    random_in_disc(random, radius, &feature.x, &feature.y);
    if (has_room(pattern, feature, apart)) pattern->at[pattern->count++] = feature;
  }
}

void pattern_move(Pattern *pattern, DendexPose pose) {
  double turn = radians(pose.rotation), c = pose.scale * cos(turn), s = pose.scale * sin(turn);
  for (Feature *at = pattern->at; at < pattern->at + pattern->count; at++) {
    double x = at->x, y = at->y;
    at->x = c * x - s * y + pose.x;
    at->y = s * x + c * y + pose.y;
    at->angle += (float)pose.rotation;
  }
}

void pattern_jitter(Pattern *pattern, double noise, Random *random) {
  for (int i = 0; i < pattern->count; i++) {
    pattern->at[i].x += random_between(random, -noise, noise);
    pattern->at[i].y += random_between(random, -noise, noise);
  }
}

void pattern_shuffle(Pattern *pattern, Random *random) {
  for (int i = 1; i < pattern->count; i++) {
    uint64_t other = random_below(random, (uint64_t)i + 1);
    SWAP(pattern->at[i], pattern->at[other]);
  }
}

Scenes *scenes_new(void) {
  Scenes *scenes = dendex_scenes_new(JOB);
  must(scenes);
  return scenes;
}

void scenes_add(Scenes *scenes, const Pattern *pattern, const char *label) {
  DendexBatch batch = {.count = 1,
                       .starts = (int64_t[]){0, pattern->count},
                       .features = pattern->at,
                       .label_starts = (int64_t[]){0, label != NULL},
                       .labels = &label};
  must(dendex_scenes_add(scenes, &batch, JOB));
}

static const char *label_of(const Scenes *scenes, size_t scene) {
  return names_at(&scenes->objects, scenes_labels(scenes, scene).at[0]);
}

Scenes *scenes_slice(const Scenes *scenes, size_t first, size_t end) {
  Scenes *slice = scenes_new();
  for (size_t i = first; i < end; i++) {
    Pattern pattern = pattern_of(scenes_map(scenes, i));
    scenes_add(slice, &pattern, label_of(scenes, i));
  }
  return slice;
}

Scenes *library_of(int objects, int points, uint64_t seed) {
  Scenes *library = scenes_new();
  Random random = seeded(seed);
  for (int object = 0; object < objects; object++) {
    Pattern pattern = {0};
    pattern_scatter(&pattern, points, 1, 0.15, &random);
    scenes_add(library, &pattern, path_of("o%d", object).text);
  }
  return library;
}

Scenes *sightings_of(const Scenes *library, int count, int visible, int clutter, uint64_t seed) {
  Scenes *scenes = scenes_new();
  Random random = random_stream(seed, FOR_EXPOSURE, 0, 0);
  for (size_t i = 0; i < (size_t)count; i++) {
    size_t object = i % scenes_count(library);
    Pattern pattern = pattern_of(scenes_map(library, object));
    pattern_shuffle(&pattern, &random);
    pattern.count = visible;
    pattern_scatter(&pattern, clutter, 1, 0, &random);
    DendexPose pose = {.scale = 1, .rotation = random_between(&random, -180, 180)};
    random_in_disc(&random, 0.5, &pose.x, &pose.y);
    pattern_move(&pattern, pose);
    pattern_jitter(&pattern, 0.01, &random);
    scenes_add(scenes, &pattern, label_of(library, object));
  }
  return scenes;
}
