// A mesh's edges are its creases, its borders and its bare wires.
#pragma once

#include "signal/solid_types.h"

// Finds the edges of a solid whose points are welded and whose faces are measured. Of more than
// MOST_EDGES, it keeps the sharpest. Fails only for lack of memory.
bool creases_find(Solid *solid);
