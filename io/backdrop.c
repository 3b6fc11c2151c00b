// Ink shows by its rim, where alpha steps down. The backdrop is the one that hides least rim.
#include "io/backdrop.h"

#include <math.h>

#include "base/compiler.h"

enum { WHITE = 255, MID_GREY = 128, LEAST_CONTRAST = 64 };

static const float BACKDROPS[] = {WHITE, 0, MID_GREY};

typedef struct {
  double whole, hidden[LENGTH(BACKDROPS)];
  size_t paper, marks;  // opaque pixels that are white, and that are dark
} Rim;

static void add_step(Rim *rim, const float *grey, const uint8_t *alpha, size_t a, size_t b) {
  int step = abs(alpha[a] - alpha[b]);
  if (!step) return;
  float ink = grey[alpha[a] > alpha[b] ? a : b];
  rim->whole += step;
  for (size_t i = 0; i < LENGTH(BACKDROPS); i++)
    if (fabsf(ink - BACKDROPS[i]) < LEAST_CONTRAST) rim->hidden[i] += step;
}

static bool find_rim(const Image *image, const uint8_t *alpha, Rim *rim, Job *job) {
  size_t width = (size_t)image->width, height = (size_t)image->height;
  for (size_t y = 0; y < height; y++) {
    for (size_t at = y * width; at < (y + 1) * width; at++) {
      if (at > y * width) add_step(rim, image->grey.at, alpha, at - 1, at);
      if (y) add_step(rim, image->grey.at, alpha, at - width, at);
      rim->paper += alpha[at] >= MID_GREY && image->grey.at[at] > WHITE - LEAST_CONTRAST;
      rim->marks += alpha[at] >= MID_GREY && image->grey.at[at] < MID_GREY;
    }
    if (!image_progress(y, width, height, job)) return false;
  }
  return true;
}

// An earlier backdrop is kept unless a later one is clearly better.
static float best_backdrop(const Rim *rim) {
  const double clearly = 0.1;
  size_t best = 0;
  for (size_t i = 1; i < LENGTH(BACKDROPS); i++)
    if (rim->hidden[i] < rim->hidden[best] - clearly * rim->whole) best = i;
  return BACKDROPS[best];
}

bool backdrop_add(Image *image, const uint8_t *alpha, Job *job) {
  Rim rim = {0};
  if (!find_rim(image, alpha, &rim, job)) return false;
  // An alpha that is the same everywhere, even 0, says nothing about the picture.
  if (rim.whole == 0) return true;
  // White that fills most of the image and bears dark marks is paper with clear corners, not ink.
  bool page = rim.marks && 2 * rim.paper > image->grey.count;
  float backdrop = page ? WHITE : best_backdrop(&rim), *grey = image->grey.at;
  size_t width = (size_t)image->width, height = (size_t)image->height;
  for (size_t y = 0; y < height; y++) {
    for (size_t i = y * width; i < (y + 1) * width; i++)
      if (alpha[i] < WHITE) grey[i] = backdrop + (grey[i] - backdrop) * (float)alpha[i] / WHITE;
    if (!image_progress(y, width, height, job)) return false;
  }
  return true;
}
