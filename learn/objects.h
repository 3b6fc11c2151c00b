// The object units. With a(u) a unit's activation and c its pool's chance of firing by accident,
// the rules read the synapses whose unit has n(u) >= gate:
//
//   max-posterior  max  P(q|u) a(u) / c
//   sum            sum  a(u) log(1 + gain b(q) n(u,q) / (n(u) + smoothing))
//   votes          the number of units that fire
//   strict         1 if any fires; with several tile sizes, the finest over the one that fired
//
// With T(q) the sum of n(u,q) over all units, b(q) = (mean T / T(q))^balance.
//
// A fixation's volleys wait in a queue. Reading the loudest pool first lets the maximum skip
// whatever cannot reach the top, without changing it.
#pragma once

#include "base/max_map.h"
#include "learn/learn.h"
#include "signal/signals.h"

// An object unit that is active.
typedef struct {
  double output;
  double total;      // of its inputs, each weighed by the units that agreed with it
  Firing witness;    // the branch that did the most for it
  float log_weight;  // how much that was
  uint32_t object;
  uint32_t support;  // the witness's features, plus one for each further unit that a rule adds in
  uint32_t risen_at, heard_at;  // the last readings that raised it, and that reached it
  uint32_t agreeing;            // the units that reached it in that reading
} ObjectUnit;

typedef LIST(Firing) Firings;

// One thread's object units. Set `memory`, `priors` and `fineness`; the rest starts as zeros.
typedef struct {
  const Memory *memory;
  const float *priors;  // a factor for each object, at most 1; NULL for none
  float fineness[MOST_POOLS], log_chance[MOST_POOLS];
  // Under the maximum, outputs may be left short if they are below this share of each of the best
  // `top`. A `top` of 0 keeps them all exact.
  size_t top;
  double share;
  float log_floor;  // what an output must be to reach that
  uint64_t release_seed;

  Firings queues[MOST_POOLS];
  uint64_t waiting;  // a bit for each queue that holds firings
  LIST(ObjectUnit) active;
  uint32_t *slots;  // by object: its place in `active`, plus one
  double *gains;    // by object: gain b(q); NULL unless they differ
  MaxMap activations;
  LIST(uint32_t) risen;  // places in `active` of those that the last reading raised
  uint32_t readings;
  LIST(uint32_t) ranking;
  bool failed;  // memory ran out
} Objects;

// Silences every unit. Set `log_chance` for the scene before driving them.
void objects_reset(Objects *objects, Trial trial);

// Queues a volley. Each pool has one at a fixation, and all are read before the next.
void learn_drive(Objects *objects, Volley volley);
// Takes a pool's volley out of the queue unread.
static inline void learn_withdraw(Objects *objects, int pool) {
  objects->waiting &= ~((uint64_t)1 << pool);
}
// Reads the synapses of the loudest pool that is waiting. False if none is.
bool learn_read(Objects *objects);

// The factor with which a unit's firing reaches an object: its prior, or 0 if the gate or a lesion
// stops it.
float objects_access(const Objects *objects, uint64_t unit, uint32_t object);

// What a firing gives one object under the maximum, whatever the rule.
double objects_input(const Objects *objects, int pool, const Firing *firing, uint32_t object);

// The least activation, as a logarithm, with which a unit of a pool could still reach the top.
static inline float objects_faintest(const Objects *objects, int pool) {
  return objects->log_floor + (objects->memory->params.chance ? objects->log_chance[pool] : 0);
}

// Fills `ranking` with the places in `active` of at most `count` units, the most active first.
void objects_rank(Objects *objects, size_t count);

static inline ObjectUnit *objects_find(const Objects *objects, uint32_t object) {
  uint32_t slot = objects->slots[object];
  return slot ? &objects->active.at[slot - 1] : NULL;
}

// Ties go to the object that was learned first.
static inline bool object_unit_leads(const ObjectUnit *a, const ObjectUnit *b) {
  return a->output > b->output || (a->output == b->output && a->object < b->object);
}

static inline void object_unit_silence(ObjectUnit *unit) {
  unit->output = unit->support = 0;
  unit->log_weight = -INFINITY;
}

void objects_free(Objects *objects);
