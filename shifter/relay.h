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

// Moves (x, y) to the origin, and then multiplies by the complex number (cos, -sin).
typedef struct {
  double x, y, cos, sin, zoom;
} Transform;

static ALWAYS_INLINE void transform_apply(Transform by, const Feature *feature, double *x,
                                          double *y) {
  double dx = feature->x - by.x, dy = feature->y - by.y;
  *x = by.cos * dx + by.sin * dy;
  *y = by.cos * dy - by.sin * dx;
}

// The control that brings the pair from a to b into the frame, and what it does.
Control relay_control(const Shifter *shifter, const Retina *retina, Feature a, Feature b,
                      Fixation fixation, Trial trial);
Transform relay_transform(const Shifter *shifter, const Retina *retina, Control control);
// Marks with NaN each of some places in the scene whose way through the stages meets a dead relay.
void relay_lose(const Shifter *shifter, const Retina *retina, Control control, Feature *places,
                size_t count);

// Routes a fixation's features into its frame. `trace` may be NULL.
Control relay_route(const Shifter *shifter, Attention *attention, Fixation fixation, Trial trial,
                    ShiftedMap *shifted, Trace *trace);
