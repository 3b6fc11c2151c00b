// Recall: what the network makes of a scene, in a full pass or in a search.
#pragma once

#include "net/activity.h"

// Gives notices about what the network's search, or its full pass, cannot do. Fails only for lack
// of memory.
bool recall_mention_limits(const Net *net, bool search, Job *job);

static inline bool recall_is_timed(const Net *net, bool search) {
  return search && net_gives(net, REACTION_TIMES);
}

// For queries like this one, which may differ in their counts. NULL if memory runs out.
Activity *recall_activity(const Net *net, const Query *query, Job *job);
// Leaves the findings in the activity, the best first. It fails if the scene's image cannot be
// seen, and the caller then checks the activity.
bool net_recall(Activity *activity, Scene scene, const Query *query, Trial trial, Job *job);
// Whether scenes must be recalled in order, by one activity.
bool recall_is_sequence(const Net *net, bool search);

// The trial of the scene with this number in a batch.
static inline Trial trial_of(const Net *net, uint64_t scene) {
  return (Trial){(uint64_t)net->seed, scene};
}

// What the last scene cost, roughly in nanoseconds, but the same on every machine.
double recall_work(const Activity *activity);
