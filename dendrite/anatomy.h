// A branch's tiles and their shapes. Recall does not keep them, so inspection works them out again.
// Each call is NULL if memory runs out.
#pragma once

#include "dendrite/tiles.h"
#include "dendrite/wiring.h"

// Whether the branch with this key drives this unit.
typedef bool IsOnUnit(const DendriteState *state, uint64_t key, uint64_t unit);

// The id and the tiles of the strongest branch that gives a firing.
json_t *describe_tiled_firing(const DendriteState *state, const ShiftedMap *shifted,
                              const Firing *firing, IsOnUnit *is_on_unit);

// A branch's tiles, each with its outline in the shifted map. A sector that ignores distance is
// drawn out to `radius` tiles.
json_t *describe_tiles(const Dendrites *dendrites, int pool, const Tile *tiles, double radius);
