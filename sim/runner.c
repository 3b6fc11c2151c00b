#include "sim/runner.h"

#include <string.h>

#include "io/input.h"
#include "net/build.h"
#include "net/calibrate.h"
#include "net/checkpoint.h"
#include "net/combine.h"
#include "net/growth.h"
#include "net/settings.h"
#include "net/tile.h"
#include "net/unnamed.h"
#include "sim/folder.h"
#include "sim/memory_estimate.h"
#include "sim/trials_csv.h"

// A resumed run takes the steps again. Snapshots spare it the long ones.
static const double SECONDS_BETWEEN_SNAPSHOTS = 30;

typedef struct {
  Run run;
  uint64_t snapshot_serial;  // the network is already as it was after this step
  double saved_at;
} Runner;

static bool run_set(Run *run, const Step *step, Job *job) {
  Words words;
  for (size_t i = 0; i < step->entries.count; i++)
    if (!node_words(step->entries.at[i].value, &words, job) ||
        !settings_change(run->net, step->entries.at[i].key, words, job))
      return false;
  return true;
}

// An unnamed unit may have come and gone, but any other name is probably misspelt.
static void mention_unknown_objects(const Run *run, Job *job) {
  for (size_t i = 0; i < names_count(&run->watch.objects); i++) {
    const char *name = names_at(&run->watch.objects, i);
    Job finding = {0};
    if (!unnamed_number(name) && !net_find_object(run->net, name, &(uint32_t){0}, &finding))
      job_notice(job, "nothing was recorded of '%s': %s", name, finding.error);
  }
}

static bool run_record(Run *run, const Step *step, Job *job) {
  run->watch.probe_count = run->watch.population.count = 0;
  return watch_follow(&run->watch, step->objects, job) &&
         watch_choose(&run->watch, run->net, step->probes, step->units, (size_t)step->population,
                      job);
}

static bool load_network(Run *run, const char *path, Job *job) {
  Net *loaded = net_load(path, job);
  if (!loaded) return false;
  net_free(run->net);
  run->net = loaded;
  return true;
}

// A loaded network takes the keys that the config gives. One that shapes learning must agree with
// the checkpoint's, unless it was given for an earlier exposure or test.
static bool run_load(Run *run, const Step *step, Job *job) {
  if (!step->file) return fail(job, "load needs a file");
  if (!load_network(run, step->file, job)) return false;
  run->world_seed = (uint64_t)run->net->seed;
  const Assignments *made = &run->plan->made;
  for (const Assignment *given = made->at; given < made->at + made->count; given++) {
    const Key *key = settings_find(run->net, given->key, job);
    Words words;
    if (!key || !node_words(given->value, &words, job)) return false;
    if (key->param->structural && run->exposures_begun + run->tests_begun > 0) continue;
    if (!settings_change(run->net, given->key, words, job)) return node_blame(given->value, job);
  }
  return true;
}

// A finished step's report, if the journal of an earlier attempt has it.
static json_t *earlier_report(Run *run, Job *job) {
  Text text = {0};
  json_t *report = NULL;
  for (Cursor cursor = run->replay;
       !report && run->journal.resumed && journal_next(&run->journal, &cursor);)
    if (cursor.header.kind == ENTRY_REPORT && cursor.header.step == run->serial &&
        journal_read(&run->journal, &cursor, &text, job)) {
      report = json_loadb(text.bytes.at, text.bytes.count, 0, NULL);
      run->replay = cursor;
    }
  text_free(&text);
  return report;
}

static bool run_reported(Run *run, const Step *step, Job *job) {
  bool test = step->kind == STEP_TEST;
  // Later steps go by what a test learns of chance, so even one that a resumed run skips learns it.
  if (test && !net_calibrate(run->net, !run->net->loose, job)) return false;
  json_t *report = earlier_report(run, job);
  if (!report) {
    if (!(report = (test ? run_test : run_gate)(run, step, job))) return false;
    char *text = json_release(json_incref(report), job);
    bool kept = text &&
                journal_add(&run->journal, run->serial, ENTRY_REPORT, text, strlen(text), job) &&
                journal_commit(&run->journal, job);
    free(text);
    run->journal.resumed = false;
    if (!kept) {
      json_decref(report);
      return false;
    }
  }
  if (!test) run->net->memory.params.gate = json_integer_value(json_object_get(report, "gate"));
  return json_array_append_new(json_object_get(run->results, test ? "tests" : "gates"), report) ==
             0 ||
         fail_memory(job);
}

