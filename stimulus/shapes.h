// Generated solids. These fail only for lack of memory, and leave the solid to be finished.
#pragma once

#include "base/random.h"
#include "signal/solid.h"

enum { SHAPES = 10 };

// A random walk with steps uniform in a cube, which never turns by more than 150 degrees.
bool shape_paperclip(Solid *solid, int vertices, Random *random);

const char *shape_name(int shape);
bool shape_make(Solid *solid, int shape);
