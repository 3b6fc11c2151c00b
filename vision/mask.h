// Binary images, and the morphology that turns ink into lines one pixel wide.
#pragma once

#include <stdint.h>

#include "base/memory.h"

// Row by row. The outermost pixels are always clear, so every set pixel has eight neighbours.
typedef struct {
  int width, height;
  uint8_t *set;
  int32_t *queue, *marks;  // scratch space, one of each for every pixel
} Mask;

// All clear. Fails only for lack of memory, and must be freed either way.
bool mask_new(Mask *mask, int width, int height);
void mask_free(Mask *mask);

// Clears the blots whose area is under this share of the largest one's.
void mask_drop_specks(Mask *mask, double share);
// Sets the holes of at most this many pixels.
void mask_fill_holes(Mask *mask, int area);
// Leaves only the outline of each blot that has a pixel deeper inside it than this.
void mask_hollow(Mask *mask, double depth);
// Wears blots down to their skeletons, which keep their connections and their ends.
void mask_thin(Mask *mask);

// Lists the set pixels in `queue`, following each line in turn, and returns their number.
int mask_trace(Mask *mask);
