// With p measured from the features' centroid and in their RMS radius, a warp is
//
//   p + A p + sum over waves of  b sin(k . p + phase)
//
// A, b and k are Gaussian, so the waves add up to a smooth random field.
// Angles follow the warp's Jacobian. A copy's warp depends only on the seed and the copy's number,
// so a scene teaches the same wherever it comes in training.
#include "stimulus/warp.h"

#include "signal/figure.h"
#include "signal/purposes.h"

enum { WAVES = 6 };

static const double WAVE_NUMBER = 1.5;  // its standard deviation, in radians for each radius

static const Param params[] = {
    {KEY(warp, Warping, copies), PARAM_INTEGER, "0",
     "After each training scene, this many warped copies of it are exposed too.", 0, 10000,
     .structural = true, .needs = WARPABLE},
    {KEY(warp, Warping, stretch), PARAM_REAL, "0.15",
     "The standard deviation of each element of a copy's linear map.", 0, 1, .structural = true,
     .needs = WARPABLE | WARPS},
    {KEY(warp, Warping, bend), PARAM_REAL, "0.14",
     "The standard deviation of its smooth displacement, as a share of the scene's RMS radius.", 0,
     1, .structural = true, .needs = WARPABLE | WARPS},
    {0},
};

const Stage warp_stage = {"warp", "Warped copies of each training scene.", .params = params};

typedef struct {
  double number[2], amplitude[2], phase;
} Wave;

typedef struct {
  double linear[2][2];
  Wave waves[WAVES];
} Warp;

static Warp draw_warp(const Warping *warping, Random random) {
  Warp warp;
  for (int axis = 0; axis < 2; axis++)
    for (int along = 0; along < 2; along++)
      warp.linear[axis][along] = (axis == along) + warping->stretch * random_normal(&random);
  for (Wave *wave = warp.waves; wave < warp.waves + WAVES; wave++) {
    wave->phase = random_between(&random, 0, 2 * M_PI);
    for (int axis = 0; axis < 2; axis++) {
      wave->number[axis] = WAVE_NUMBER * random_normal(&random);
      wave->amplitude[axis] = warping->bend * sqrt(2.0 / WAVES) * random_normal(&random);
    }
  }
  return warp;
}

static void warp_feature(const Warp *warp, Feature *feature) {
  double to[2], slopes[2][2];
  for (int axis = 0; axis < 2; axis++) {
    to[axis] = warp->linear[axis][0] * feature->x + warp->linear[axis][1] * feature->y;
    for (int along = 0; along < 2; along++) slopes[axis][along] = warp->linear[axis][along];
  }
  for (const Wave *wave = warp->waves; wave < warp->waves + WAVES; wave++) {
    double phase = wave->number[0] * feature->x + wave->number[1] * feature->y + wave->phase;
    double height = sin(phase), slope = cos(phase);
    for (int axis = 0; axis < 2; axis++) {
      to[axis] += wave->amplitude[axis] * height;
      for (int along = 0; along < 2; along++)
        slopes[axis][along] += wave->amplitude[axis] * slope * wave->number[along];
    }
  }
  feature->x = to[0];
  feature->y = to[1];
  feature->length = length_mapped(feature, slopes[0][0], slopes[0][1], slopes[1][0], slopes[1][1]);
  feature->angle =
      angle_mapped(feature->angle, slopes[0][0], slopes[0][1], slopes[1][0], slopes[1][1]);
}

void warp_features(const Warping *warping, uint64_t seed, size_t copy, Feature *features,
                   size_t count) {
  Warp warp = draw_warp(warping, random_stream(seed, FOR_WARPS, copy, 0));
  Framing framing = figure_standardize(features, count, 0);
  for (size_t i = 0; i < count; i++) {
    warp_feature(&warp, &features[i]);
    features[i].x = framing.x + framing.width * features[i].x;
    features[i].y = framing.y + framing.height * features[i].y;
  }
}
