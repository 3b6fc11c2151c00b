// A solid's rotational symmetries. A cube looks the same from 24 places, so only one need be
// learned.
#pragma once

#include "signal/solid.h"

// The turns about its vertices' mean that leave its edges as they were. Free `at`.
typedef LIST(Axes) Symmetries;

// Fails only for lack of memory.
bool solid_symmetries(const Solid *solid, Symmetries *symmetries);

// Of the lines of sight that give the same picture, this is true of one.
bool is_principal_sight(const Symmetries *symmetries, Vector sight);
