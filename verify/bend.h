// Bends one sketch onto another, and measures how far apart two sketches lie.
#pragma once

#include "verify/sketch.h"

// 1, x and y, and then a grid of Gaussians.
enum { BEND_GRID = 4, BEND_BASES = 3 + BEND_GRID * BEND_GRID };

// Scratch space.
typedef struct {
  // By point: each basis function, and its slope along the point's tangent.
  float bases[MOST_SKETCHED][2 * LANES], slopes[MOST_SKETCHED][2 * LANES];
  // By point, and then by the target's.
  float unlikeness[MOST_SKETCHED][MOST_SKETCHED], affinity[MOST_SKETCHED][MOST_SKETCHED];
} Bender;

// Both sketches must have points, and have been surveyed.
void bend_onto(Bender *bender, const Sketch *sketch, const Sketch *target, double stiffness,
               Sketch *bent);

// The squared distance from each point to the nearest of the other sketch's, averaged over each
// sketch, and then over the two.
float sketches_misfit(const Sketch *a, const Sketch *b);

// The point of `others` that is nearest to one of the sketch's, and their squared distance.
int sketch_nearest(const Sketch *sketch, int point, const Sketch *others, float *apart);
