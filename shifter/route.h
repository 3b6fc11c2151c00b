// Routes all that a fixation takes in into its frame: its features, and any contours or patch.
#pragma once

#include "shifter/relay.h"

// `trace` may be NULL. If memory runs out, attention has failed and no contour is routed.
void shifter_route(const Shifter *shifter, Attention *attention, Fixation fixation, Trial trial,
                   ShiftedMap *shifted, Trace *trace);
