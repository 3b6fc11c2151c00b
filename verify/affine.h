// Lays a view's contours over a scene's by an affine map, and weighs how well they agree.
#pragma once

#include "signal/contours.h"

enum { OUTLINE_POINTS = 128, OUTLINE_BLOCKS = OUTLINE_POINTS / LANES };

typedef struct {
  float x[LANES], y[LANES], normal_x[LANES], normal_y[LANES];
} CrossingBlock;

// A sample of a view's contours, in their order, measured from their middle in their diameter.
typedef struct {
  int count;                            // OUTLINE_POINTS, or 0
  double centre_x, centre_y, diameter;  // in the view
  float information;                    // roughly, the independent pieces of its contours
  float slack;  // how much further off than usual a first pose may be, in pixels
  CrossingBlock blocks[OUTLINE_BLOCKS];  // any few in a row are spread evenly over the contours
  uint16_t source[OUTLINE_POINTS];       // places in the view
} Outline;

void outline_sample(Outline *outline, FeatureMap view);

// Takes an outline's point p to the edge map's (xx p.x + xy p.y + x, yx p.x + yy p.y + y).
typedef struct {
  float xx, xy, yx, yy, x, y;
} Affine;

typedef struct {
  Affine pose;
  float evidence, residual;          // the second is in the edge map's pixels
  int32_t partners[OUTLINE_POINTS];  // each point's edgel, or -1
} AffineFit;

// Improves the fit's pose and fills in the rest. False if it soon turns out to be hopeless.
bool affine_fit(const Outline *outline, const EdgeMap *edges, AffineFit *fit);
