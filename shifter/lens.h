// A pair's lens: the features within its length of both its ends, and a little slack.
#pragma once

#include "shifter/shifter.h"

static const float SHORTEST_PAIR = 1;  // in grains; a shorter pair has no reliable direction

// A lens's radius is `stretch` times its pair's length, plus `margin`.
typedef struct {
  float stretch, margin;
} Slack;

static inline Slack slack_of(const Shifter *shifter) {
  float slack = (float)shifter->params.slack;
  if (shifter->params.frame == FRAME_PAIR) return (Slack){1, slack};
  return (Slack){1 + slack * (float)shifter->tile, 0};
}

static ALWAYS_INLINE float lens_radius(Slack slack, float dx, float dy) {
  return sqrtf(squared(dx, dy)) * slack.stretch + slack.margin;
}
