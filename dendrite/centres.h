// The kd-tree wiring (Beis and Lowe, sections 3.1 and 3.3). A unit stands for one chain of a
// solid's edges. Its branches are Gaussians, each centred on how that chain looked in one view, and
// it fires as their weighted sum:
//
//   a(u) = sum over i of  c_i exp(-|x - x_i|^2 / 2)
//
// The index vector x ignores position, turn and size. For four segments it is the three turns, and
// the logarithm of the inner segments' ratio. For three it is the two turns, and the logarithms of
// the outer segments' ratios to the inner. Each is measured in the Gaussians' width.
#pragma once

#include "base/random.h"
#include "dendrite/coefficients.h"
#include "dendrite/wiring.h"

typedef struct {
  Numbers widths;
  int64_t neighbours;
  double improbable, clutter;
  const Dendrites *dendrites;
  // The Gaussians, pool by pool, in the order of each pool's tree.
  Array vectors, units, origins, coefficients;
  // Where each tree starts. A lesson that is added in place gives each pool one more.
  Array pool_starts;
} Centres;

// The vector of a chain with these turns, in degrees, and these logarithms of its lengths.
static inline KdPoint index_vector(const Centres *centres, int size, const double *turns,
                                   const double *log_lengths) {
  const double *widths = centres->widths.at;
  KdPoint vector;
  for (int i = 0; i < size - 1; i++) vector.at[i] = (float)(turns[i] / widths[0]);
  if (size == LONGEST_CHAIN) {
    vector.at[3] = (float)((log_lengths[2] - log_lengths[1]) / widths[1]);
  } else {
    vector.at[2] = (float)((log_lengths[0] - log_lengths[1]) / widths[2]);
    vector.at[3] = (float)((log_lengths[2] - log_lengths[1]) / widths[2]);
  }
  return vector;
}

// A routed chain has its outermost corners first, then its two ends, then its middle corner.
static inline int routed_place(const ShiftedMap *shifted, int point, bool backwards) {
  int size = shifted->count - 1, along = backwards ? size - point : point;
  return along == 0 ? 2 : along == 1 ? 0 : along == size ? 3 : along == size - 1 ? 1 : 4;
}

// The vector of a routed chain, read from its first end or from its last.
static inline KdPoint chain_vector(const Centres *centres, const ShiftedMap *shifted,
                                   bool backwards) {
  int size = shifted->count - 1;
  double turns[LONGEST_CHAIN] = {0}, log_lengths[LONGEST_CHAIN] = {0};
  float last_x = 0, last_y = 0;
  for (int i = 0; i < size; i++) {
    int from = routed_place(shifted, i, backwards), to = routed_place(shifted, i + 1, backwards);
    float x = shifted->x[to] - shifted->x[from], y = shifted->y[to] - shifted->y[from];
    log_lengths[i] = logf(squared(x, y) + 1e-12f) / 2;
    if (i) turns[i - 1] = 360 * direction_of(last_x * x + last_y * y, last_x * y - last_y * x);
    last_x = x;
    last_y = y;
  }
  return index_vector(centres, size, turns, log_lengths);
}

// The unit of a chain of a solid's edges, which go by their features' types.
static inline uint64_t chain_unit(const Dendrites *dendrites, const ShiftedMap *shifted,
                                  bool backwards) {
  uint64_t key = 0;
  for (int i = 0; i < shifted->count; i++)
    key = scramble_pair(key, shifted->type[routed_place(shifted, i, backwards)]);
  return hash_id(pool_hash(dendrites, dendrites->size_rank[shifted->count - 1]), key);
}

// A pool's first tree has its number, and each of its others is `pool_count` further on.
#define EACH_TREE(centres, pool, tree)                                          \
  for (size_t tree = (size_t)(pool); (tree) + 1 < (centres)->pool_starts.count; \
       (tree) += (size_t)(centres)->dendrites->pool_count)

static inline Span centres_of_tree(const Centres *centres, size_t tree) {
  return array_row(&centres->pool_starts, tree, centres->units.count);
}

static inline const KdPoint *centres_vectors(const Centres *centres, Span span) {
  return array_span(&centres->vectors, span.first * KD_AXES, (span.end - span.first) * KD_AXES);
}

// An Origin as it is stored.
typedef struct {
  int32_t view, ends[2 * LONGEST_CHAIN];
} ChainOrigin;

enum { CHAIN_ORIGIN_NUMBERS = sizeof(ChainOrigin) / sizeof(int32_t) };

static inline const Origin *centres_origin(const Centres *centres, size_t centre) {
  return array_span(&centres->origins, centre * CHAIN_ORIGIN_NUMBERS, CHAIN_ORIGIN_NUMBERS);
}

// Grows the centres from the views, and fits their coefficients. They depend on the views alone, so
// training in parts equals training at once.
bool centres_derive(void *own, const void *before, const Replay *replay, Job *job);
// The earlier units' coefficients take no account of these views until the network settles.
bool centres_extend(void *own, const Replay *replay, size_t first, Job *job);
void centres_retract(void *own, size_t first);
