#include "io/levels.h"

#include <math.h>
#include <stdint.h>

typedef struct {
  double least, most;
} Range;

static const Range EMPTY = {INFINITY, -INFINITY};

// Widens the range to what a pixel and one of the four neighbours before it both reach.
static void widen(Range *range, const float *pixel, size_t x, size_t y, size_t width,
                  float skipped) {
  const float *above = y ? pixel - width : NULL;
  const float *neighbours[] = {x ? pixel - 1 : NULL, above, x && y ? above - 1 : NULL,
                               y && x + 1 < width ? above + 1 : NULL};
  for (size_t i = 0; i < LENGTH(neighbours); i++) {
    if (!neighbours[i] || *neighbours[i] == skipped) continue;
    range->least = MIN(range->least, MAX(*pixel, *neighbours[i]));
    range->most = MAX(range->most, MIN(*pixel, *neighbours[i]));
  }
}

// Stops early once the range passes `enough`. Where lone pixels are all that there is to see, it is
// their range.
static bool find_range(const Image *image, float skipped, double enough, Range *range, Job *job) {
  size_t width = (size_t)image->width, height = (size_t)image->height;
  Range all = *range = EMPTY;
  for (size_t y = 0; y < height && range->most <= enough; y++) {
    for (size_t x = 0; x < width; x++) {
      const float *pixel = &image->grey.at[y * width + x];
      if ((*pixel >= range->least && *pixel <= range->most) || *pixel == skipped) continue;
      if (!isfinite(*pixel)) return fail(job, "the image holds NaN or infinity");
      all = (Range){MIN(all.least, *pixel), MAX(all.most, *pixel)};
      widen(range, pixel, x, y, width, skipped);
    }
    if (!image_progress(y, width, height, job)) return false;
  }
  if (range->most <= range->least) *range = all;
  return true;
}

static bool is_far_outside(Range range, double sample) {
  return fabs(sample - CLAMP(sample, range.least, range.most)) > range.most - range.least;
}

// A pixel that is far outside the scale takes the level of the one beside it. Whole samples are
// first recovered from their levels, so that a picture is the same at every depth.
static bool stretch(Image *image, Range scale, float white, Job *job) {
  size_t width = (size_t)image->width, height = (size_t)image->height;
  for (size_t y = 0; y < height; y++) {
    float *row = image->grey.at + y * width;
    for (size_t x = 0; white && x < width; x++) row[x] = rintf(row[x] * (white / 255));
    double beside = row[width > 1];
    for (size_t x = 0; x < width; x++) {
      double sample = is_far_outside(scale, row[x]) ? beside : row[x];
      beside = row[x];
      row[x] = (float)CLAMP((sample - scale.least) * 255 / (scale.most - scale.least), 0, 255);
    }
    if (!image_progress(y, width, height, job)) return false;
  }
  return true;
}

static bool stretch_whole(Image *image, float white, Job *job) {
  static const float whites[] = {1, 255, 1023, 4095};
  size_t count = white == UINT16_MAX ? LENGTH(whites) : white == UINT8_MAX;
  Range range = EMPTY;
  if (count && !find_range(image, NAN, (whites[count - 1] + 0.5) * 255 / white, &range, job))
    return false;
  double most = rint(range.most * white / 255);
  for (size_t i = 0; i < count && most > 0; i++)
    if (most <= whites[i]) return stretch(image, (Range){0, whites[i]}, white, job);
  return true;
}

static bool stretch_real(Image *image, Job *job) {
  const double no_data = -999;
  Range range, rest = EMPTY;
  if (!find_range(image, NAN, INFINITY, &range, job) ||
      (range.least <= no_data && !find_range(image, (float)range.least, INFINITY, &rest, job)))
    return false;
  if (rest.most > rest.least && is_far_outside(rest, range.least)) range = rest;
  // Filters and noise take a scale of 0 to 1 a little past its end.
  if (range.least >= 0 && range.most <= 255)
    range = (Range){0, range.most < 2 ? MAX(range.most, 1) : 255};
  if (range.most == range.least) range.most += fabs(range.least);
  return stretch(image, range, 0, job);
}

bool levels_stretch(Image *image, float white, Job *job) {
  return white ? stretch_whole(image, white, job) : stretch_real(image, job);
}
