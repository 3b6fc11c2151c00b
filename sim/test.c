// A test step: runs a design's trials in batches, journals each batch, and reports the measures.
#include <string.h>

#include "base/json.h"
#include "net/misfit.h"
#include "net/unnamed.h"
#include "net/workers.h"
#include "sim/naming.h"
#include "sim/trial.h"

// A batch is short enough that Ctrl-C is prompt, and small enough that memory stays bounded.
static const double BATCH_SECONDS = 0.1;
enum { BATCH_BYTES = 1 << 21, LARGEST_BATCH = 1024 };

typedef struct {
  Run *run;
  Design design;
  Workers workers;
  TrialOutput *outputs;
  Text joined;
  size_t done, detected;
  size_t first;  // the trial that the present batch starts with
  Measures all, *by_condition;
  Confusions confusions;
  size_t unnamed, singles;  // object units; and trials that show one object
  Keys answers;             // to those, if any unit is unnamed
  LIST(uint64_t) codes;     // by trial, if distinct ones are counted
  LIST(uint64_t) times;     // likewise their bits, if the search is timed
} Test;

static bool take_outcomes(Test *test, const Text *rows, Job *job) {
  for (size_t at = 0; at < rows->bytes.count;
       at += OUTCOME_COLUMNS * sizeof(double), test->done++) {
    double outcome[OUTCOME_COLUMNS];
    memcpy(outcome, rows->bytes.at + at, sizeof outcome);
    test->detected += outcome[OUTCOME_DETECTED] != 0;
    measures_add(&test->all, outcome);
    measures_add(&test->by_condition[(size_t)outcome[OUTCOME_CONDITION] % test->design.conditions],
                 outcome);
    if (test->design.step->distinct && !list_push(&test->codes, (uint64_t)outcome[OUTCOME_CODE]))
      return fail_memory(job);
    uint64_t time;
    memcpy(&time, &outcome[OUTCOME_TIME], sizeof time);
    if (!isnan(outcome[OUTCOME_TIME]) && !list_push(&test->times, time)) return fail_memory(job);
    uint64_t answer = (uint64_t)fmax(outcome[OUTCOME_OBJECT], 0) << 32 |
                      (uint64_t)fmax(outcome[OUTCOME_ANSWER], 0);
    bool answered = outcome[OUTCOME_SHOWN] == 1 && outcome[OUTCOME_ANSWER] >= 0;
    test->singles += outcome[OUTCOME_SHOWN] == 1;
    if (answered && test->unnamed && !list_push(&test->answers, answer)) return fail_memory(job);
    if (answered && !outcome[OUTCOME_CORRECT] && !list_push(&test->confusions, answer))
      return fail_memory(job);
  }
  return true;
}

static bool take_earlier_outcomes(Test *test, Job *job) {
  const Run *run = test->run;
  for (Cursor cursor = run->replay; run->journal.resumed && journal_next(&run->journal, &cursor);)
    if (cursor.header.step == run->serial && cursor.header.kind == ENTRY_TABLE + TABLE_OUTCOMES &&
        !(journal_read(&run->journal, &cursor, &test->joined, job) &&
          take_outcomes(test, &test->joined, job)))
      return false;
  return true;
}

static bool start_recording(Test *test, Job *job) {
  Run *run = test->run;
  json_t *described = trial_layout(&test->design);
  if (!described) return fail_memory(job);
  char *layout = json_release(described, job);
  bool ok =
      layout && journal_add(&run->journal, run->serial, ENTRY_LAYOUT, layout, strlen(layout), job);
  free(layout);
  for (size_t i = 0; ok && i < run->watch.probe_count; i++) {
    if (run->watch.probes[i] != &synapse_probe) continue;
    Trace trace = {.prefix = {-1, -1}};
    watch_probe_synapses(&run->watch, run->net, &trace);
    ok = (!trace.failed || fail_memory(job)) &&
         journal_add(&run->journal, run->serial, ENTRY_TABLE + TABLE_PROBES + i, trace.values.at,
                     trace.values.count * sizeof(double), job);
    free(trace.values.at);
  }
  return ok;
}

static bool run_one(void *context, size_t item, Activity *activity, Job *job) {
  Test *test = context;
  TrialOutput *output = &test->outputs[item % LARGEST_BATCH];
  return output->finished = trial_run(&test->design, test->first + item, activity, output, job);
}

// `table` is MOST_TABLES for trials.csv.
static Text *join_outputs(Test *test, size_t count, size_t table) {
  test->joined.bytes.count = 0;
  for (size_t i = 0; i < count; i++) {
    const Text *part =
        table < MOST_TABLES ? &test->outputs[i].tables[table] : &test->outputs[i].csv;
    text_add_bytes(&test->joined, part->bytes.at, part->bytes.count);
    test->joined.failed |= part->failed;
  }
  return &test->joined;
}

static bool keep_batch(Test *test, size_t count, Job *job) {
  Journal *journal = &test->run->journal;
  test->run->has_trials = true;
  for (size_t table = 0; table < MOST_TABLES; table++) {
    const Text *rows = join_outputs(test, count, table);
    if (rows->failed) return fail_memory(job);
    if (rows->bytes.count && !journal_add(journal, test->run->serial, ENTRY_TABLE + table,
                                          rows->bytes.at, rows->bytes.count, job))
      return false;
    if (table == TABLE_OUTCOMES && !take_outcomes(test, rows, job)) return false;
  }
  return journal_add_trials(journal, join_outputs(test, count, MOST_TABLES), job) &&
         journal_commit(journal, job);
}

