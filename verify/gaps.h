// Where a solid's edges are missing from an image, and whether something hides them there.
#pragma once

#include "verify/cues.h"
#include "verify/support.h"

// How much of an edge is seen, at its own scale or the next.
typedef struct {
  Samples seen, outside;
  int gaps[2];   // the samples that are missing at each end
  float share;   // of its samples that are seen
  float unseen;  // the share that are not, though in the image, and no earlier edge has spoken for
  int vertices[2];
} Trail;

// Fills a trail for each edge of the support, and the cues `loose`, `occlusions` and `overshoots`.
void gaps_find(const Overlay *overlay, const Support *support, const Scale *scales, Trail *trails,
               Cues *cues);
