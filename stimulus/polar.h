// A decoy for a view whose features lie on rings about a centre, as in a polar grid or a search
// array.
#pragma once

#include "base/random.h"
#include "signal/geometry.h"

// Each feature is on the ring of one of the view's, and in the direction of another, turned by the
// angle between two more. So it is on any polar grid that they are all on, and at least `apart`
// from the decoy's other features. If the view has no rings, owes them to symmetry, or leaves
// little room on them, the decoy is empty. Fails only for lack of memory.
bool decoy_polar(FeatureMap view, double apart, Random *random, Features *decoy);
