// Chains of co-terminating segments (Beis and Lowe, section 3.2). Segments seldom end together by
// accident, so a chain is likely to come from one object, and each is a fixation.
#pragma once

#include "signal/signals.h"
#include "vision/corners.h"

enum { MOST_CHAINS = 20000 };

// All zeros will do to start.
typedef struct {
  Corners corners;
  LIST(Chain) found;  // the most salient first
  // Scratch space.
  LIST(Chain) all;
  Keys keys;
} Chains;

// Finds each chain once, from one of its ends. Fails only for lack of memory.
bool chains_find(Chains *chains, FeatureMap segments, Chaining how);

static inline FeatureMap chains_map(const Chains *chains) {
  return (FeatureMap){chains->corners.points.at, (int)chains->corners.points.count};
}

void chains_free(Chains *chains);
