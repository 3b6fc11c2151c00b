// Cameras save pixels as the sensor lay, with a note of which way was up.
#pragma once

#include <stdint.h>

#include "base/image.h"

// From 1 to 8, or 0 if these bytes, which start with a TIFF header, give none.
int exif_orientation(const uint8_t *bytes, size_t size);

// False if memory runs out.
bool exif_turn_upright(Image *image, int orientation);
