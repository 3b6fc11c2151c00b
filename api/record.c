// Recording to memory, for the public interface.
#include "api/step.h"
#include "net/calibrate.h"
#include "net/checks.h"
#include "net/growth.h"
#include "net/query.h"
#include "net/watch.h"
#include "net/workers.h"

typedef struct {
  const Net *net;
  const Scenes *scenes;
  Watch watch;
  Query query;
  Trace *traces;  // by scene and then by probe, to be joined in order
  DendexRecording *recording;
} RecordTask;

static bool record_scene(void *context, size_t scene, Activity *activity, Job *job) {
  const RecordTask *task = context;
  const Watch *watch = &task->watch;
  Recorder *recorder = activity->recorder;
  recorder_restart(recorder, scene);
  if (!net_recall(activity, scenes_at(task->scenes, scene), &task->query,
                  trial_of(task->net, scene), job) ||
      !activity_check(activity, job))
    return false;
  task->recording->times[scene] = activity->time;
  size_t filled = scene * watch->population.count;
  list_copy(task->recording->responses, &filled, recorder->responses.at, recorder->responses.count,
            sizeof(double));
  for (size_t i = 0; i < watch->probe_count; i++)
    if (!list_append(&task->traces[scene * watch->probe_count + i].values,
                     recorder->traces.at[i].values.at, recorder->traces.at[i].values.count))
      return fail_memory(job);
  return true;
}

static bool join_traces(const RecordTask *task, size_t probe, Job *job) {
  const Watch *watch = &task->watch;
  Trace whole = {.prefix = {-1, -1}};
  if (watch->probes[probe] == &synapse_probe) watch_probe_synapses(watch, task->net, &whole);
  for (size_t scene = 0; scene < scenes_count(task->scenes); scene++) {
    const Trace *part = &task->traces[scene * watch->probe_count + probe];
    whole.failed |= !list_append(&whole.values, part->values.at, part->values.count);
  }
  task->recording->traces[task->recording->trace_count++] =
      (DendexTrace){watch->probes[probe]->name, watch->probes[probe]->columns, whole.values.at,
                    whole.values.count};
  return (!whole.failed || fail_memory(job)) && store_check(task->net->store, job);
}

static bool choose_watch(Watch *watch, const Net *net, const char *yaml, Job *job) {
  LoneStep lone;
  const Step *step = lone_step_open(&lone, yaml, job);
  bool ok = step && (step->kind == STEP_RECORD || fail(job, "give a `record` step")) &&
            watch_choose(watch, net, step->probes, step->units, (size_t)step->population, job) &&
            watch_follow(watch, step->objects, job);
  for (size_t i = 0; ok && i < step->objects.count; i++)
    ok = net_find_object(net, step->objects.at[i], &(uint32_t){0}, job);
  lone_step_close(&lone);
  return ok && (watch_is_on(watch) ||
                fail(job, "there is nothing to record; give probes, units or a population"));
}

static bool record_all(RecordTask *task, Job *job) {
  const Watch *watch = &task->watch;
  size_t scenes = scenes_count(task->scenes), traces = scenes * watch->probe_count;
  DendexRecording *recording = task->recording;
  recording->traces = calloc(watch->probe_count + 1, sizeof(DendexTrace));
  recording->responses = calloc(scenes * watch->population.count + 1, sizeof(double));
  recording->times = calloc(scenes + 1, sizeof(double));
  task->traces = calloc(traces + 1, sizeof(Trace));
  Workers workers = {task->net, &task->query,
                     .in_order = recall_is_sequence(task->net, task->query.search)};
  bool ok = ((recording->traces && recording->responses && recording->times && task->traces) ||
             fail_memory(job)) &&
            workers_run_once(workers, "recording", scenes, record_scene, task, job);
  for (size_t probe = 0; ok && probe < watch->probe_count; probe++)
    ok = join_traces(task, probe, job);
  for (size_t i = 0; task->traces && i < traces; i++) free(task->traces[i].values.at);
  free(task->traces);
  return ok;
}

DendexRecording *dendex_record(const DendexNet *net, const DendexScenes *scenes, DendexQuery query,
                               const char *step, DendexJob *job) {
  Query asked;
  if (!query_read(&asked, net, query, job) || !net_settle(net, job)) return NULL;
  DendexRecording *recording = calloc(1, sizeof *recording);
  if (!recording) return no_memory(job);
  RecordTask task = {net, scenes, .recording = recording};
  task.query = asked;
  task.query.watch = &task.watch;
  task.query.measured = true;
  net_mention_silence(net, job);
  bool ok = net_check_questions(net, scenes, job) && choose_watch(&task.watch, net, step, job) &&
            net_calibrate(net, false, job) && record_all(&task, job);
  names_free(&task.watch.objects);
  recording->units = task.watch.population.at;
  recording->unit_count = task.watch.population.count;
  if (ok) return recording;
  dendex_recording_free(recording);
  return NULL;
}

void dendex_recording_free(DendexRecording *recording) {
  if (!recording) return;
  for (size_t i = 0; i < recording->trace_count; i++) free(recording->traces[i].values);
  free(recording->traces);
  free(recording->units);
  free(recording->responses);
  free(recording->times);
  free(recording);
}
