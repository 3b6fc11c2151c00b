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
  Assignments made;  // the network's parameters that were given, to blame in errors
  LIST(char *) strings;
} Plan;

// `extra` assignments come after the config's own. Free the plan even if this fails.
bool plan_read(Plan *plan, const Config *config, const Assignment *extra, size_t count, Job *job);
// Adds a config with every value spelt out.
void plan_format(const Plan *plan, Text *text);
void plan_free(Plan *plan);
