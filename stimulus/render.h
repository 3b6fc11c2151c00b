// Orthographic line drawings of solids. The camera looks along +z.
#pragma once

#include "signal/scenes.h"
#include "signal/solid.h"

// Adds the edges as segments, within the unit disc. Unless `places` is NULL, it takes each end's
// place on the mesh, and the ends of edge i get the types 2i and 2i + 1, and a strength under 1 if
// a photograph would hardly show that edge. Fails only for lack of memory.
bool solid_draw(const Solid *solid, Viewpoint viewpoint, Lines lines, Features *features,
                Places *places);
