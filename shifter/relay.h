// The relay circuit (Anderson and Van Essen 1987): a stack of stages, each of which shifts, turns
// or zooms the map by one binary digit of a control signal, the coarsest digit first.
//
// The control signal is quantised once. A stage's output is the transform so far applied to the
// original features, so the last stage can be computed alone, and the others only when they are
// probed or damaged.
#pragma once

#include "shifter/attention.h"

enum { SHIFT_STEPS_PER_GRAIN = 64, ZOOM_STEPS_PER_OCTAVE = 1024 };

// Whole numbers of steps: the place to bring to the origin, the direction to bring to the x axis,
// and the logarithm of the length to make 1.
typedef struct {
  int64_t x, y, turn, zoom;
} Control;

// Routes a fixation's features into its frame. `trace` may be NULL.
void shifter_route(const Shifter *shifter, Attention *attention, Fixation fixation, Trial trial,
                   ShiftedMap *shifted, Trace *trace);
