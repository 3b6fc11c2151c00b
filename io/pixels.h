// Grey images from files, from their bytes, and from samples in memory. Each call reuses the memory
// of the image that it fills.
#pragma once

#include "base/job.h"
#include "signal/image.h"

// By its extension.
bool is_image_name(const char *path);
// By the first bytes of a file.
bool is_image(const void *bytes, size_t size);

bool image_decode(Image *image, const void *bytes, size_t size, Job *job);
// The path "-" is standard input.
bool image_read(Image *image, const char *path, Job *job);
bool image_convert(Image *image, const DendexImage *from, Job *job);