static bool change_network(Run *run, const Step *step, Job *job) {
  switch (step->kind) {
    case STEP_EXPOSE: return run_expose(run, step, job);
    case STEP_LESION: return step_lesion(step, run->net, job);
    case STEP_FORGET: return net_forget(run->net, step->share, run->serial, job);
    case STEP_SET: return run_set(run, step, job);
    case STEP_RECORD: return run_record(run, step, job);
    default: return run_load(run, step, job);
  }
}

// A snapshot cannot restore a recorded population or a loaded network's world, so none is taken
// while the run has either. Nor is one of a network that is discovering, or loose, since a loaded
// one would not go on in just the same way.
static bool snapshot_if_due(Runner *runner, Job *job) {
  Run *run = &runner->run;
  if (job_clock() - runner->saved_at < SECONDS_BETWEEN_SNAPSHOTS || run->net->novelty.learner ||
      run->watch.population.count || run->world_seed != (uint64_t)run->plan->net->seed)
    return true;
  Path path = snapshot_path(run->folder, run->serial);
  if (!net_save(run->net, path.text, job) ||
      !journal_add(&run->journal, run->serial, ENTRY_SNAPSHOT, "", 0, job) ||
      !journal_commit(&run->journal, job) || !journal_sync(&run->journal, job))
    return false;
  folder_drop_snapshots(run->folder, path.text);
  runner->snapshot_serial = run->serial;
  runner->saved_at = job_clock();
  return true;
}

// An automatic tile is measured on the first stimuli, even if a resumed run skips their step.
static bool measure_tile(Run *run, const Step *step, Job *job) {
  if (!isnan(run->net->dendrites.params.tile) ||
      (step->kind != STEP_EXPOSE && step->kind != STEP_TEST))
    return true;
  if (!step->file && !run_needs_world(run, job)) return false;
  const Scenes *shown = step->file ? run_file(run, step) : &run->world.objects;
  // Exposure measures images itself, and need not look at them twice. Discovery measures a file in
  // its own way.
  bool own_way = shown->pictures.count || (step->file && run->net->memory.params.discover);
  return (step->kind == STEP_EXPOSE && own_way) || net_look_and_measure_tile(run->net, shown, job);
}

static bool reads_all(const Run *run, const Step *step) {
  if (step->kind != STEP_TEST) return step->kind == STEP_RECORD || step->kind == STEP_LESION;
  for (size_t i = 0; !run->watch.population.count && i < run->watch.probe_count; i++)
    if (run->watch.probes[i] == &synapse_probe) return true;
  return false;
}

static bool run_step(Runner *runner, const Step *step, Job *job) {
  Run *run = &runner->run;
  bool in_snapshot = ++run->serial <= runner->snapshot_serial;
  run->tests_begun += step->kind == STEP_TEST;
  run->exposures_begun += step->kind == STEP_EXPOSE;
  if (!measure_tile(run, step, job) || (reads_all(run, step) && !net_settle(run->net, job)))
    return false;
  int64_t gate = run->net->memory.params.gate;
  bool ok = step->kind == STEP_TEST || step->kind == STEP_GATE ? run_reported(run, step, job)
            : in_snapshot && step->kind != STEP_RECORD         ? true
                                                               : change_network(run, step, job);
  if (in_snapshot) run->net->memory.params.gate = gate;
  if (!ok || step->kind != STEP_EXPOSE || run->net->loose) return ok;
  ok = in_snapshot || snapshot_if_due(runner, job);
  // Saving learns chance, and whether the run saves here depends on the clock. So the next step
  // that needs chance learns it afresh, either way.
  run->net->chance.views = 0;
  return ok;
}

static bool run_steps(Runner *runner, size_t first, size_t end, Job *job) {
  Run *run = &runner->run;
  for (size_t at = first; at < end; at += 1 + run->plan->steps.at[at].body) {
    const Step *step = &run->plan->steps.at[at];
    if (step->kind != STEP_REPEAT && !run_step(runner, step, job))
      return job->stopped ? false : node_blame(step->node, job);
    int64_t outer = run->round;
    for (run->round = 1; step->kind == STEP_REPEAT && run->round <= step->times; run->round++)
      if (!run_steps(runner, at + 1, at + 1 + step->body, job)) return false;
    run->round = outer;
  }
  return true;
}

