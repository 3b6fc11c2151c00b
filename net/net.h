// The network: the stages, joined.
//
//   early vision -> shifter -> branches -> units -> Hebbian matrix -> object units -> MATCH
//                      ^                                                   |
//                      +--------------------- attention <------------------+
#pragma once

#include "base/rwlock.h"
#include "dendrite/wiring.h"
#include "learn/learn.h"
#include "shifter/shifter.h"
#include "stimulus/warp.h"
#include "store/store.h"
#include "verify/matcher.h"
#include "vision/look.h"

// The places where one of several variants is chosen. The first two make up the front end, and the
// last two choose from one table of searches.
typedef enum {
  SEAM_DETECTOR,
  SEAM_FRONT_END,
  SEAM_WIRING,
  SEAM_MATCHER,
  SEAM_FULL_PASS,
  SEAM_SEARCH,
  SEAMS
} Seam;

enum { MOST_PARTS = 48, MOST_KEYS = 192, MOST_VARIANTS = 12 };

// A stage or a variant, with the struct that its declarations' offsets count from.
typedef struct {
  const Stage *stage;
  void *own;
  bool in_use;
} Part;

typedef struct {
  const Param *param;
  void *values;
  const Part *part;
} Key;

// The variant chosen at a seam, and the key that chooses it. `asked` is a place in `names`.
typedef struct {
  int asked;
  const Part *part;
  Param param;
  const char *names[MOST_VARIANTS + 1];
} Choice;

// What the network has learned of chance. It follows from the rest, and is made when it is first
// needed, so even calls that change nothing else may replace it.
typedef struct {
  Calibration calibration;
  size_t views;                // that the network had at the time; 0 if it must be learned again
  float kinds[PATTERN_KINDS];  // how many of those were of each kind; zeros if it was loaded
  size_t sorted;               // the later views whose kinds have been looked at
  float added[PATTERN_KINDS];  // and how many of those were of each kind
  size_t measured, largest;    // the views whose features were counted, and the most that one has
  bool outdated;
} Chance;

// The latest scenes that a network could not explain; see net/novelty.h.
typedef struct {
  Array features, starts, codes;
  struct DendexNet *learner;  // has learned them; NULL until it is needed
  bool outdated;              // the keys have changed since it was made
} Novelty;

// What discovery carries from one call to the next. None of it is saved.
typedef struct {
  size_t last_number;  // of the last unnamed object; 0 until it is needed
  // The trace: the object unit that is eligible, plus one, and the scenes since it was detected.
  size_t eligible;
  int64_t faded;
  bool pending;            // none is, since the last scene showed nothing known
  LIST(uint32_t) company;  // the other objects of the last scene
} Discovery;

// A network has every variant's keys, though only those of the chosen ones act.
typedef struct DendexNet {
  int64_t seed, fixations;
  bool preview;
  double rate;
  Viewing viewing;
  Warping warping;
  Shifter shifter;
  Dendrites dendrites;
  Memory memory;
  Verifier verifier;
  Array names;    // the objects'
  Array traits;   // for each Trait, whether the features learned so far have it
  Names numbers;  // the objects' names again, for finding them; empty until the network learns
  // Lessons that were added in place have left it loose; see net/growth.h.
  bool loose;
  size_t settled_views;  // that it had when it was last not loose
  Novelty novelty;
  Discovery discovery;
  Chance chance;
  atomic_bool chance_is_held;
  RwLock settling;
  Store *store;  // the checkpoint that arrays are read from, or NULL

  Choice choices[SEAMS];
  Capabilities gives;
  Part parts[MOST_PARTS];
  Key keys[MOST_KEYS];
  size_t part_count, key_count;
} Net;

#define EACH_PART(net, part) \
  for (const Part *part = (net)->parts; part < (net)->parts + (net)->part_count; part++)
#define EACH_KEY(net, key) \
  for (const Key *key = (net)->keys; key < (net)->keys + (net)->key_count; key++)
#define EACH_SAVED(stage, entry) \
  for (const Saved *entry = (stage)->saved; entry && entry->name; entry++)
#define EACH_TARGET(net, part, target) \
  EACH_PART (net, part)                \
    for (const Target *target = part->stage->targets; target && target->name; target++)
#define EACH_PROBE(net, part, probe) \
  EACH_PART (net, part)              \
    for (const Probe *const *probe = part->stage->probes; probe && *probe; probe++)

static inline void *part_member(const Part *part, size_t offset) {
  return (char *)part->own + offset;
}

static inline bool net_gives(const Net *net, Capabilities needs) { return !(needs & ~net->gives); }
// Whether a key, a lesion or a probe of this part, with these needs, has any effect.
static inline bool part_acts(const Net *net, const Part *part, Capabilities needs) {
  return part->in_use && net_gives(net, needs);
}

// A variant's struct starts with its Stage.
static inline const void *net_variant(const Net *net, Seam seam) {
  return net->choices[seam].part->stage;
}
static inline void *net_own(const Net *net, Seam seam) { return net->choices[seam].part->own; }
static inline Vision net_vision(const Net *net) {
  return (Vision){net_variant(net, SEAM_DETECTOR), net_own(net, SEAM_DETECTOR)};
}

static inline size_t net_object_count(const Net *net) { return net->names.count; }
static inline const char *net_object_name(const Net *net, size_t object) {
  return array_text(&net->names, object);
}
// Fails with the nearest name.
bool net_find_object(const Net *net, const char *name, uint32_t *object, Job *job);
// Interns every object's name, in order, into an empty set. Fails only for lack of memory.
bool net_intern_names(const Net *net, Names *names);
// Does that for `numbers`, unless it has them already.
bool net_number_names(Net *net);

static inline bool net_has_trait(const Net *net, Trait trait) {
  return array_peek(&net->traits, trait);
}
static inline bool net_can_use_angles(const Net *net) {
  return net->dendrites.uses_angles || net->shifter.params.frame == FRAME_ORIENT;
}

static inline size_t exposures_per_view(const Net *net) { return 1 + (size_t)net->warping.copies; }

static inline Shape net_shape(const Net *net, size_t objects) {
  return (Shape){(uint64_t)net->dendrites.pool_count, (uint64_t)net->dendrites.params.units,
                 objects};
}

// Reads all that is still in the checkpoint, and fails if any of it is damaged.
bool net_read_all(const Net *net, Job *job);

// These two read and replace `chance`. Any thread may call them.
Chance net_chance(const Net *net);
void net_keep_chance(const Net *net, const Chance *chance);

// The numbers of objects, exposures, units and synapses. NULL if memory runs out.
json_t *net_totals(const Net *net);
// Derives what follows from the keys alone, after they change.
void net_configure(Net *net);
