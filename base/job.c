#include "base/job.h"

#include <omp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

void job_set_error(Job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(job->error, sizeof job->error, format, arguments);
  va_end(arguments);
}

void job_locate_error(Job *job, const char *format, ...) {
  char place[sizeof job->error], reason[sizeof job->error];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place, sizeof place, format, arguments);
  va_end(arguments);
  memcpy(reason, job->error, sizeof reason);
  job_set_error(job, "%s: %s", place, reason);
}

void job_notice(Job *job, const char *format, ...) {
  if (!job->notice) return;
  char text[sizeof job->error];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  job->notice(job->user, text);
}

bool job_progress(Job *job, const char *task, size_t done, size_t total) {
  if (!task || !job->progress || job->progress(job->user, task, (int64_t)done, (int64_t)total))
    return true;
  job->stopped = true;
  return fail(job, "interrupted");
}

int job_threads(const Job *job) { return job->threads > 0 ? job->threads : omp_get_max_threads(); }

typedef struct {
  Job *job;
  const char *task;
  size_t count, stride;
  Work *work;
  void *context;
  atomic_size_t next, first_failure;
} Spread;

static void note_failure(Spread *spread, size_t item, const Job *own) {
#pragma omp critical(dendex_failure)
  if (item < spread->first_failure) {
    spread->first_failure = item;
    spread->job->stopped = own->stopped;
    memcpy(spread->job->error, own->error, sizeof own->error);
  }
}

static void take_items(Spread *spread, int thread) {
  const double seconds_between_reports = 0.05;
  Job own = {.threads = 1, .progress = spread->job->progress, .user = spread->job->user};
  double reported = omp_get_wtime();
  for (size_t first; (first = atomic_fetch_add(&spread->next, spread->stride)) < spread->count;)
    for (size_t item = first; item < MIN(first + spread->stride, spread->count); item++) {
      if (item > spread->first_failure) return;
      bool due = thread == 0 && spread->task && own.progress &&
                 omp_get_wtime() - reported > seconds_between_reports;
      if (due) reported = omp_get_wtime();
      if ((due && !job_progress(&own, spread->task, item, spread->count)) ||
          !spread->work(spread->context, item, thread, &own))
        note_failure(spread, item, &own);
    }
}

bool job_spread(Job *job, const char *task, size_t count, Work *work, void *context) {
  size_t threads = CLAMP(count, 1, (size_t)job_threads(job));
  size_t stride = CLAMP(count / (256 * threads), 1, 64);
  Spread spread = {job, task, count, stride, work, context, 0, SIZE_MAX};
#pragma omp parallel num_threads(threads)
  take_items(&spread, omp_get_thread_num());
  return spread.first_failure == SIZE_MAX;
}
