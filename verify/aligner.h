// The state that alignment, placement and fitting share.
#pragma once

#include "signal/scenes.h"
#include "signal/signals.h"
#include "verify/packed_features.h"

// Takes the model's features to the scene's: times the complex number (cos, sin), plus (x, y).
typedef struct {
  float cos, sin, x, y;
} Placement;

// A range of squared distances.
typedef struct {
  float least, most;
} Band;

enum { BANDS = 4 };

// All zeros will do to start.
typedef struct {
  Heartbeat *beat;
  size_t work, most_work;  // in the units of the heartbeat
  Frame frame;
  double unit;
  PackedFeatures scene, model;  // the scene's is sorted by x
  Features seen;
  LIST(uint16_t) source, point_of;  // as in a Sight
  bool typed;
  Configuration configuration;
  Band bands[BANDS];  // from its first feature to the next few
  int first, second;  // the model's features last tried as anchors
  uint32_t seconds;   // those still to try in the present block of LANES
  Placement placement;
  DendexPair *pairs;
  size_t pair_count;
  uint64_t *keys, *spare_keys;
  int32_t *claims;  // by the scene's feature: the pair that holds it, or -1
} Aligner;

// False once the work is over its bound, or the user has asked to stop.
static inline bool aligner_spend(Aligner *aligner, size_t work) {
  return heartbeat(aligner->beat, work) && (aligner->work += work) < aligner->most_work;
}
