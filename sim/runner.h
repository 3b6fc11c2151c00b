// Takes a protocol's steps in order, and resumes one that was cut short.
#pragma once

#include <jansson.h>

#include "sim/plan.h"

// Runs a plan in a folder that is ready for it, and writes the outputs. Returns the results.
json_t *run_plan(Plan *plan, const char *folder, bool keep_network, Job *job);
// Adds text that changes when any file that the plan reads does.
void stamp_inputs(const Plan *plan, Text *stamps);
