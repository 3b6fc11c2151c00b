// Measures the cues of a solid in a pose.
#pragma once

#include "verify/cues.h"
#include "verify/support.h"

// Finds all the cues but the lead and the lag. The overlay's scale is one of `scales`, which end
// with one that has no edges.
Cues cues_find(const Overlay *overlay, const Support *support, const Scale *scales,
               FeatureMap segments);
