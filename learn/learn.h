// What the network has learned, and the settings by which it is learned and read.
#pragma once

#include "base/random.h"
#include "learn/matrix.h"
#include "signal/damage.h"
#include "signal/stage.h"

typedef enum { RULE_MAX_POSTERIOR, RULE_SUM, RULE_VOTES, RULE_STRICT } Rule;

static inline bool rule_adds_up(Rule rule) { return rule == RULE_SUM || rule == RULE_VOTES; }

typedef struct {
  Rule rule;
  int64_t gate;
  bool chance;
  double pseudocount, gain, smoothing, balance, release;
  int64_t growth, prune, prune_every;
  bool figures, discover;
  int64_t patience, trace;
} LearnParams;

typedef struct {
  LearnParams params;
  Matrix matrix;
  Damage synapses, objects;
} Memory;

extern const Stage learn_stage;
extern const Probe object_probe, synapse_probe;

static inline uint64_t synapse_id(uint64_t unit, uint32_t object) {
  return scramble_pair(unit, object) >> 11;
}
