// Chains of co-terminating segments (Beis and Lowe, section 3.2). Segments seldom end together by
// accident, so a chain is likely to come from one object, and each is a fixation.
#pragma once

#include "vision/corners.h"
#include "vision/front_end.h"

// All zeros will do to start.
typedef struct {
  Corners corners;
  LIST(Chain) found;   // the most salient first
  LIST(Group) groups;  // one for each of those
  EdgeMap edges;       // drawn from segments that came without an image
  // Scratch space.
  LIST(Chain) all;
  Keys keys;
} Chains;

// Finds each chain once, from one of its ends. Fails only for lack of memory.
bool chains_find(Chains *chains, FeatureMap segments, Chaining how);

void chains_free(Chains *chains);
