// Ink has one contrast with its paper, so the edges of a drawing are about equally strong, even in
// a photograph of a page. Those of a photograph of things come in every strength.
#pragma once

#include "signal/pyramid.h"

// The gradient's size at a pixel that is not on the border of an image so wide.
static inline float gradient_at(const float *at, int width) {
  return hypotf(at[1] - at[-1], at[width] - at[-width]);
}

// Measured in the octave's first level.
double faint_edges_per_strong(const Octave *octave);
