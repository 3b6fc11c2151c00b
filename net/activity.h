// One thread's passing state, and the one walk that exposure, recall, search and inspection share.
#pragma once

#include "dendrite/branches.h"
#include "learn/objects.h"
#include "net/proposals.h"
#include "net/record.h"
#include "shifter/relay.h"

// An object that the network names, and what MATCH made of it.
typedef struct {
  uint32_t object;
  double score;
  Firing witness;
  Configuration configuration;
  Match match;
  bool detected, set_aside;
} Finding;

// What the last scene of a sequence leaves behind.
typedef struct {
  uint32_t object;
  Viewpoint viewpoint;
  int tries;  // left for it at MATCH; 0 if nothing is primed
} Priming;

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
  Percept percept;
  Camera camera;  // zeros if it is not known
  // The features as they came, with only the traits that the network has learned, and as attention
  // takes them.
  FeatureMap given, known, scene;
  Features warped, plain, standard;  // copies, where those differ

  Drawing drawing;
  Chains chains;
  Attention attention;
  ShiftedMap shifted;
  Branches *branches;
  Objects objects;
  Matcher matcher;
  Elastic *elastic;  // NULL unless MATCH is of that kind
  Proposals proposals;

  LIST(Finding) findings, misses;
  Priming priming;
  int fixations, match_calls;
  bool failed;  // memory ran out
};

// `grown` holds the units whose branches may have children. NULL if memory runs out.
Activity *activity_new(const Net *net, const Index *grown, FiringMode mode, Listener *listen,
                       void *listener);
void activity_free(Activity *activity);

// One showing of a view in training: as it is, which is copy 0, or warped.
typedef struct {
  size_t view, copy;
} Exposure;

static inline size_t exposures_per_view(const Net *net) { return 1 + (size_t)net->warping.copies; }

void activity_begin(Activity *activity, FeatureMap scene, Trial trial);
void activity_begin_exposure(Activity *activity, FeatureMap view, Exposure exposure);
// Takes the next fixation through the shifter and the dendrites. False if there is none left.
bool activity_fixate(Activity *activity);
// Fails if the user asked to stop, if memory ran out, or if a damaged part of the checkpoint was
// read.
bool activity_check(const Activity *activity, Job *job);
