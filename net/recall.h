// Recall: what the network makes of a scene, in a full pass or in a search.
#pragma once

#include "net/activity.h"

typedef struct {
  size_t top;       // findings wanted
  size_t verified;  // in a full pass, how many of those go to MATCH
  bool search;
  const float *priors;  // see Objects
  const Watch *watch;   // may be NULL
  bool learned_only;    // the watch needs no unit that has not been learned
} Query;

// NULL if memory runs out.
Activity *recall_activity(const Net *net, const Query *query);

// Leaves the findings in the activity, the best first. A search is primed by the one before.
void net_recall(Activity *activity, FeatureMap scene, const Query *query, Trial trial);

// The same for one of some scenes, which may be an image.
bool net_recall_scene(Activity *activity, const Scenes *scenes, size_t scene, const Query *query,
                      Job *job);

// The steps that a search shares with a full pass.

enum { MOST_RIVALS = 8 };

// Silences the object units, and tunes them to the features that attention has left.
void recall_reset(Activity *activity, size_t top);
// False if there is no fixation left.
bool recall_fixate(Activity *activity);
// Drives the object units with one of the fixation's pools, the loudest first. False after the
// last.
bool recall_read(Activity *activity);
Finding recall_finding(Activity *activity, const Hypothesis *hypothesis);
// Calls MATCH on a finding.
void recall_verify(Activity *activity, Finding *finding, Links links, double false_alarms);

void recall_full_pass(Activity *activity, const Query *query);
void net_search(Activity *activity, const Query *query);
