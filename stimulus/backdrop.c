// Ink shows by its rim, where alpha steps down. The backdrop is the one that hides least rim.
#include "stimulus/backdrop.h"

#include <math.h>

#include "base/compiler.h"

enum { WHITE = 255, MID_GREY = 128, LEAST_CONTRAST = 64 };

static const float BACKDROPS[] = {WHITE, 0, MID_GREY};

typedef struct {
  double whole, hidden[LENGTH(BACKDROPS)];
} Rim;

static void add_step(Rim *rim, const float *grey, const uint8_t *alpha, size_t a, size_t b) {
  int step = abs(alpha[a] - alpha[b]);
  if (!step) return;
  float ink = grey[alpha[a] > alpha[b] ? a : b];
  rim->whole += step;
  for (size_t i = 0; i < LENGTH(BACKDROPS); i++)
    if (fabsf(ink - BACKDROPS[i]) < LEAST_CONTRAST) rim->hidden[i] += step;
}

static Rim rim_of(const Image *image, const uint8_t *alpha) {
  Rim rim = {0};
  size_t width = (size_t)image->width;
  for (size_t row = 0; row < image->grey.count; row += width)
    for (size_t at = row; at < row + width; at++) {
      if (at > row) add_step(&rim, image->grey.at, alpha, at - 1, at);
      if (row) add_step(&rim, image->grey.at, alpha, at - width, at);
    }
  return rim;
}

// White that fills most of the image and bears dark marks is paper with clear corners, not ink.
static bool is_page(const Image *image, const uint8_t *alpha) {
  size_t paper = 0, marks = 0;
  for (size_t i = 0; i < image->grey.count; i++) {
    paper += alpha[i] >= MID_GREY && image->grey.at[i] > WHITE - LEAST_CONTRAST;
    marks += alpha[i] >= MID_GREY && image->grey.at[i] < MID_GREY;
  }
  return marks && 2 * paper > image->grey.count;
}

// An earlier backdrop is kept unless a later one is clearly better.
static float best_backdrop(const Rim *rim) {
  const double clearly = 0.1;
  size_t best = 0;
  for (size_t i = 1; i < LENGTH(BACKDROPS); i++)
    if (rim->hidden[i] < rim->hidden[best] - clearly * rim->whole) best = i;
  return BACKDROPS[best];
}

void backdrop_add(Image *image, const uint8_t *alpha) {
  Rim rim = rim_of(image, alpha);
  // An alpha that is the same everywhere, even 0, says nothing about the picture.
  if (rim.whole == 0) return;
  float backdrop = is_page(image, alpha) ? WHITE : best_backdrop(&rim);
  float *grey = image->grey.at;
  for (size_t i = 0; i < image->grey.count; i++)
    if (alpha[i] < WHITE) grey[i] = backdrop + (grey[i] - backdrop) * (float)alpha[i] / WHITE;
}
