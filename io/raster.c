#include "io/raster.h"

#include <math.h>

#include "io/backdrop.h"
#include "io/exif.h"

size_t row_bytes(RowFormat format) {
  static const size_t sizes[] = {[DENDEX_UINT8] = 1, [DENDEX_UINT16] = 2, [DENDEX_FLOAT] = 4};
  return (size_t)format.width * (size_t)format.channels * sizes[format.sample];
}

bool raster_check_size(int64_t width, int64_t height, Job *job) {
  if (width < 1 || height < 1) return fail(job, "the image has no pixels");
  return (MAX(width, height) <= LONGEST_SIDE && width * height <= MOST_PIXELS) ||
         fail(job,
              "the image is %lld by %lld pixels, over the limit of %d megapixels or %d a side; "
              "scale it down",
              (long long)width, (long long)height, MOST_PIXELS / 1000000, LONGEST_SIDE);
}

bool raster_begin(Raster *raster, RowFormat format, Job *job) {
  if (!raster_check_size(format.width, format.height, job)) return false;
  raster->format = format;
  raster->image->width = (int)format.width;
  raster->image->height = (int)format.height;
  raster->image->grey.count = 0;
  return list_resize(&raster->levels, (size_t)format.width * (size_t)format.channels) ||
         fail_memory(job);
}

// Multiplying first keeps whole levels whole, so a picture is the same at every depth.
static ALWAYS_INLINE float level_of(float sample, float white) {
  return MIN(sample, white) * 255 / white;
}

VECTORISED static void find_levels(const void *samples, RowFormat format, size_t count,
                                   float *restrict levels) {
  const uint8_t *bytes = samples;
  const uint16_t *words = samples;
  const float *reals = samples;
  if (format.sample == DENDEX_UINT8)
    for (size_t i = 0; i < count; i++) levels[i] = level_of(bytes[i], format.white);
  else if (format.sample == DENDEX_UINT16)
    for (size_t i = 0; i < count; i++) levels[i] = level_of(words[i], format.white);
  else
    for (size_t i = 0; i < count; i++) levels[i] = level_of(reals[i], format.white);
}

// JPEG's luma, written so that a grey keeps its level exactly.
static float luma_of(const float *rgb) {
  return rgb[1] + 0.299f * (rgb[0] - rgb[1]) + 0.114f * (rgb[2] - rgb[1]);
}

static bool add_alpha(Raster *raster) {
  size_t width = (size_t)raster->format.width, channels = (size_t)raster->format.channels;
  if (!list_reserve(&raster->alpha, raster->alpha.count + width)) return false;
  uint8_t *alpha = raster->alpha.at + raster->alpha.count;
  const float *levels = raster->levels.at + channels - 1;
  for (size_t x = 0; x < width; x++) alpha[x] = (uint8_t)lrintf(levels[x * channels]);
  raster->alpha.count += width;
  return true;
}

bool raster_add_row(Raster *raster, const void *samples, Job *job) {
  Image *image = raster->image;
  size_t width = (size_t)image->width, channels = (size_t)raster->format.channels;
  if (!list_reserve(&image->grey, image->grey.count + width)) return fail_memory(job);
  float *grey = image->grey.at + image->grey.count;
  float *levels = channels == 1 ? grey : raster->levels.at;
  image->grey.count += width;
  find_levels(samples, raster->format, width * channels, levels);
  for (size_t x = 0; channels > 1 && x < width; x++)
    grey[x] = channels == 2 ? levels[2 * x] : luma_of(levels + x * channels);
  return (channels % 2 || add_alpha(raster) || fail_memory(job)) &&
         image_progress(image->grey.count / width - 1, width, (size_t)image->height, job);
}

// The white that the samples were meant for, if they use little of their type's range: a mask of 0
// and 1, or a camera's 8, 10 or 12 bits in 16. Taken at their word, those would be black. Else 0.
static bool find_meant_white(const Image *image, float white, float *meant, Job *job) {
  static const float whites[] = {1, 255, 1023, 4095};
  size_t count = white == UINT16_MAX ? LENGTH(whites) : white == UINT8_MAX;
  size_t fits = 0, width = (size_t)image->width, height = (size_t)image->height;
  bool lit = false;
  for (size_t y = 0; y < height && fits < count; y++) {
    for (size_t i = y * width; i < (y + 1) * width && fits < count; i++) {
      float sample = image->grey.at[i] * (white / 255);
      lit |= sample > 0.5f;
      while (fits < count && sample > whites[fits] + 0.5f) fits++;
    }
    if (!image_progress(y, width, height, job)) return false;
  }
  *meant = lit && fits < count ? whites[fits] : 0;
  return true;
}

static bool set_levels(const Raster *raster, Job *job) {
  float white = raster->format.white, meant;
  if (!find_meant_white(raster->image, white, &meant, job)) return false;
  size_t width = (size_t)raster->format.width, height = (size_t)raster->format.height;
  for (size_t y = 0; (meant || raster->negative) && y < height; y++) {
    float *row = raster->image->grey.at + y * width;
    for (size_t x = 0; meant && x < width; x++)
      row[x] = level_of(rintf(row[x] * (white / 255)), meant);
    for (size_t x = 0; raster->negative && x < width; x++) row[x] = 255 - row[x];
    if (!image_progress(y, width, height, job)) return false;
  }
  return true;
}

bool raster_end(Raster *raster, bool whole, Job *job) {
  bool ok = whole && set_levels(raster, job) &&
            (!raster->alpha.count || backdrop_add(raster->image, raster->alpha.at, job));
  free(raster->levels.at);
  free(raster->alpha.at);
  return ok && exif_turn_upright(raster->image, raster->orientation, job);
}
