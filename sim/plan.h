// A plan: a config read into typed values, checked, and ready to run.
#pragma once

#include "sim/steps.h"

// Borrows strings from its config.
typedef struct {
  const Config *config;
  Net *net;  // not yet built
  WorldParams world;
  LIST(Step) steps;  // in the order written, a repeat before its own
  Assignments sweep;
  Assignments made;        // the network's parameters that were given, to blame in errors
  bool acting[MOST_KEYS];  // by the network's key: whether it acts in any step
  LIST(char *) strings;
} Plan;

// `extra` assignments come after the config's own. Free the plan even if this fails.
bool plan_read(Plan *plan, const Config *config, const Assignment *extra, size_t count, Job *job);
// Tries the lesions and the probes now, so that a slip does not wait for the end of a long
// training.
bool plan_check_steps(Plan *plan, Job *job);
// Gives a notice for each key that is set but does not act, unless the plan loads another network.
void plan_mention_idle_keys(const Plan *plan, Job *job);
// Gives those keys their defaults, so that the config which leaves them out gives the same run.
void plan_reset_idle_keys(Plan *plan);
// Fixes the tile that the run has measured, after which the keys for measuring it no longer act.
void plan_take_tile(Plan *plan, double tile);
// Adds a config with the value of every key that acts.
void plan_format(const Plan *plan, Text *text);
void plan_free(Plan *plan);
