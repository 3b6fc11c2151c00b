// The coefficients of radial basis functions (Beis and Lowe, section 3.3).
//
// Each unit's sum of Gaussians f is fitted by least squares: to 1 at its own centres, and to 0 at
// other units' centres and at clutter. The best such f is the posterior, P(unit | vector).
#pragma once

#include "base/job.h"
#include "base/kdtree.h"

// A Gaussian of width 1, which is cut off at this distance.
static const float GAUSSIAN_REACH = 2.5f;

static inline float kd_gaussian(const KdPoint *a, const KdPoint *b) {
  return expf(-kd_squared_distance(a, b) / 2);
}

typedef struct {
  const KdPoint *vectors;
  const uint64_t *units;
  const float *weights;  // how often each is met
  size_t count;
} Examples;

// Gives a coefficient for each centre. The clutter has no units.
bool coefficients_fit(Examples centres, Examples clutter, float *coefficients, Job *job);