static bool run_trials(Test *test, size_t first, size_t count, Job *job) {
  test->first = first;
  return workers_run(&test->workers,
                     (Progress){test->design.step->name, first, test->design.trials}, count,
                     run_one, test, job);
}

// After a stop, the trials before the first unfinished one are still kept.
static bool run_batch(Test *test, size_t count, Job *job) {
  for (size_t i = 0; i < count; i++) test->outputs[i].finished = false;
  bool ok = run_trials(test, test->done, count, job);
  size_t finished = 0;
  while (finished < count && test->outputs[finished].finished) finished++;
  return (ok || job->stopped) && (!finished || keep_batch(test, finished, job)) && ok;
}

// Each scene of a sequence primes the next, so a resumed test first shows the earlier scenes again.
static bool catch_up(Test *test, Job *job) {
  const Scenes *file = test->design.file;
  test->workers.in_order = file && recall_is_sequence(test->run->net, test->design.step->search);
  size_t shown = test->workers.in_order ? test->done % scenes_count(file) : 0;
  return !shown || run_trials(test, test->done - shown, shown, job);
}

static bool run_batches(Test *test, Job *job) {
  const Journal *journal = &test->run->journal;
  size_t fewest = MIN((size_t)job_threads(job), (size_t)LARGEST_BATCH),
         batch = watch_is_on(&test->run->watch) ? fewest : MAX(fewest, 64),
         trials = test->design.trials;
  while (test->done < trials) {
    size_t count = MIN(batch, trials - test->done), before = journal->size;
    double started = job_clock();
    if (!run_batch(test, count, job)) return false;
    // Recorded outputs are freed, or each would keep the memory of its largest trial so far.
    for (size_t i = 0; watch_is_on(&test->run->watch) && i < count; i++) {
      trial_output_free(&test->outputs[i]);
      test->outputs[i] = (TrialOutput){0};
    }
    double room = fmin(BATCH_SECONDS / (job_clock() - started),
                       (double)BATCH_BYTES / (double)(journal->size - before));
    batch = (size_t)CLAMP((double)count * fmin(room, 2), (double)fewest, LARGEST_BATCH);
  }
  return true;
}

static bool report_naming(Test *test, json_t *whole) {
  size_t right;
  // A network that has yet to discover anything gives a learning curve its first point.
  const Net *net = test->run->net;
  bool waiting = net->memory.params.discover && !net_object_count(net);
  return (!test->unnamed && !waiting) ||
         (best_naming(&test->answers, &right) &&
          !json_object_update_new(
              whole, json_pack("{so sI}", "matched_accuracy",
                               json_measure((double)right / (double)test->singles), "unnamed",
                               (json_int_t)test->unnamed)));
}

static json_t *report(Test *test, Job *job) {
  const Net *net = test->run->net;
  json_t *conditions = json_array(), *whole = json_pack("{ss sI}", "name", test->design.step->name,
                                                        "round", (json_int_t)test->run->round);
  bool ok = measures_report(&test->all, whole) && report_naming(test, whole);
  size_t codes_each = test->codes.count / test->design.conditions,
         times_each = test->times.count / test->design.conditions;
  for (size_t i = 0; ok && test->design.conditions > 1 && i < test->design.conditions; i++) {
    json_t *condition = json_pack("{so sI}", "levels", design_condition(&test->design, i), "gate",
                                  (json_int_t)net->memory.params.gate);
    ok = json_array_append_new(conditions, condition) == 0 &&
         measures_report(&test->by_condition[i], condition) &&
         (!codes_each || codes_report(test->codes.at + i * codes_each, codes_each, condition)) &&
         (!times_each || times_report(test->times.at + i * times_each, times_each, condition));
  }
  ok = ok && (!codes_each || codes_report(test->codes.at, test->codes.count, whole)) &&
       (!times_each || times_report(test->times.at, test->times.count, whole));
  json_t *rest =
      json_pack("{sI so so}", "gate", (json_int_t)net->memory.params.gate, "conditions", conditions,
                "confusions", confusions_report(&test->confusions, &test->design.labels));
  whole = json_join(whole, json_join(net_totals(net), rest));
  if (whole && ok) return whole;
  json_decref(whole);
  return no_memory(job);
}

json_t *run_test(Run *run, const Step *step, Job *job) {
  Test test = {run, .workers = {run->net, &test.design.query},
               .unnamed = net_unnamed_count(run->net),
               .outputs = calloc(LARGEST_BATCH, sizeof(TrialOutput))};
  bool ok =
      design_open(&test.design, run, step, job) &&
      ((test.outputs && (test.by_condition = calloc(test.design.conditions, sizeof(Measures)))) ||
       fail_memory(job)) &&
      take_earlier_outcomes(&test, job) &&
      (test.done || !watch_is_on(&run->watch) || start_recording(&test, job)) &&
      catch_up(&test, job) && run_batches(&test, job) &&
      (!step->file || step->cue ||
       net_mention_misfit(run->net, test.design.file, test.detected / (size_t)step->trials, job));
  if (ok) measures_mention_false_alarms(&test.all, step->name, job);
  json_t *result = ok ? report(&test, job) : NULL;
  for (size_t i = 0; test.outputs && i < LARGEST_BATCH; i++) trial_output_free(&test.outputs[i]);
  free(test.outputs);
  free(test.by_condition);
  free(test.confusions.at);
  free(test.answers.at);
  free(test.codes.at);
  free(test.times.at);
  text_free(&test.joined);
  workers_free(&test.workers);
  design_free(&test.design);
  return result;
}
