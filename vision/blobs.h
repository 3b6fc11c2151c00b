// Blobs: the maxima over place and scale of the determinant of the Hessian, which is normalised so
// that a blob's response does not depend on its size (Lindeberg 1998).
#pragma once

#include "signal/pyramid.h"

// In the pixels of the pyramid's first octave.
typedef struct {
  float x, y, sigma, contrast;
} Blob;

// All zeros will do to start.
typedef struct {
  LIST(Blob) found;
  LIST(float) rows;
} Blobs;

// Fails only for lack of memory.
bool blobs_find(Blobs *blobs, const Pyramid *pyramid);
