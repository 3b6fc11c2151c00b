#include "base/job.h"

#include <omp.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <utf8proc.h>

// A name may have been cut to fit in the middle of a character, or may never have been UTF-8.
static void replace_broken_characters(char *text) {
  int32_t code;
  for (ssize_t size; *text; text += MAX(size, 1))
    if ((size = utf8proc_iterate((const uint8_t *)text, (ssize_t)strnlen(text, 4), &code)) < 0)
      *text = '?';
}

void job_set_error(Job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(job->error, sizeof job->error, format, arguments);
  va_end(arguments);
  replace_broken_characters(job->error);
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
  replace_broken_characters(text);
  job->notice(job->user, text);
}

bool job_stop(Job *job) {
  job->stopped = true;
  return fail(job, "interrupted");
}

bool job_progress(Job *job, const char *task, size_t done, size_t total) {
  return !job->progress || job->progress(job->user, task, (int64_t)done, (int64_t)total) ||
         job_stop(job);
}

int job_threads(const Job *job) { return job->threads > 0 ? job->threads : omp_get_max_threads(); }

static const double SECONDS_BETWEEN_REPORTS = 0.05;

typedef struct {
  Job *job;
  Progress progress;
  size_t count, stride;
  Work *work;
  void *context;
  atomic_size_t next, first_failure;
  atomic_bool stopped;
  double reported_at;
  sem_t finished;  // counts the other threads that have run out of items
} Team;

typedef struct {
  Team *team;
  int thread;
  size_t item;
} Worker;

// Only the calling thread may call the user's function. It passes the answer on to the others.
static bool report(void *user, const char *task, int64_t done, int64_t total) {
  (void)task;
  (void)done;
  (void)total;
  const Worker *worker = user;
  Team *team = worker->team;
  if (worker->thread == 0 && !team->stopped &&
      omp_get_wtime() - team->reported_at > SECONDS_BETWEEN_REPORTS) {
    Progress at = team->progress;
    team->reported_at = omp_get_wtime();
    team->stopped = !team->job->progress(team->job->user, at.task,
                                         (int64_t)(at.done + worker->item), (int64_t)at.total);
  }
  return !team->stopped;
}

static void note_failure(Team *team, size_t item, const Job *own) {
#pragma omp critical(dendex_failure)
  if (item < team->first_failure) {
    team->first_failure = item;
    memcpy(team->job->error, own->error, sizeof own->error);
  }
}

static void take_items(Worker *worker) {
  Team *team = worker->team;
  Job own = {.threads = 1, .progress = team->job->progress ? report : NULL, .user = worker};
  for (size_t first; (first = atomic_fetch_add(&team->next, team->stride)) < team->count;)
    for (size_t item = first; item < MIN(first + team->stride, team->count); item++) {
      if (item > team->first_failure) return;
      worker->item = item;
      if (!job_progress(&own, NULL, 0, 0) || !team->work(team->context, item, worker->thread, &own))
        note_failure(team, item, &own);
    }
}

// The calling thread keeps listening while another is still on a long item. Most waits are too
// short to be worth sleeping through.
static void wait_for_others(Worker *worker, int others) {
  const double spinning = 2e-4;
  for (double began = omp_get_wtime(); others > 0; report(worker, NULL, 0, 0)) {
    struct timespec until = {0};
    if (omp_get_wtime() - began < spinning) {
      others -= sem_trywait(&worker->team->finished) == 0;
      continue;
    }
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + (long)(SECONDS_BETWEEN_REPORTS * 1e9);
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    others -= sem_clockwait(&worker->team->finished, CLOCK_MONOTONIC, &until) == 0;
  }
}

bool job_spread_part(Job *job, Progress progress, size_t count, Work *work, void *context) {
  // A task in many quick parts is heard between them. A single item reports only if it is slow.
  if (progress.total > 1 && !job_progress(job, progress.task, progress.done, progress.total))
    return false;
  size_t threads = CLAMP(count, 1, (size_t)job_threads(job));
  size_t stride = CLAMP(count / (256 * threads), 1, 64);
  Team team = {job, progress, count, stride, work, context, 0, SIZE_MAX, false, omp_get_wtime()};
  sem_init(&team.finished, 0, 0);
#pragma omp parallel num_threads(threads)
  {
    Worker worker = {&team, omp_get_thread_num()};
    take_items(&worker);
    if (worker.thread)
      sem_post(&team.finished);
    else if (job->progress)
      wait_for_others(&worker, omp_get_num_threads() - 1);
  }
  sem_destroy(&team.finished);
  return team.stopped ? job_stop(job) : team.first_failure == SIZE_MAX;
}
