// Canny's edge detector.
#pragma once

#include "signal/edges.h"
#include "signal/image.h"

// Fills the map with the gradient's peaks, of an image that it blurs in place. A peak must exceed
// `contrast` of the image's range of greys, and stand clear of its noise; that least gradient is
// returned. NaN if memory runs out. Texture passes for noise, so no more than `ceiling` of the
// range is ever asked for.
float edgels_find_faint(Image *image, double contrast, double ceiling, EdgeMap *edges);

static inline float edgels_find(Image *image, double contrast, EdgeMap *edges) {
  return edgels_find_faint(image, contrast, 1, edges);
}
