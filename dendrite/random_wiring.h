// Random wiring (section 8): each unit has a home in the shifted map, and its branches' tiles are
// drawn from around it. A branch's key is looked up in an index of those that were drawn.
#pragma once

#include "dendrite/wiring.h"

typedef struct {
  int64_t branches, types;
  double field, spread;
  bool oriented;
  // Branches by pool, then unit, then branch. Each has one tile for each feature of its pool's
  // size, anchors first, and each tile is four numbers: u, v, w and type.
  Array tiles;
  Index keys;
  Array units;  // for each of the keys
} RandomWiring;

extern const Wiring random_wiring;
