// A standard figure, as the kernels of elastic matching read it.
#pragma once

#include "signal/figure.h"

enum { MOST_FIGURE_POINTS = 256, SURROUND_MOMENTS = 4 };

// After the last point, up to a multiple of LANES, come points too far away to matter.
typedef struct {
  int count, padded;
  float x[MOST_FIGURE_POINTS], y[MOST_FIGURE_POINTS];
  float along_x[MOST_FIGURE_POINTS], along_y[MOST_FIGURE_POINTS];  // a unit tangent, or zeros
  uint32_t type[MOST_FIGURE_POINTS];
  float surround[SURROUND_MOMENTS][MOST_FIGURE_POINTS];  // see figure_describe_surrounds
  Framing framing;
  uint16_t source[MOST_FIGURE_POINTS];  // places in the feature map
} StandardFigure;

// Takes `count` of a map's features or, of too many, an even sample. `chosen` lists their places,
// or is NULL for the first ones. Wild features, and those with no strength, are left out.
void figure_take(StandardFigure *figure, FeatureMap map, const uint16_t *chosen, int count);

// Describes the figure around each point by its first and second moments, which tell an end from a
// corner or a crossing, and one side of a loop from the other.
void figure_describe_surrounds(StandardFigure *figure);

static ALWAYS_INLINE float bell_root(float x) { return MAX(1 - x * (1.0f / 16), 0.125f); }

// (1 - x / 16)^16 is close to exp(-x), but quick, and the same on every processor. It stops short
// of the numbers that are too small to be quick.
static ALWAYS_INLINE float bell(float x) {
  float power = bell_root(x);
  for (int doubling = 0; doubling < 4; doubling++) power *= power;
  return power;
}

static ALWAYS_INLINE float bell_slope(float x) { return -bell(x) / bell_root(x); }
