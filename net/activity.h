// One thread's passing state, and the one walk that exposure, recall, search and inspection share.
#pragma once

#include "dendrite/branches.h"
#include "learn/objects.h"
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
  Listener *listen;
  void *listener;      // its own state
  Recorder *recorder;  // may be NULL
  Trial trial;
  Percept percept;
  FeatureMap given, scene;  // the features as they came, and as attention takes them
  Features plain;           // the scene without the traits that the network never learned

  Drawing drawing;
  Attention attention;
  ShiftedMap shifted;
  Branches *branches;
  Objects objects;
  Matcher matcher;

  LIST(Finding) findings, misses;
  Priming priming;
  int fixations, match_calls;
  bool failed;  // memory ran out
};

// `grown` holds the units whose branches may have children. NULL if memory runs out.
Activity *activity_new(const Net *net, const Index *grown, FiringMode mode, Listener *listen,
                       void *listener);
void activity_free(Activity *activity);

// Keeps an exposure's noise apart from a test trial's.
static inline Trial exposure_trial(const Net *net, size_t view) {
  return (Trial){(uint64_t)net->seed, (uint64_t)1 << 63 | view};
}

void activity_begin(Activity *activity, FeatureMap scene, Trial trial);
// Takes the next fixation through the shifter and the dendrites. False if there is none left.
bool activity_fixate(Activity *activity);
// Fails if memory ran out, or a damaged part of the checkpoint was read.
bool activity_check(const Activity *activity, Job *job);

// One activity for each of a job's threads, made when the thread first asks.
typedef struct {
  Activity **at;
  int count;
} Crew;

bool crew_open(Crew *crew, Job *job);
void crew_free(Crew *crew);
