// One thread's passing state, and the one walk that exposure, recall, search and inspection share.
#pragma once

#include "learn/objects.h"
#include "net/record.h"
#include "shifter/route.h"

typedef struct {
  size_t top;       // findings wanted
  size_t verified;  // in a full pass, how many of those go to MATCH
  bool search;
  const float *priors;  // see Objects
  const Watch *watch;   // may be NULL
  bool learned_only;    // the watch needs no unit that has not been learned
  bool unprimed;        // the scene does not follow the one before, even in a sequence
  bool measured;        // it is an experiment or a recording, so a search takes no shortcut
  Cue cue;
  // For a timed search: how many ms the scene is shown, unless 0, and what then takes its place.
  double duration;
  FeatureMap mask;
} Query;

// An object that the network names, and what MATCH made of it.
typedef struct {
  uint32_t object;
  double score;
  Firing witness;
  Match match;
  double log_false_alarms;  // the verdict's, which may be more than the matcher's own
  bool detected, set_aside;
} Finding;

// One showing of a view in training: as it is, which is copy 0, or warped.
typedef struct {
  size_t view, copy;
} Exposure;

typedef struct Activity Activity;
// Where a pool's firings go: to the object units, to a tally, or to an inspector.
typedef void Listener(Activity *activity, Volley volley);

struct Activity {
  const Net *net;
  int thread;
  Heartbeat beat;
  Listener *listen;
  void *listener;      // its own state
  Recorder *recorder;  // may be NULL
  Trial trial;
  Exposure exposure;     // the latest
  void *scratch[SEAMS];  // of the chosen variants

  Look look;
  Features warped, standard, abridged, displaced;
  FeatureMap unabridged;  // the view that `abridged` is of
  Percept percept;
  Attention attention;
  ShiftedMap shifted;
  DendriteState *dendrites;
  int fixations, match_calls;
  bool failed;  // memory ran out

  // For recall.
  // Two objects that share a part are *relatives*. Most of the part's units speak for both. But an
  // object with more features than the capacity has not learned its fullest lenses, and a unit
  // there may speak only for a relative that is absent. This says whether the library has such an
  // object.
  bool may_mistake_relatives;
  const Query *query;
  Objects objects;
  MatchState *matcher;
  LIST(Hypothesis) agenda;  // for MATCH
  size_t judged;            // of those
  size_t firings;           // in this scene
  LIST(Finding) findings;
  double time;         // of the response, in ms; NaN unless the search is timed
  float *cued_priors;  // zeros, but for the cued object during a recall
  Features wanted;     // that object's features
};

// NULL if memory runs out.
Activity *activity_new(const Net *net, FiringMode mode, Listener *listen, void *listener, Job *job);
// Gives it the scratch struct of the variant at a seam, which is NULL if memory runs out.
void *activity_equip(Activity *activity, Seam seam);
// The same for the matcher, whose state it also sets up. Fails only for lack of memory.
bool activity_equip_matcher(Activity *activity);
void activity_free(Activity *activity);

static inline Traces *activity_traces(const Activity *activity) {
  return activity->recorder ? &activity->recorder->traces : NULL;
}

// Has the front end complete the percept, which has its given features.
void activity_perceive(Activity *activity);
// The same, and then plans the fixations.
void activity_attend(Activity *activity);
// Does so as a new trial.
void activity_begin(Activity *activity, Trial trial);
void activity_begin_exposure(Activity *activity, FeatureMap view, Exposure exposure);
// Starts MATCH on the scene that has begun.
void activity_begin_matching(Activity *activity);
// Takes the next fixation through the shifter alone. False if there is none left.
bool activity_route(Activity *activity);
// Takes the next fixation through the shifter and the dendrites. False if there is none left.
bool activity_fixate(Activity *activity);

// Takes every fixation of one exposure, or of a view and all its warped copies.
void activity_expose(Activity *activity, FeatureMap view, Exposure exposure);
void activity_expose_copies(Activity *activity, FeatureMap view, size_t number);

// Fails if the activity is NULL, if the user asked to stop, if memory ran out, or if a damaged part
// of the checkpoint was read.
bool activity_check(const Activity *activity, Job *job);
