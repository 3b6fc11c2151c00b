// How much an edge map speaks for a solid in a pose.
#pragma once

#include "verify/overlay.h"

double evidence_for(const EdgeMap *edges, const Overlay *overlay);
