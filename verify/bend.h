// Bends one figure onto another, and measures how far apart two figures lie.
#pragma once

#include "verify/standard_figure.h"

// 1, x and y, and then a grid of Gaussians.
enum { BEND_GRID = 4, BEND_BASES = 3 + BEND_GRID * BEND_GRID };

// Scratch space.
typedef struct {
  // By point: each basis function, and its slope along the point's tangent.
  float bases[MOST_FIGURE_POINTS][2 * LANES], slopes[MOST_FIGURE_POINTS][2 * LANES];
  // By point, and then by the target's.
  float unlikeness[MOST_FIGURE_POINTS][MOST_FIGURE_POINTS],
      affinity[MOST_FIGURE_POINTS][MOST_FIGURE_POINTS];
} BendScratch;

// Both figures must have points, and have been surveyed.
void bend_onto(BendScratch *scratch, const StandardFigure *figure, const StandardFigure *target,
               double stiffness, StandardFigure *bent);

// The squared distance from each point to the nearest of the other figure's, averaged over each
// figure, and then over the two.
float figures_misfit(const StandardFigure *a, const StandardFigure *b);

// The point of `others` that is nearest to one of the figure's, and their squared distance.
int figure_nearest(const StandardFigure *figure, int point, const StandardFigure *others,
                   float *apart);
