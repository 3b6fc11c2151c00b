// Warped copies: one drawing, shown again as other hands might have drawn it.
#pragma once

#include "signal/geometry.h"
#include "signal/stage.h"

typedef struct {
  int64_t copies;
  double stretch, bend;
} Warping;

extern const Stage warp_stage;

// Makes the features into their copy of this number, in place and in the same order.
void warp_features(const Warping *warping, uint64_t seed, size_t copy, Feature *features,
                   size_t count);
