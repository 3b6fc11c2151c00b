// The paper's brightness p is a quadratic surface. It is fitted to the image's rim, and then again
// and again to whatever lies close to the last fit, so that neither lines nor a large silhouette
// pull on it. Ink is on the side to which the residuals are skewed. With the image turned dark on
// light, a pixel g has the darkness 1 - g / p, which the lighting does not change. Otsu's (1979)
// threshold parts the darknesses, but never lies within the paper's own noise or shadows. Ink must
// also have a share CORE of the darkness beside it, which keeps apart lines that all but touch.
#include "vision/ink.h"

#include <math.h>

#include "base/compiler.h"
#include "base/least_squares.h"
#include "base/sort.h"

enum { GRID = 24, SAMPLES = GRID * GRID, TERMS = 6, REFITS = 5, LEVELS = 256, WHITE = 255 };

static const float FAINTEST = 6;  // grey levels
// In median residuals, each of which is two thirds of a standard deviation.
static const float INLIER = 4, ABOVE_NOISE = 6;
static const float CORE = 0.75f, DEEPEST_SHADOW = 0.6f;

typedef struct {
  double weights[TERMS];
  float noise;  // the median residual
} Paper;

typedef struct {
  float x, y, grey, residual;  // x and y run from -1 to 1; before any fit, the residual is the grey
  bool on_rim;
} Sample;

static float centred(int at, int size) { return (float)(2 * at + 1 - size) / (float)size; }

static float paper_at(const Paper *paper, float x, float y) {
  const double *w = paper->weights;
  return (float)(w[0] + x * (w[1] + w[3] * x + w[4] * y) + y * (w[2] + w[5] * y));
}

static void take_samples(const Image *image, Sample *samples) {
  for (int i = 0; i < SAMPLES; i++) {
    int column = i % GRID, row = i / GRID;
    int x = column * (image->width - 1) / (GRID - 1), y = row * (image->height - 1) / (GRID - 1);
    float grey = image->grey.at[y * image->width + x];
    samples[i] = (Sample){centred(x, image->width), centred(y, image->height), grey, grey,
                          .on_rim = MIN(column, row) == 0 || MAX(column, row) == GRID - 1};
  }
}

static float rim_quantile(const Sample *samples, double share) {
  uint64_t keys[SAMPLES], spare[SAMPLES];
  size_t count = 0;
  for (uint32_t i = 0; i < SAMPLES; i++)
    if (samples[i].on_rim) keys[count++] = sort_key(samples[i].residual, i);
  sort_keys(keys, count, spare);
  return samples[(uint32_t)keys[(size_t)(share * (double)count)]].residual;
}

// A slight ridge keeps the surface flat wherever the samples do not say otherwise.
static void refit(Paper *paper, const Sample *samples, bool rim_only) {
  double normal[TERMS * (TERMS + 1) / 2] = {0}, side[TERMS] = {0};
  for (const Sample *at = samples; at < samples + SAMPLES; at++) {
    if ((rim_only && !at->on_rim) || at->residual > MAX(INLIER * paper->noise, FAINTEST)) continue;
    double x = at->x, y = at->y, terms[TERMS] = {1, x, y, x * x, x * y, y * y};
    for (size_t i = 0; i < TERMS; i++) {
      side[i] += terms[i] * at->grey;
      for (size_t j = 0; j <= i; j++) normal[packed_at(i, j)] += terms[i] * terms[j];
    }
  }
  for (size_t i = 1; i < TERMS; i++) normal[packed_at(i, i)] += 0.01;
  if (least_squares_solve(normal, TERMS, side, 1)) memcpy(paper->weights, side, sizeof side);
}

static Paper fit_paper(const Image *image) {
  Sample samples[SAMPLES];
  take_samples(image, samples);
  Paper paper = {{rim_quantile(samples, 0.5)}};
  for (int round = 0; round <= REFITS; round++) {
    for (Sample *at = samples; at < samples + SAMPLES; at++)
      at->residual = fabsf(at->grey - paper_at(&paper, at->x, at->y));
    paper.noise = rim_quantile(samples, 0.5);
    if (round < REFITS) refit(&paper, samples, round < 2);
  }
  return paper;
}

