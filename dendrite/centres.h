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

#include "base/kdtree.h"
#include "base/max_map.h"
#include "base/random.h"
#include "dendrite/dendrite.h"

// The chain that made a centre. These are the features of a view at which it enters and leaves each
// segment.
typedef struct {
  int32_t view, ends[2 * LONGEST_CHAIN];
} Origin;

typedef struct {
  KdPoint vector;
  uint64_t unit;
  Origin origin;
} Centre;

typedef LIST(Centre) CentreList;

// The vector of a routed chain, read from its first end or from its last.
KdPoint chain_vector(const Dendrites *dendrites, const ShiftedMap *shifted, bool backwards);
// The unit of a chain of a solid's edges, which go by their features' types.
uint64_t chain_unit(const Dendrites *dendrites, const ShiftedMap *shifted, bool backwards);
// The vector of a chain of clutter.
KdPoint clutter_vector(const Dendrites *dendrites, int pool, Random *random);

static inline int chain_pool(const Dendrites *dendrites, const ShiftedMap *shifted) {
  return dendrites->size_rank[shifted->count - 1];
}

// Makes a tree of each pool's centres. Fails only for lack of memory.
bool centres_plant(Centres *centres, const CentreList *pools, int pool_count);

static inline Span centres_of_pool(const Centres *centres, int pool) {
  if ((size_t)pool + 1 >= centres->pool_starts.count) return (Span){0, 0};
  return array_row(&centres->pool_starts, (size_t)pool, centres->units.count);
}

static inline const KdPoint *centres_vectors(const Centres *centres, Span span) {
  return array_span(&centres->vectors, span.first * KD_AXES, (span.end - span.first) * KD_AXES);
}

static inline Origin centres_origin(const Centres *centres, size_t centre) {
  const size_t numbers = sizeof(Origin) / sizeof(int32_t);
  return *(const Origin *)array_span(&centres->origins, centre * numbers, numbers);
}

// A unit that a chain stirs.
typedef struct {
  uint64_t unit;
  float activation;
  uint32_t centre;  // its nearest
  float nearness;   // that Gaussian's response
} ActiveUnit;

// One thread's state. All zeros will do to start.
typedef struct {
  Neighbours neighbours;
  LIST(ActiveUnit) active;
  MaxMap places;  // of the units in `active`
} Lookup;

// Finds the units that a routed chain stirs. Fails only for lack of memory.
bool centres_respond(const Dendrites *dendrites, const Array *coefficients,
                     const ShiftedMap *shifted, Lookup *lookup);

// The nearest centre of a unit that the last chain active.
static inline uint32_t lookup_centre(const Lookup *lookup, uint64_t unit) {
  return lookup->active.at[(size_t)max_map_value(&lookup->places, unit) - 1].centre;
}

// Whether arrays that came from a file fit together.
bool centres_are_whole(const Centres *centres, const Array *coefficients, bool needed);
void centres_free(Centres *centres);
void lookup_free(Lookup *lookup);
