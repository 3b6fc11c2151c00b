// Canny's edge detector.
#pragma once

#include "signal/edges.h"
#include "signal/image.h"

// Fills the map with the gradient's peaks, of an image that it blurs in place. A peak must exceed
// `contrast` of the image's range of greys, and stand clear of its noise; that least gradient is
// returned. NaN if memory runs out.
float edgels_find(Image *image, double contrast, EdgeMap *edges);
