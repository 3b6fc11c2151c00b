// The second seam: a wiring says which branches exist and which units they are on, and so turns a
// shifted map into volleys of firings. A unit fires as its strongest branch, which is the paper's
// hash.
#pragma once

#include "base/json.h"
#include "dendrite/dendrite.h"
#include "signal/percept.h"

typedef enum {
  FIRE_LEARNING,  // through the nearest tile, and every branch grows
  FIRE_KNOWN,     // skips units that have no synapse
  FIRE_ALL,       // the same rounds, but the smallest pool fires whether or not it has synapses
} FiringMode;

// One thread's state in the dendrites. Each wiring's scratch struct starts with one.
typedef struct {
  const Dendrites *dendrites;
  const void *own;     // the wiring's keys and arrays
  const Index *grown;  // the units that have fired in training
  FiringMode mode;
  Trial trial;
  Trace *tile_trace, *branch_trace;
  // A branch is followed only if it could grow to this size, and is at least this active.
  int useful_size;
  float log_faintest;
  bool nearest_only;  // a feature stirs only the tile that it lies in
  // With `seeks_agreement`, each volley sets `agreed` if three of its units may be parts of one
  // configuration that has one more feature.
  bool seeks_agreement, agreed;
  // Unless this is NULL, a branch grows only if it allows that of the branch's unit.
  bool (*may_grow)(const void *context, uint64_t unit);
  const void *context;
  const ShiftedMap *shifted;
  bool starts_scene;  // set as a scene, or a search of it, begins; the wiring may clear it
  int volleys;        // so far at this fixation
  LIST(Firing) fired;
  bool failed;  // memory ran out
} DendriteState;

typedef struct {
  Stage stage;
  // Refuses values of keys that it cannot work with. May be NULL.
  bool (*check)(const Dendrites *dendrites, const void *own, Job *job);
  // Makes a new or a loaded network ready.
  bool (*build)(Dendrites *dendrites, void *own, const Views *views, uint64_t seed, Job *job);
  // Fires the next pool at the present fixation. False when the fixation is done.
  bool (*fire)(DendriteState *state, Volley *volley);
  // For inspection; NULL if memory runs out. The `branch` and `tiles` of a firing.
  json_t *(*describe_firing)(const DendriteState *state, const ShiftedMap *shifted,
                             const Firing *firing);
  // A unit's branches. If this call is NULL, they are found by showing the views again.
  json_t *(*describe_unit)(const Dendrites *dendrites, const void *own, uint64_t unit, size_t most);
} Wiring;

// Adds a firing to the volley, unless a lesion stops it, and records it. Returns whether it did.
bool dendrites_fire(DendriteState *state, int pool, uint64_t branch, Firing firing);

static inline Volley dendrites_volley(const DendriteState *state, int pool) {
  return (Volley){state->fired.at, state->fired.count, pool};
}

// Spreads keys evenly over a run of ids.
typedef struct {
  int64_t first;
  double per_key;
} Hash;

static inline Hash pool_hash(const Dendrites *dendrites, int pool) {
  int64_t units = dendrites->params.units;
  return (Hash){pool * units, (double)units * 0x1p-52};
}

// Doubles hold these exactly and, unlike 128-bit products, fit in vectors.
static ALWAYS_INLINE uint64_t hash_id(Hash hash, uint64_t key) {
  return (uint64_t)(hash.first + (int64_t)((double)(int64_t)(key >> 12) * hash.per_key));
}
