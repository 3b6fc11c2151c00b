// Runs a plan once for each cell of its sweep.
#pragma once

#include <jansson.h>

#include "sim/plan.h"

bool sweep_count(const Plan *plan, size_t *cells, Job *job);
// Returns the results. `only` is one cell, or -1 for all.
json_t *sweep_run(const Plan *plan, const char *folder, bool force, int64_t only, Job *job);
