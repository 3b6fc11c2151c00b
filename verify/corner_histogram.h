// A histogram of a drawing's corners, by their angle and the ratio of their arms.
//
// It ignores position, turn and size, and changes smoothly with the viewpoint. So it can pick, from
// a solid's thousands of views, the few that are worth aligning.
#pragma once

#include "signal/drawing.h"

enum { ANGLE_BINS = 16, RATIO_BINS = 8, HISTOGRAM_BINS = ANGLE_BINS * RATIO_BINS };

typedef struct {
  uint8_t bins[HISTOGRAM_BINS];
} CornerHistogram;

CornerHistogram corner_histogram_of(const Drawing *drawing);

static inline uint32_t histogram_distance(const CornerHistogram *a, const CornerHistogram *b) {
  int distance = 0;
  for (int i = 0; i < HISTOGRAM_BINS; i++) distance += abs(a->bins[i] - b->bins[i]);
  return (uint32_t)distance;
}
