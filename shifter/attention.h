// Attention: which fixations a scene offers, in what order, and which features each one routes.
//
// A pair routes its lens, the features within its length of both ends, since only those can be in
// a configuration whose longest pair it is. A single feature routes its nearest neighbours.
//
// Bottom-up, strong features come first, and then pairs whose lens is near the focus. Emptier and
// fuller lenses follow, until the scene's effort is spent. So the work is linear in the number of
// features, and more clutter narrows the lenses gradually.
#pragma once

#include "base/max_map.h"
#include "shifter/priority.h"
#include "signal/contours.h"
#include "signal/patch.h"

typedef struct {
  Fixation fixation;
  uint8_t delay;   // 0 is the most salient
  uint8_t routed;  // how many features
  bool steered;
} PlannedFixation;

typedef struct {
  const Shifter *shifter;
  const Percept *percept;
  Retina retina;
  int fewest, most;  // features that a fixation routes
  int fullest;       // a pair with more in its lens is no fixation
  bool learning;
  LIST(PlannedFixation) queue, unsorted;
  size_t next;
  PlannedFixation latest, pending;  // the second comes next if it is `steered`
  MaxMap steered;
  // These two are by place in the scene, and are empty until they are used.
  LIST(float) priorities;
  LIST(bool) inhibited;
  float least_priority;  // that is worth a fixation
  double longest_pair;   // that what is sought could have, in the scene's units
  bool skips_longer;     // rather than taking them last
  float log_strongest;
  double effort_left;
  double efforts[MOST_ROUTED + 1];  // by features routed: the smallest configurations among them
  RoutedContours routed;            // at the latest fixation
  Features places;                  // scratch space for lesions
  bool failed;                      // memory ran out
  Patch patch;
} Attention;

// Fixations that would route fewer than `fewest` features are passed over. These two fail only for
// lack of memory.
bool attention_begin(Attention *attention, const Shifter *shifter, const Percept *percept,
                     int fewest, bool learning);
// Ignores these features from now on, and starts on the rest afresh.
bool attention_set_aside(Attention *attention, const DendexPair *pairs, size_t count);

// Starts on the same fixations again.
void attention_rewind(Attention *attention);
// Moves the latest of the fixations that came bottom-up to the front, for after a rewind.
void attention_promote(Attention *attention);

// Orders the fixations by the priority map as well, from now on. Fails only for lack of memory.
bool attention_guide(Attention *attention, const Guidance *guidance);
// Inhibition of return: these features are still seen, but are not fixated again. Fails only for
// lack of memory.
bool attention_inhibit(Attention *attention, Configuration rejected);

// NULL when no fixation is left, or the effort is spent.
const PlannedFixation *attention_next(Attention *attention);

// Top-down: the next fixation will be on the furthest apart of these features, since that one
// routes the most of them. Fails only for lack of memory.
bool attention_steer(Attention *attention, const DendexPair *pairs, size_t count);

// Top-down: of the fixations that are left, keeps only so many on these features. Their lenses are
// within the capacity if possible, so that whatever object is there will have learned them.
void attention_dwell(Attention *attention, const DendexPair *pairs, size_t count, int fixations);

static inline bool attention_is_steered(const Attention *attention) {
  return attention->pending.steered;
}

// What has been looked at top-down is not looked at again.
static inline bool was_steered_to(const Attention *attention, Fixation fixation) {
  return attention->steered.seen.count &&
         max_map_value(&attention->steered, fixation_code(fixation));
}

// Lists the features that a fixation routes, anchors first, and returns their number.
int attention_gather(Attention *attention, Fixation fixation, uint16_t source[MOST_ROUTED + 1]);

// The features behind a firing.
Configuration attention_configuration(Attention *attention, const Firing *firing);

// Records the latest fixation.
void attention_probe(const Attention *attention, const ShiftedMap *shifted, Trace *trace);

void attention_free(Attention *attention);
