// Refuses a protocol whose world and stored views cannot fit in memory, before its first step.
#pragma once

#include "sim/run.h"

// The run's files must have been read. It errs low; each `expose` step forecasts its own matrix.
bool memory_estimate_check(const Run *run, Job *job);
