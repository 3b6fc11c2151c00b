// Runs a config into a folder: once, or for each cell of its sweep.
#pragma once

#include <jansson.h>

#include "sim/config.h"

// Returns the results. `cell` is one cell of a sweep, or -1 for all.
json_t *experiment_run(const Config *config, const char *folder, bool force, int64_t cell,
                       Job *job);
// 0 for a config without a sweep, and -1 on failure.
int64_t experiment_cells(const Config *config, Job *job);
