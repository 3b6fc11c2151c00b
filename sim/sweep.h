// Runs a plan once for each cell of its sweep.
#pragma once

#include <jansson.h>

#include "sim/folder.h"

bool sweep_count(const Plan *plan, size_t *cells, Job *job);
// Finds a bad cell before any runs. `only` is one cell, or -1 for all.
bool sweep_check(const Plan *plan, int64_t only, Job *job);
// Runs cells that have been checked and claimed, and returns the results.
json_t *sweep_run(const Plan *plan, const char *folder, bool force, int64_t only,
                  FolderClaim *claim, Job *job);
