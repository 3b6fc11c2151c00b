// What the tests share: a job, scratch files, and short ways to make and question a network.
#pragma once

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "net/build.h"
#include "net/combine.h"
#include "sim/folder.h"

// Criterion's own timeouts do not reach a parameterised test.
void start_alarm(void);

#define SUITE(name) TestSuite(name, .init = start_alarm, .fini = scratch_remove)

// Each test has a process of its own, and so a fresh job, on one thread.
extern Job test_job;
#define JOB (&test_job)

#define must(call) cr_assert(call, "%s failed: %s", #call, test_job.error)
#define must_refuse(call, reason)                                                          \
  do {                                                                                     \
    cr_assert(!(call), "%s was not refused", #call);                                       \
    cr_assert(strstr(test_job.error, reason), "no '%s' in: %s", (reason), test_job.error); \
  } while (0)

// False for NaN, unlike Criterion's own comparisons.
static inline bool is_near(double value, double wanted, double tolerance) {
  return fabs(value - wanted) <= tolerance;
}

#define must_be_near(value, wanted, tolerance)                                                  \
  cr_assert(is_near(value, wanted, tolerance), "%s is %.9g, not %.9g", #value, (double)(value), \
            (double)(wanted))

// A path in a folder that is removed when the test ends.
Path scratch(const char *name);
void scratch_remove(void);

Text bytes_of(const char *path);
void write_bytes(const char *path, const void *bytes, size_t count);

// An untrained network, from YAML.
PRINTF_LIKE(1) Net *net_from(const char *format, ...);
Net *net_trained(const char *yaml, const Scenes *scenes);
PRINTF_LIKE(2) void net_set(Net *net, const char *format, ...);
// The network as a checkpoint gives it back.
Net *net_reloaded(const Net *net);

// Whether two networks have the same units, counts and synapses.
bool weights_are_equal(const Net *a, const Net *b);
bool checkpoints_are_equal(const Net *a, const Net *b);

DendexAnswers *answers_of(const Net *net, const Scenes *scenes, int top, bool search);
char *answers_csv(const Net *net, const Scenes *scenes, DendexQuery query);
// Whether every cell agrees, in a full pass and in a search.
bool answers_are_equal(const Net *a, const Net *b, const Scenes *scenes);

// Runs a config in a scratch folder, and gives its results.
json_t *run_in(const char *folder, const char *yaml);
// A measure of one of a run's tests. NaN if it has none.
double measure_of(const json_t *results, size_t test, const char *name);
