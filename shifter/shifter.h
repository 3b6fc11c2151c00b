// The shifter: routes the features around a fixation into that fixation's frame (section 8).
#pragma once

#include "base/damage.h"
#include "base/stage.h"
#include "base/trace.h"
#include "signal/signals.h"

typedef enum { ATTEND_POINTS, ATTEND_VERTICES, ATTEND_CHAINS } Attend;

typedef struct {
  Frame frame;
  Attend features;
  double gap, corner;
  int64_t chains;
  bool standardize;
  double squaring;
  int64_t capacity, focus;
  double window, acuity, slack, effort;
  double range, turn, zoom;
  double noise, turn_noise;
} ShifterParams;

enum { TURN_DIGITS = 12, HALF_TURN_DIGITS = TURN_DIGITS / 2 };

typedef struct {
  double cos, sin;
} Rotation;

typedef struct {
  ShifterParams params;
  double tile;
  Rotation coarse_turns[1 << HALF_TURN_DIGITS], fine_turns[1 << HALF_TURN_DIGITS];
  Damage map, relays, shifted_map, top_down;
} Shifter;

extern const Stage shifter_stage;
extern const Probe fixation_probe, relay_probe;

static inline bool shifter_sees_drawings(const Shifter *shifter) {
  return shifter->params.features == ATTEND_VERTICES;
}

static inline bool shifter_sees_chains(const Shifter *shifter) {
  return shifter->params.features == ATTEND_CHAINS;
}

// Prepares a shifter whose parameters are set.
void shifter_build(Shifter *shifter, double tile);

// The length in the scene that becomes one tile. With sizes removed, it follows the scene's radius.
static inline double shifter_grain(const Shifter *shifter, double scene_radius) {
  if (shifter->params.frame != FRAME_PAIR_SCALE) return shifter->tile;
  return scene_radius > 0 ? 2 * scene_radius * shifter->tile : 1;
}
