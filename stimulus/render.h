// Orthographic line drawings of solids. The camera looks along +z.
#pragma once

#include "base/scenes.h"
#include "stimulus/solid.h"

// Adds the edges as segments, within the unit disc. Fails only for lack of memory.
bool solid_draw(const Solid *solid, Viewpoint viewpoint, Lines lines, Features *features);
