// Seeded point patterns, and scenes made of them.
#pragma once

#include "signal/purposes.h"
#include "signal/scenes.h"

typedef struct {
  int count;
  Feature at[512];
} Pattern;

static inline Random seeded(uint64_t seed) { return random_stream(seed, FOR_TRIAL, 0, 0); }

static inline FeatureMap pattern_map(const Pattern *pattern) {
  return (FeatureMap){pattern->at, pattern->count};
}

Pattern pattern_of(FeatureMap map);
// Adds points in a disc about the origin, each at least `apart` from all the others.
void pattern_scatter(Pattern *pattern, int count, double radius, double apart, Random *random);
void pattern_move(Pattern *pattern, DendexPose pose);
void pattern_jitter(Pattern *pattern, double noise, Random *random);
void pattern_shuffle(Pattern *pattern, Random *random);

Scenes *scenes_new(void);
// `label` may be NULL.
void scenes_add(Scenes *scenes, const Pattern *pattern, const char *label);
// The scenes from `first` up to `end`, with their labels.
Scenes *scenes_slice(const Scenes *scenes, size_t first, size_t end);

// One clean view of each object. They are named o0, o1 and so on.
Scenes *library_of(int objects, int points, uint64_t seed);
// Noisy, labelled scenes at any pose. Scene i shows the library's object i, modulo their number.
Scenes *sightings_of(const Scenes *library, int count, int visible, int clutter, uint64_t seed);
