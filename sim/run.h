// A protocol being run: the network, the world, and what the steps have left behind.
#pragma once

#include <jansson.h>

#include "net/watch.h"
#include "sim/journal.h"
#include "sim/plan.h"

typedef struct {
  Plan *plan;
  const char *folder;
  Net *net;
  World world;          // made when it is first needed
  uint64_t world_seed;  // the run's, or that of a network loaded before the world is made
  Scenes *files;        // by step
  Names columns;        // the other columns of all the tests' files
  bool has_factor[FACTORS], has_time;  // which columns trials.csv has
  Watch watch;
  Journal journal;
  Cursor replay;  // how far a resumed run has read its journal
  json_t *results;
  uint64_t serial;  // of the present step, with repeats unrolled
  uint64_t tests_begun, exposures_begun;
  bool has_trials;  // the journal holds some
  int64_t round;    // of the innermost repeat, from 1; 0 outside one
} Run;

typedef LIST(uint32_t) Choices;

bool run_needs_world(Run *run, Job *job);
// The places in `names` that a list of names and ranges picks; all of them for an empty list.
bool choose_objects(const Names *names, Words words, Choices *choices, Job *job);
// Checks a step's display against the world, and finds its objects and the end of its morph.
bool run_prepare_display(Run *run, const Step *step, Choices *choices, uint32_t *toward, Job *job);
// Gives each factor one of its levels at random.
void draw_levels(const DisplayParams *params, Display *display, Random *random);

static inline const Scenes *run_file(const Run *run, const Step *step) {
  return step->file ? &run->files[step - run->plan->steps.at] : NULL;
}

bool run_expose(Run *run, const Step *step, Job *job);
// These two return the step's report.
json_t *run_test(Run *run, const Step *step, Job *job);
json_t *run_gate(Run *run, const Step *step, Job *job);

// Writes recording.h5 from the journal, if anything was recorded.
bool recording_write(const Journal *journal, const char *path, Job *job);
