// Formats that people keep tables in, but that dendex does not read.
#pragma once

#include "base/job.h"

// If the bytes are in such a format, replaces the job's error with its name and what to do.
void foreign_explain(const char *bytes, size_t size, const char *path, Job *job);
