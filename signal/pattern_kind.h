// What kind of pattern a view is, by its geometry alone. Chance treats the kinds very differently,
// so the network learns about each apart.
#pragma once

#include "signal/geometry.h"

typedef enum {
  PATTERN_SCATTERED,  // none of the others
  PATTERN_OUTLINE,    // most features lie between their two nearest neighbours, but not in rows
  PATTERN_LATTICE,    // the steps between features repeat, as on a grid or in a row
  PATTERN_SYMMETRIC,  // it is its own mirror image
  PATTERN_KINDS
} PatternKind;

PatternKind pattern_kind_of(FeatureMap view);
// Whether its kind is PATTERN_OUTLINE, which is quicker to tell.
bool pattern_is_outline(FeatureMap view);
// Whether it is its own mirror image, whatever its kind. It has four features or more.
bool pattern_is_symmetric(FeatureMap view);
// True of most outlines that are too spiky for that, and of few scattered patterns.
bool pattern_may_be_outline(FeatureMap view);
// For an outline: about one scattered pattern in so many looks as much like one.
double pattern_outline_rarity(FeatureMap view);
