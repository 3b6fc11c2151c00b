// The views of solids that a network is shown.
#pragma once

#include "base/random.h"
#include "signal/scenes.h"
#include "signal/solid.h"

// Adds a scene for each view of each solid.
bool gallery_draw(const Gallery *gallery, const Viewing *viewing, uint64_t seed, Scenes *scenes,
                  Job *job);

// Uniform over the sphere.
Viewpoint viewpoint_random(Random *random);
// One of `count` views.
Viewpoint viewpoint_of(const Viewing *viewing, size_t view, size_t count, Random *random);
