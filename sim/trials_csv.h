// The text of trials.csv, which has a row for each trial of all a run's tests.
#pragma once

#include "sim/design.h"

// Chooses the columns, for the tests that are to come.
void trials_choose_columns(Run *run);
// Adds the first line.
void trials_header(const Run *run, Text *csv);
// `outcome` has the columns of sim/measures.h.
void trials_add_row(const Design *design, const Stimulus *stimulus, const Finding *answers,
                    size_t answer_count, const double *outcome, Text *csv);
