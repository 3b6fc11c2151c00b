// Rows of samples, in grey or colour and with or without alpha, on their way to a grey image.
#pragma once

#include <stdint.h>

#include "base/job.h"
#include "signal/image.h"

enum { MOST_PIXELS = 1 << 28, LONGEST_SIDE = 65535 };

typedef struct {
  int64_t width, height;
  int channels;  // grey; grey and alpha; RGB; or RGB and alpha
  DendexSample sample;
  float white;  // the largest sample, or 0 if it is to be judged from the image
} RowFormat;

// Start with `image` set, and the rest zeros.
typedef struct {
  Image *image;
  RowFormat format;
  int orientation;  // as EXIF numbers it; 0 if there is none
  bool negative;    // 0 is white
  LIST(float) levels;
  LIST(float) alpha;
} Raster;

// Refuses an image that is empty or over the limits.
bool raster_check_size(int64_t width, int64_t height, Job *job);
// Checks the size too. Memory is taken only as rows come.
bool raster_begin(Raster *raster, RowFormat format, Job *job);
bool raster_add_row(Raster *raster, const void *samples, Job *job);
// If `whole`, stretches the levels, puts a backdrop behind what is transparent, and turns the image
// upright. Frees the raster either way.
bool raster_end(Raster *raster, bool whole, Job *job);

size_t row_bytes(RowFormat format);

#define fail_truncated(job) fail(job, "the image is cut short; copy or save it again")
// Reading only the first part of a stack would lose the rest.
#define fail_several(job, format, part) \
  fail(job,                             \
       "this " format " file holds several " part "s; save each " part " as an image of its own")
