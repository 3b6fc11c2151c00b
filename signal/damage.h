// Lesions as masks. Which parts a lesion takes is a hash of their ids, so nothing is stored for
// each part, and nothing learned is lost.
#pragma once

#include "base/sort.h"

typedef enum { EXTENT_ALL, EXTENT_LISTED, EXTENT_REGION, EXTENT_GRADIENT } Extent;

typedef struct {
  double fraction;  // of the parts within the extent; for a gradient, of the signal
  uint64_t seed;
  Extent extent;
  double corners[4];  // a region's x0, y0, x1, y1; a gradient fades from the first to the second
  Keys ids;           // sorted
} Lesion;

// The lesions of one target. All zeros is intact.
typedef LIST(Lesion) Damage;

bool damage_takes(const Damage *damage, uint64_t id);

static inline bool damage_kills(const Damage *damage, uint64_t id) {
  return damage->count && damage_takes(damage, id);
}

// The share of a signal that survives at a place on a map whose cells are `cell` wide. A gradient
// weakens every cell, and any other lesion kills its fraction of them.
double damage_spares(const Damage *damage, double x, double y, double cell);

void damage_free(Damage *damage);
