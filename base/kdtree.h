// A kd-tree that is nothing but the order of its points, so that a checkpoint holds it ready built.
//
// The middle point of a run divides it: those before are no greater along the run's axis, and those
// after no less. The axes take turns.
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/memory.h"

enum { KD_AXES = 4 };

typedef struct {
  float at[KD_AXES];
} KdPoint;

static inline float kd_squared_distance(const KdPoint *a, const KdPoint *b) {
  float w = a->at[0] - b->at[0], x = a->at[1] - b->at[1], y = a->at[2] - b->at[2],
        z = a->at[3] - b->at[3];
  return (w * w + x * x) + (y * y + z * z);
}

// Gives the order that makes the points a tree. Fails only for lack of memory.
bool kdtree_order(const KdPoint *points, size_t count, uint32_t *order);

// All zeros will do to start.
typedef struct {
  LIST(uint64_t) keys, spare;  // each holds a squared distance, and then a point's place
} Neighbours;

static inline uint32_t neighbour_place(const Neighbours *found, size_t at) {
  return (uint32_t)found->keys.at[at];
}

// Finds the points within `reach` or, if there are more, the nearest `most`, in no fixed order.
// Fails only for lack of memory.
bool kdtree_search(const KdPoint *tree, size_t count, KdPoint centre, float reach, size_t most,
                   Neighbours *found);

void neighbours_free(Neighbours *found);
