// The image is blurred by a binomial of one pixel's deviation. A pixel holds an edgel if its
// gradient is greater than its neighbours' along the axis that is nearer the gradient's direction.
// A parabola through the three places the edgel within the pixel (Devernay 1995).
#include "vision/edgels.h"

#include <string.h>

// The gradient of noise alone seldom exceeds this many times the median.
static const float NOISE_MARGIN = 2;

enum { BORDER = 2 };

static ALWAYS_INLINE float binomial(const float *at, ptrdiff_t stride) {
  return (at[-2 * stride] + at[2 * stride] + 4 * (at[-stride] + at[stride]) + 6 * at[0]) / 16;
}

VECTORISED static void blur(float *restrict grey, float *restrict spare, ptrdiff_t width,
                            ptrdiff_t height) {
  memcpy(spare, grey, (size_t)(width * height) * sizeof *spare);
  for (ptrdiff_t i = BORDER * width; i < (height - BORDER) * width; i++)
    spare[i] = binomial(grey + i, width);
  memcpy(grey, spare, (size_t)(width * height) * sizeof *spare);
  for (ptrdiff_t row = 0; row < height; row++)
    for (ptrdiff_t i = row * width + BORDER; i < (row + 1) * width - BORDER; i++)
      grey[i] = binomial(spare + i, 1);
}

VECTORISED static void measure_gradients(const float *restrict grey, float *restrict gradients,
                                         ptrdiff_t width, ptrdiff_t height) {
  for (ptrdiff_t i = width; i < (height - 1) * width; i++)
    gradients[i] = sqrtf(squared(grey[i + 1] - grey[i - 1], grey[i + width] - grey[i - width])) / 2;
}

static float least_gradient(const Image *image, const float *gradients, double contrast,
                            double ceiling) {
  enum { STRIDE = 7, BINS = 256, BINS_PER_RANGE = 4096 };
  size_t first = (size_t)image->width, end = image->grey.count - first, below = 0, bin = 0;
  float darkest = INFINITY, lightest = -INFINITY;
  for (size_t i = first; i < end; i += STRIDE) {
    darkest = MIN(darkest, image->grey.at[i]);
    lightest = MAX(lightest, image->grey.at[i]);
  }
  // Rounding leaves a flat image a little uneven.
  float range = MAX(lightest - darkest, 0.01f), per_bin = BINS_PER_RANGE / range;
  uint32_t counts[BINS] = {0};
  for (size_t i = first; i < end; i += STRIDE) counts[(int)MIN(gradients[i] * per_bin, BINS - 1)]++;
  while ((below += counts[bin]) < (end - first) / STRIDE / 2) bin++;
  return MAX((float)contrast * range,
             MIN(NOISE_MARGIN * (float)bin / per_bin, (float)ceiling * range));
}

static bool add_if_peak(const Image *image, const float *gradients, int column, int row,
                        EdgeMap *edges) {
  ptrdiff_t width = image->width, at = row * width + column;
  const float *grey = image->grey.at + at;
  float dx = (grey[1] - grey[-1]) / 2, dy = (grey[width] - grey[-width]) / 2;
  bool upright = fabsf(dx) > fabsf(dy);
  ptrdiff_t stride = upright ? 1 : width;
  float before = gradients[at - stride], peak = gradients[at], after = gradients[at + stride];
  if (!(peak > before && peak >= after)) return true;
  float shift = (after - before) / (2 * ((peak - before) + (peak - after)));
  return edges_add(edges, column, row,
                   (Edgel){(float)column + (upright ? shift : 0),
                           (float)row + (upright ? 0 : shift), dx / peak, dy / peak, peak});
}

float edgels_find_faint(Image *image, double contrast, double ceiling, EdgeMap *edges) {
  int width = image->width, height = image->height;
  if (!edges_clear(edges, width, height)) return NAN;
  if (MIN(width, height) <= 2 * BORDER) return INFINITY;
  float *gradients = malloc(image->grey.count * sizeof *gradients);
  if (!gradients) return NAN;
  blur(image->grey.at, gradients, width, height);
  measure_gradients(image->grey.at, gradients, width, height);
  float least = least_gradient(image, gradients, contrast, ceiling);
  bool ok = true;
  for (int row = BORDER; ok && row < height - BORDER; row++)
    for (int column = BORDER; ok && column < width - BORDER; column++)
      if (RARELY(gradients[(ptrdiff_t)row * width + column] > least))
        ok = add_if_peak(image, gradients, column, row, edges);
  free(gradients);
  return ok ? least : NAN;
}
