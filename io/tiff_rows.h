// A TIFF page's samples, from strips or tiles, on their way to a raster.
#pragma once

#include <tiffio.h>

#include "io/raster.h"

enum { MOST_TIFF_CHANNELS = 5, LARGEST_TIFF_BUFFER = 1 << 30 };

typedef struct {
  TIFF *planes[MOST_TIFF_CHANNELS];  // one for each channel if they are `separate`, or else one
  uint32_t width, height;
  int bits, kind, photometric;  // the last two as TIFF numbers them
  int colours, channels;        // a channel beyond the colours is alpha
  bool separate, premultiplied;
  bool scaled;  // the samples' type does not say what is black and what is white
  const uint16_t *palette[3];
  bool decoding, cut_short;
  char complaint[200];  // libtiff's first
} TiffPage;

bool tiff_read_rows(TiffPage *page, Raster *raster, Job *job);
// Gives libtiff's complaint as the error, and is false.
bool tiff_refuse(const TiffPage *page, Job *job);
