// A sweep's results as one tidy table: a row for each cell, test and condition.
#pragma once

#include <jansson.h>

#include "base/job.h"

bool sweep_csv_save(json_t *tests, const char *path, Job *job);
