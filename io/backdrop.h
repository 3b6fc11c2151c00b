// What lies behind the transparent parts of an image.
#pragma once

#include <stdint.h>

#include "signal/image.h"

// Lays the image over white or, if that would hide its ink, over black or grey. There is an alpha
// for each pixel, from 0 for clear to 255 for opaque.
bool backdrop_add(Image *image, const uint8_t *alpha, Job *job);