// The binomial filter (1 2 1) / 4, along x and then along y.
static bool smooth(Image *image) {
  int width = image->width, height = image->height;
  float *grey = image->grey.at, *across = calloc(image->grey.count, sizeof *across);
  if (!across) return false;
  for (int y = 0; y < height; y++)
    for (int x = 0, at = y * width; x < width; x++, at++)
      across[at] = (grey[at - (x > 0)] + 2 * grey[at] + grey[at + (x < width - 1)]) / 4;
  for (int y = 0; y < height; y++) {
    int up = y > 0 ? width : 0, down = y < height - 1 ? width : 0;
    for (int at = y * width; at < (y + 1) * width; at++)
      grey[at] = (across[at - up] + 2 * across[at] + across[at + down]) / 4;
  }
  free(across);
  return true;
}

static bool ink_is_light(const Image *image, const Paper *paper) {
  double skew = 0;
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++) {
      double residual = image->grey.at[y * image->width + x] -
                        paper_at(paper, centred(x, image->width), centred(y, image->height));
      skew += residual * residual * residual;
    }
  return skew > 0;
}

// What lies within the paper's noise has no darkness.
static void measure_darkness(Image *image, const Paper *paper) {
  bool light = ink_is_light(image, paper);
  float least = MAX(ABOVE_NOISE * paper->noise, FAINTEST);
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++) {
      float *pixel = &image->grey.at[y * image->width + x];
      float blank = paper_at(paper, centred(x, image->width), centred(y, image->height));
      float contrast = light ? *pixel - blank : blank - *pixel;
      *pixel = contrast > least ? contrast / MAX(light ? WHITE - blank : blank, contrast) : 0;
    }
}

// Where several thresholds are equally good, the middle one.
static float otsu_threshold(const Image *image) {
  double counts[LEVELS + 1] = {0}, total = 0, all = (double)image->grey.count;
  for (size_t i = 0; i < image->grey.count; i++) counts[(int)(image->grey.at[i] * LEVELS)]++;
  for (int level = 0; level <= LEVELS; level++) total += level * counts[level];
  double below = 0, sum = 0, best = 0;
  int first = 0, last = 0;
  for (int level = 0; level < LEVELS; level++) {
    below += counts[level];
    sum += level * counts[level];
    if (below == 0 || below == all) continue;
    double gap = (total - sum) / (all - below) - sum / below;
    double between = below * (all - below) * gap * gap;
    if (between > best) first = level;
    if (between >= best) last = level;
    best = MAX(best, between);
  }
  return (float)(first + last + 2) / (2 * LEVELS);
}

// Darkness along much of the rim is a shadow, if something else is far darker. 0 if there is none.
static float shadow_threshold(const Image *image) {
  Sample samples[SAMPLES];
  take_samples(image, samples);
  float shadow = rim_quantile(samples, 0.9), darkest = 0;
  for (size_t i = 0; shadow > 0 && i < image->grey.count; i++)
    darkest = MAX(darkest, image->grey.at[i]);
  return shadow < DEEPEST_SHADOW * darkest ? shadow + (darkest - shadow) / 3 : 0;
}

static float darkest_around(const Image *image, int x, int y) {
  float darkest = 0;
  for (int row = MAX(y - 1, 0); row <= MIN(y + 1, image->height - 1); row++)
    for (int column = MAX(x - 1, 0); column <= MIN(x + 1, image->width - 1); column++)
      darkest = MAX(darkest, image->grey.at[row * image->width + column]);
  return darkest;
}

static bool subtract_thresholds(Image *image) {
  float least = fmaxf(otsu_threshold(image), shadow_threshold(image));
  float *above = malloc(image->grey.count * sizeof *above);
  if (!above) return false;
  for (int y = 0; y < image->height; y++)
    for (int x = 0, at = y * image->width; x < image->width; x++, at++) {
      float darkness = image->grey.at[at];
      float core = darkness > 0 ? CORE * darkest_around(image, x, y) : 0;
      above[at] = darkness - MAX(least, core);
    }
  memcpy(image->grey.at, above, image->grey.count * sizeof *above);
  free(above);
  return true;
}

bool ink_separate(Image *image) {
  if (!smooth(image)) return false;
  Paper paper = fit_paper(image);
  measure_darkness(image, &paper);
  return subtract_thresholds(image);
}
