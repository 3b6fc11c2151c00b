// The network: the stages, joined.
//
//   feature map -> shifter -> dendritic branches -> units -> Hebbian matrix -> object units
//                     ^                                                            |
//                     +--------------- attention <---------------------------------+
#pragma once

#include "dendrite/dendrite.h"
#include "learn/learn.h"
#include "shifter/shifter.h"
#include "signal/scenes.h"
#include "stimulus/warp.h"
#include "store/store.h"
#include "verify/elastic.h"
#include "verify/projection.h"

typedef enum { STOP_MATCH, STOP_THRESHOLD } Stop;

typedef struct {
  Stop stop;
  double links, threshold, caution, enough;
  int64_t support, tries, fixations;
} SearchParams;

typedef enum { TRAIT_TYPE, TRAIT_ANGLE, TRAITS } Trait;

typedef struct DendexNet {
  int64_t seed;
  Vision vision;
  Viewing viewing;
  Warping warping;
  Shifter shifter;
  Dendrites dendrites;
  Memory memory;
  Verifier verifier;
  ElasticParams elastic;
  ProjectionParams projection;
  SearchParams search;
  Array names;   // the objects'
  Array traits;  // for each Trait, whether the features learned so far have it
  Store *store;  // the checkpoint that arrays are read from, or NULL
} Net;

// A stage, and where its struct is in a Net.
typedef struct {
  const Stage *stage;
  size_t offset;
} Part;

enum { PART_COUNT = 11 };
extern const Part net_parts[PART_COUNT];
extern const Stage search_stage;

static inline void *net_member(const Net *net, const Part *part, size_t offset) {
  return (char *)net + part->offset + offset;
}

// A network with the default parameters. Once they are set, net_build makes it ready.
Net *net_new(Job *job);
bool net_build(Net *net, Job *job);
// Derives what follows from the parameters alone, after they change.
void net_configure(Net *net);
// An untrained network with the same parameters.
Net *net_new_like(const Net *model, Job *job);
void net_free(Net *net);

static inline size_t net_object_count(const Net *net) { return net->names.count; }
static inline const char *net_object_name(const Net *net, size_t object) {
  return array_text(&net->names, object);
}
// Fails with the nearest name.
bool net_find_object(const Net *net, const char *name, uint32_t *object, Job *job);
// Interns every object's name, in order, into an empty set. Fails only for lack of memory.
bool net_intern_names(const Net *net, Names *names);

static inline bool net_has_trait(const Net *net, Trait trait) {
  return array_peek(&net->traits, trait);
}
static inline bool net_can_use_angles(const Net *net) {
  return dendrites_use_angles(&net->dendrites.params) || net->shifter.params.frame == FRAME_ORIENT;
}
bool features_have_trait(const Feature *features, size_t count, Trait trait);
static inline Shape net_shape(const Net *net, size_t objects) {
  return (Shape){(uint64_t)net->dendrites.pool_count, (uint64_t)net->dendrites.params.units,
                 objects};
}
