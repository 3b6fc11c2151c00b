// Grey images. The centre of the top left pixel is at (0, 0).
#pragma once

#include "base/job.h"
#include "base/memory.h"

// Row by row, from 0 for black to 255 for white. All zeros is empty. Free `grey.at`.
typedef struct {
  int width, height;
  LIST(float) grey;
} Image;

// Call after each row of a pass over an image. It reports progress every few million pixels, and
// fails if the user asks to stop.
bool image_progress(size_t row, size_t width, size_t height, Job *job);

// Averages blocks of pixels, so that neither side is over `longest`, and gives a block's side. The
// small image's x is then at side * (x + 1/2) - 1/2 in the large one. 0 on failure.
int image_shrink(const Image *image, int longest, Image *small, Job *job);
