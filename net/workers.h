// Spreads scenes over a job's threads, each of which has an activity of its own.
#pragma once

#include "net/recall.h"

// Set `net`, and either `query` for recall or `listen` for learning. The rest starts as zeros.
typedef struct {
  const Net *net;
  const Query *query;
  Listener *listen;
  bool in_order;          // the items are done on one thread
  Activity **activities;  // by thread, each made when it is first needed
  int count;
} Workers;

typedef bool ActivityWork(void *context, size_t item, Activity *activity, Job *job);

// As job_spread_part. It checks the activity after each item.
bool workers_run(Workers *workers, Progress progress, size_t count, ActivityWork *work,
                 void *context, Job *job);
// The same for a whole task, after which it frees the activities.
bool workers_run_once(Workers workers, const char *task, size_t count, ActivityWork *work,
                      void *context, Job *job);
void workers_free(Workers *workers);
