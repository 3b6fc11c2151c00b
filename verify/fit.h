// Least squares: the placement, of those that the frame allows, that best fits paired features.
#pragma once

#include "verify/aligner.h"

// Sums over pairs, with p in the model and q in the scene, from which a fit follows.
typedef struct {
  double count, px, py, qx, qy, pp, qq, dot, cross;
} Moments;

typedef struct {
  Placement placement;
  double residual;  // the sum of squared distances
  double extent;    // the sum of the placed model features' squared distances from their mean
} Fit;

void moments_add(Moments *moments, const Aligner *aligner, DendexPair pair);
Fit moments_fit(const Moments *moments, const Aligner *aligner);

// For the first `count` pairs. With none, it is the aligner's own placement.
Fit fit_pairs(const Aligner *aligner, size_t count);

// A placement in the features' own units.
DendexPose aligner_pose(const Aligner *aligner, Placement by);
