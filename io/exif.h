// Cameras save pixels as the sensor lay, with a note of which way was up.
#pragma once

#include <stdint.h>

#include "signal/image.h"

typedef struct {
  const uint8_t *at;
  size_t size;
} Bytes;

// From 1 to 8, or 0 if there is none. EXIF's word counts before XMP's, and either may be empty.
int exif_orientation(Bytes exif, Bytes xmp);
int xmp_orientation(Bytes xmp);

bool exif_turn_upright(Image *image, int orientation, Job *job);