// Every input is read first, so that a bad one is found before hours are spent.
static bool read_files(Run *run, Job *job) {
  const Plan *plan = run->plan;
  if (!(run->files = calloc(plan->steps.count + 1, sizeof *run->files))) return fail_memory(job);
  for (size_t at = 0; at < plan->steps.count; at++) {
    const Step *step = &plan->steps.at[at];
    if (step->kind == STEP_LOAD || !step->file) continue;
    const double *lens = step->camera.at;
    if (!input_read(&run->files[at], step->file, job) ||
        (step->camera.count &&
         !scenes_set_camera(&run->files[at], (Camera){lens[0], lens[1], lens[2], lens[3]}, job)))
      return node_blame(step->node, job);
    uint32_t column;
    for (size_t i = 0; step->kind == STEP_TEST && i < names_count(&run->files[at].columns); i++)
      if (!names_intern(&run->columns, names_at(&run->files[at].columns, i), &column))
        return fail_memory(job);
  }
  return true;
}

void stamp_inputs(const Plan *plan, Text *stamps) {
  for (size_t at = 0; at <= plan->steps.count; at++) {
    const char *path = at < plan->steps.count ? plan->steps.at[at].file : plan->world.file;
    if (path) input_stamp(path, stamps);
  }
}

static bool open_journal(Runner *runner, Job *job) {
  Run *run = &runner->run;
  Text identity = {0}, header = {0};
  // A run may resume only with the same config and the same inputs.
  plan_format(run->plan, &identity);
  stamp_inputs(run->plan, &identity);
  trials_choose_columns(run);
  trials_header(run, &header);
  const char *whole = text_string(&identity);
  bool ok = (!identity.failed || fail_memory(job)) &&
            journal_open(&run->journal, path_of("%s/journal", run->folder).text,
                         path_of("%s/trials.csv", run->folder).text, whole, job) &&
            (run->journal.resumed || (journal_add_trials(&run->journal, &header, job) &&
                                      journal_commit(&run->journal, job)));
  text_free(&identity);
  text_free(&header);
  for (Cursor cursor = {0}; ok && journal_next(&run->journal, &cursor);) {
    run->has_trials |= cursor.header.kind == ENTRY_TABLE;
    if (cursor.header.kind == ENTRY_SNAPSHOT) runner->snapshot_serial = cursor.header.step;
  }
  if (ok && run->journal.resumed) job_notice(job, "resuming the run in %s", run->folder);
  Path snapshot = snapshot_path(run->folder, runner->snapshot_serial);
  if (ok) folder_drop_snapshots(run->folder, snapshot.text);
  return ok && config_save(run->plan, run->folder, job) &&
         (!runner->snapshot_serial || load_network(run, snapshot.text, job));
}

// results.json comes last, and marks the run as finished.
static bool finish(Run *run, bool keep_network, Job *job) {
  mention_unknown_objects(run, job);
  plan_take_tile(run->plan, run->net->dendrites.params.tile);
  if (!journal_sync(&run->journal, job) ||
      !recording_write(&run->journal, path_of("%s/recording.h5", run->folder).text, job) ||
      (keep_network && !net_save(run->net, path_of("%s/network.h5", run->folder).text, job)) ||
      !config_save(run->plan, run->folder, job) || !results_save(run->results, run->folder, job))
    return false;
  folder_drop_progress(run->folder);
  return true;
}

static void runner_free(Runner *runner) {
  Run *run = &runner->run;
  for (size_t at = 0; run->files && at < run->plan->steps.count; at++) scenes_free(&run->files[at]);
  free(run->files);
  free(run->watch.population.at);
  names_free(&run->watch.objects);
  names_free(&run->columns);
  world_free(&run->world);
  journal_close(&run->journal);
  net_free(run->net);
}

json_t *run_plan(Plan *plan, const char *folder, bool keep_network, Job *job) {
  plan_reset_idle_keys(plan);
  Runner runner = {{plan, folder, net_new_like(plan->net, job), .journal = {-1, -1},
                    .results = json_pack("{s[] s[]}", "tests", "gates")},
                   .saved_at = job_clock()};
  Run *run = &runner.run;
  run->world_seed = (uint64_t)plan->net->seed;
  bool began = run->net && (run->results || fail_memory(job)) && read_files(run, job) &&
               memory_estimate_check(run, job) && open_journal(&runner, job);
  bool ran = began && run_steps(&runner, 0, plan->steps.count, job),
       ok = ran && finish(run, keep_network, job);
  // What was recorded before an interruption can be read without resuming.
  if (began && !ok && job->stopped)
    recording_write(&run->journal, path_of("%s/recording.h5", folder).text, &(Job){0});
  // A run that failed before its first trial has nothing to keep, and must not block a mended one.
  if (began && !ran && !job->stopped && !runner.snapshot_serial && !run->has_trials)
    folder_clear(folder, plan, &(Job){0});
  runner_free(&runner);
  if (ok) return run->results;
  json_decref(run->results);
  return NULL;
}
