// A feature map laid out for vector instructions, and the search for its nearest feature.
#pragma once

#include "base/sort.h"
#include "signal/geometry.h"

// An unseen feature's x is the first; every other coordinate is within the second.
static const float FAR_AWAY = 1e18f, FURTHEST = 1e12f;

// Features about their mean, in units of the tolerance. LANES readable entries follow the last.
typedef struct {
  FeatureMap map;
  int count;
  Spread spread;  // in the features' own units
  float *x, *y;
  uint32_t *type;
  size_t room;
} PackedFeatures;

// Fails only for lack of memory. Free `x`.
bool packed_set(PackedFeatures *packed, FeatureMap map, double unit);

// The nearest feature of a type, as its squared distance's leading bits and then its place. It
// looks from `first` on, and stops at a block that starts beyond `right`.
static ALWAYS_INLINE uint32_t packed_nearest(const PackedFeatures *packed, int first, float right,
                                             float x, float y, uint32_t type) {
  uint32_t best = UINT32_MAX;
  do {
    const float *xs = packed->x + first, *ys = packed->y + first;
    const uint32_t *types = packed->type + first;
#pragma omp simd reduction(min : best)
    for (int lane = 0; lane < LANES; lane++) {
      uint32_t ranked =
          (float_bits(squared(xs[lane] - x, ys[lane] - y)) & 0xffff0000) | (uint32_t)(first + lane);
      ranked = types[lane] == type ? ranked : UINT32_MAX;
      best = MIN(best, ranked);
    }
  } while ((first += LANES) < packed->count && packed->x[first] <= right);
  return best;
}

// The first block of LANES, among features sorted by x, that reaches as far right as `left`.
static ALWAYS_INLINE int packed_block_at(const PackedFeatures *packed, float left) {
  int first = 0;
  for (int blocks = (packed->count + LANES - 1) / LANES; blocks > 1; blocks -= blocks / 2)
    first += packed->x[first + blocks / 2 * LANES - 1] < left ? blocks / 2 * LANES : 0;
  return first;
}

static ALWAYS_INLINE bool is_within(uint32_t found, float distance) {
  return found < float_bits(distance * distance);
}
