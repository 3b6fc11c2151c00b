// A protocol's step, given alone through the public interface.
#pragma once

#include "sim/plan.h"

typedef struct {
  Config *config;
  Plan plan;
} LoneStep;

// Reads the step as a protocol would, or fails with NULL. Close it even then.
const Step *lone_step_open(LoneStep *lone, const char *yaml, Job *job);
void lone_step_close(LoneStep *lone);
