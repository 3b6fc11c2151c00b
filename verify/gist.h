// A drawing's gist: a histogram of its corners, by their angle and the ratio of their arms.
//
// It ignores position, turn and size, and changes smoothly with the viewpoint. So it can pick, from
// a solid's thousands of views, the few that are worth aligning.
#pragma once

#include "signal/drawing.h"

enum { GIST_ANGLES = 16, GIST_RATIOS = 8, GIST_BINS = GIST_ANGLES * GIST_RATIOS };

typedef struct {
  uint8_t bins[GIST_BINS];
} Gist;

Gist gist_of(const Drawing *drawing);

static inline uint32_t gist_distance(const Gist *a, const Gist *b) {
  int distance = 0;
  for (int i = 0; i < GIST_BINS; i++) distance += abs(a->bins[i] - b->bins[i]);
  return (uint32_t)distance;
}
