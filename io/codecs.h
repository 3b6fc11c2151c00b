// The image formats. Each is known by its first bytes, and decodes a whole file into a raster.
#pragma once

#include "io/raster.h"

typedef struct {
  bool (*recognises)(const uint8_t *bytes, size_t size);
  bool (*decode)(const uint8_t *bytes, size_t size, Raster *raster, Job *job);
} Codec;

extern const Codec png_codec, jpeg_codec, tiff_codec, netpbm_codec;
