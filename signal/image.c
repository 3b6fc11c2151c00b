#include "signal/image.h"

#include <string.h>

#include "base/compiler.h"

bool image_progress(size_t row, size_t width, size_t height, Job *job) {
  enum { PIXELS_BETWEEN_REPORTS = 1 << 21 };
  bool due = (row + 1) * width % PIXELS_BETWEEN_REPORTS < width;
  return !due || job_progress(job, "reading", row, height);
}

int image_shrink(const Image *image, int longest, Image *small, Job *job) {
  int side = MAX((MAX(image->width, image->height) + longest - 1) / longest, 1);
  small->width = image->width / side;
  small->height = image->height / side;
  size_t width = (size_t)small->width, count = width * (size_t)small->height;
  if (!list_reserve(&small->grey, count + 1)) return fail_memory(job);
  small->grey.count = count;
  float *sums = memset(small->grey.at, 0, count * sizeof *sums);
  for (int y = 0; y < small->height * side; y++) {
    const float *from = image->grey.at + (size_t)y * (size_t)image->width;
    float *row = sums + (size_t)(y / side) * width;
    for (int within = 0; within < side; within++)
      for (size_t x = 0; x < width; x++) row[x] += from[x * (size_t)side + (size_t)within];
    if (!image_progress((size_t)y, (size_t)image->width, (size_t)image->height, job)) return 0;
  }
  for (size_t i = 0; side > 1 && i < count; i++) sums[i] /= (float)(side * side);
  return side;
}
