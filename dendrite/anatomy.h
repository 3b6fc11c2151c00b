// What the walk does not keep, worked out again for inspection: a branch's tiles, and their shapes.
#pragma once

#include "dendrite/tiles.h"

enum { MOST_OUTLINE_POINTS = 16 };

// The tiles of the strongest branch that gives a firing, and its id. Fails only for lack of memory.
bool firing_tiles(const Dendrites *dendrites, const ShiftedMap *shifted, const Firing *firing,
                  bool learning, Tile *tiles, uint64_t *branch);

// The corners of a tile in the shifted map, in tiles of scale 1, and their number. A sector that
// ignores distance is drawn out to `radius`.
int tile_outline(const Tiling *tiling, Tile tile, bool anchor, float radius,
                 float corners[MOST_OUTLINE_POINTS][2]);
