// How much an edge map speaks for a solid in a stance.
#pragma once

#include "verify/overlay.h"

double evidence_for(const EdgeMap *edges, const Overlay *overlay);
