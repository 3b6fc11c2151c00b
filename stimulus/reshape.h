// A decoy for a view whose features lie along a curve, such as a polygon or an arc.
#pragma once

#include "base/random.h"
#include "signal/geometry.h"

// The curve is stretched into another, and its steps are laid along that in a new
// order. So straight runs stay straight, and even steps stay even. If the view is no curve, or is
// straight rows, the decoy is empty. Fails only for lack of memory.
bool decoy_reshape(FeatureMap view, Random *random, Features *decoy);
