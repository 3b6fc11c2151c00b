#include "net/workers.h"

typedef struct {
  Workers *workers;
  ActivityWork *work;
  void *context;
} Task;

static bool run_item(void *context, size_t item, int thread, Job *job) {
  const Task *task = context;
  const Workers *workers = task->workers;
  Activity **activity = &workers->activities[thread];
  if (!*activity)
    *activity = workers->query
                    ? recall_activity(workers->net, workers->query, job)
                    : activity_new(workers->net, FIRE_LEARNING, workers->listen, NULL, job);
  if (!*activity) return fail_memory(job);
  (*activity)->thread = thread;
  (*activity)->beat.job = job;
  return task->work(task->context, item, *activity, job) && activity_check(*activity, job);
}

bool workers_run(Workers *workers, Progress progress, size_t count, ActivityWork *work,
                 void *context, Job *job) {
  if (!workers->activities) {
    workers->count = job_threads(job);
    workers->activities = calloc((size_t)workers->count, sizeof(Activity *));
  }
  if (!workers->activities) return fail_memory(job);
  int threads = job->threads;
  if (workers->in_order) job->threads = 1;
  bool ok = job_spread_part(job, progress, count, run_item, &(Task){workers, work, context});
  job->threads = threads;
  return ok;
}

bool workers_run_once(Workers workers, const char *task, size_t count, ActivityWork *work,
                      void *context, Job *job) {
  bool ok = workers_run(&workers, (Progress){task, 0, count}, count, work, context, job);
  workers_free(&workers);
  return ok;
}

void workers_free(Workers *workers) {
  for (int i = 0; workers->activities && i < workers->count; i++)
    activity_free(workers->activities[i]);
  free(workers->activities);
  workers->activities = NULL;
}
