// Failure, progress and threads: what every long call needs.
#pragma once

#include <dendex.h>
#include <string.h>

#include "base/compiler.h"

typedef DendexJob Job;

PRINTF_LIKE(2) void job_set_error(Job *job, const char *format, ...);
// Puts a place, such as a file and line, in front of the error that the job holds.
PRINTF_LIKE(2) void job_locate_error(Job *job, const char *format, ...);

// These are false, so that `return fail(...)` reads well.
#define fail(...) (job_set_error(__VA_ARGS__), false)
#define fail_at(...) (job_locate_error(__VA_ARGS__), false)
#define OUT_OF_MEMORY "out of memory"
#define fail_memory(job) fail(job, OUT_OF_MEMORY)
// The same, for functions that return pointers.
#define fail_null(...) (job_set_error(__VA_ARGS__), NULL)
#define no_memory(job) fail_null(job, OUT_OF_MEMORY)

static inline bool job_lacked_memory(const Job *job) {
  return strcmp(job->error, OUT_OF_MEMORY) == 0;
}

PRINTF_LIKE(2) void job_notice(Job *job, const char *format, ...);

// Fails if the user asks to stop.
bool job_progress(Job *job, const char *task, size_t done, size_t total);

int job_threads(const Job *job);

typedef bool Work(void *context, size_t item, int thread, Job *job);

// Does items 0 to count - 1 on the job's threads. If several fail, the error is that of the lowest
// item, whatever the number of threads. A NULL task reports no progress.
bool job_spread(Job *job, const char *task, size_t count, Work *work, void *context);
