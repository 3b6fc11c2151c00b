// Features, and plane geometry on them.
#pragma once

#include <dendex.h>
#include <math.h>

#include "base/compiler.h"
#include "base/memory.h"

typedef DendexFeature Feature;

// Fixations name features in 16 bits.
enum { MOST_FEATURES = 50000 };
// Coordinates stay far from where their squares would overflow a float.
static const double LARGEST_COORDINATE = 1e15;

// What a keypoint's patch looked like. See signal/patch.h.
typedef struct {
  uint64_t words[2];
} Code;

typedef LIST(Code) Codes;

typedef struct {
  const Feature *at;
  int count;
  const Code *codes;  // one for each, if they are keypoints that have left their image; or NULL
} FeatureMap;

typedef LIST(Feature) Features;

// Points the map at a copy of its features, which may then be changed. If memory runs out, it fails
// and the map is empty.
bool features_copy(Features *copy, FeatureMap *map);

// What a feature may have besides its place.
typedef enum { TRAIT_TYPE, TRAIT_ANGLE, TRAITS } Trait;
bool features_have_trait(const Feature *features, size_t count, Trait trait);

static inline Feature feature_at(double x, double y) {
  return (Feature){.x = x, .y = y, .angle = NAN, .strength = 1};
}

static inline double features_squared_distance(const Feature *a, const Feature *b) {
  return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

static inline double features_distance(const Feature *a, const Feature *b) {
  return hypot(a->x - b->x, a->y - b->y);
}

// The mean and the covariance of features' positions, leaving out the wild ones. A feature is wild
// if it is eight times as far from the median place as three quarters of the features are, as when
// a missing value is written -999.
typedef struct {
  double x, y, xx, xy, yy;
  double reach;  // from the mean; the features beyond it are wild
} Spread;

enum { WILD_RADII = 8 };

Spread spread_of(FeatureMap map);
// Leaves out, instead, the features whose x or y has this value.
Spread spread_without(FeatureMap map, double coordinate);

static inline bool is_wild(Spread spread, const Feature *feature) {
  double x = feature->x - spread.x, y = feature->y - spread.y;
  return x * x + y * y > spread.reach * spread.reach;
}
// The root of the mean squared distance from the mean.
static inline double spread_radius(Spread spread) { return sqrt(spread.xx + spread.yy); }

static inline double spread_determinant(Spread spread) {
  return fmax(spread.xx * spread.yy - spread.xy * spread.xy, 0);
}

// The median distance from a feature to its nearest neighbour, over a sample of the features.
double spacing_of(FeatureMap map);

// Turns and scales about the origin by the complex number (cos, sin), and then moves by (x, y).
typedef struct {
  double cos, sin, x, y;
} Similarity;

static inline Feature similarity_move(Similarity by, Feature feature) {
  double x = feature.x, y = feature.y;
  feature.x = by.cos * x - by.sin * y + by.x;
  feature.y = by.sin * x + by.cos * y + by.y;
  return feature;
}

// The turn that lays the longer principal axis along x.
static inline Similarity spread_to_axes(Spread spread) {
  double turn = atan2(2 * spread.xy, spread.xx - spread.yy) / 2;
  return (Similarity){cos(turn), -sin(turn)};
}

static ALWAYS_INLINE float squared(float x, float y) { return x * x + y * y; }

static inline double radians(double degrees) { return degrees * (M_PI / 180); }
static inline double degrees(double radians) { return radians * (180 / M_PI); }

// The direction of (x, y) in turns, from -1/2 to 1/2 and within 2e-6 of a turn. The polynomial is
// Abramowitz and Stegun's 4.4.47; unlike atan2, it is quick and the same on every processor.
static ALWAYS_INLINE float direction_of(float x, float y) {
  float across = fabsf(x), up = fabsf(y);
  float z = MIN(across, up) / MAX(across + 1e-30f, up + 1e-30f), zz = z * z;
  float angle = z * (0.9998660f +
                     zz * (-0.3302995f + zz * (0.1801410f + zz * (-0.0851330f + zz * 0.0208351f))));
  float turns = angle * (float)(0.5 / M_PI);
  turns = 0.125f + copysignf(0.125f - turns, up - across);
  turns = 0.25f - copysignf(0.25f - turns, x);
  return copysignf(turns, y);
}
