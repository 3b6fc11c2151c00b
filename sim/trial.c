#include "sim/trial.h"

#include <string.h>

#include "sim/trials_csv.h"

// A cued object has no rival, so it is an answer only if it is detected.
static size_t answer_count(const Activity *activity) {
  size_t count = activity->findings.count;
  bool cued = activity->query->cue.kind == CUE_OBJECT;
  return cued && count && !activity->findings.at[0].detected ? 0 : count;
}

static size_t rank_of(const Activity *activity, uint32_t object) {
  for (size_t i = 0; i < answer_count(activity); i++)
    if (activity->findings.at[i].object == object) return i + 1;
  return 0;
}

static void score(const Activity *activity, const Stimulus *stimulus, double *outcome) {
  const Finding *findings = activity->findings.at;
  size_t shown = stimulus->truth.count, count = answer_count(activity);
  bool detected = count && findings[0].detected, correct = shown || !detected, in_top = shown;
  unsigned found = 0;
  for (size_t place = 0; place < shown; place++) {
    size_t rank = rank_of(activity, stimulus->truth.at[place]);
    bool chosen = rank && rank <= shown;
    correct &= chosen;
    in_top &= rank > 0;
    if (chosen && findings[rank - 1].detected && place < MOST_TOGETHER) found |= 1U << place;
  }
  outcome[OUTCOME_CONDITION] = (double)stimulus->condition;
  outcome[OUTCOME_SHOWN] = (double)shown;
  outcome[OUTCOME_OBJECT] = shown ? stimulus->truth.at[0] : -1.0;
  outcome[OUTCOME_ANSWER] = count ? findings[0].object : -1.0;
  outcome[OUTCOME_CORRECT] = correct;
  outcome[OUTCOME_RANK] = shown ? (double)rank_of(activity, stimulus->truth.at[0]) : 0;
  outcome[OUTCOME_IN_TOP] = in_top;
  outcome[OUTCOME_FOUND] = found;
  outcome[OUTCOME_SCORE] = activity->findings.count ? findings[0].score : 0;
  outcome[OUTCOME_DETECTED] = detected;
  outcome[OUTCOME_FIXATIONS] = activity->fixations;
  outcome[OUTCOME_MATCH_CALLS] = activity->match_calls;
  outcome[OUTCOME_TIME] = activity->time;
  outcome[OUTCOME_CUED] = stimulus->cue.kind == CUE_OBJECT;
  outcome[OUTCOME_SPARSENESS] =
      recorder_sparseness(activity->recorder, &activity->net->memory.matrix);
  outcome[OUTCOME_CODE] = (double)recorder_code(activity->recorder);
  memcpy(outcome + OUTCOME_FACTORS, stimulus->factors, sizeof stimulus->factors);
}

static void add_doubles(Text *table, const double *values, size_t count) {
  text_add_bytes(table, (const char *)values, count * sizeof *values);
}

static void add_features(Text *table, double trial, FeatureMap map) {
  for (int i = 0; i < map.count; i++) {
    const Feature *feature = &map.at[i];
    double row[] = {trial,          feature->x,        feature->y,
                    feature->angle, feature->strength, feature->type};
    add_doubles(table, row, LENGTH(row));
  }
}

static void add_recording(const Activity *activity, double trial, TrialOutput *output) {
  const Recorder *recorder = activity->recorder;
  const Stimulus *stimulus = &output->stimulus;
  add_features(&output->tables[TABLE_FEATURES], trial, activity->percept.given);
  add_features(&output->tables[TABLE_MASK], trial, activity->query->mask);
  for (size_t i = 0; i < stimulus->truth.count; i++)
    add_doubles(&output->tables[TABLE_TRUTH], (double[]){trial, stimulus->truth.at[i]}, 2);
  add_doubles(&output->tables[TABLE_RESPONSES], recorder->responses.at, recorder->responses.count);
  for (size_t i = 0; i < recorder->watch->probe_count; i++)
    add_doubles(&output->tables[TABLE_PROBES + i], recorder->traces.at[i].values.at,
                recorder->traces.at[i].values.count);
}

bool trial_run(const Design *design, size_t trial, Activity *activity, TrialOutput *output,
               Job *job) {
  const Run *run = design->run;
  output->csv.bytes.count = 0;
  for (size_t i = 0; i < MOST_TABLES; i++) output->tables[i].bytes.count = 0;
  if (!design_stimulus(design, trial, &output->stimulus)) return fail_memory(job);
  Query query = design->query;
  query.measured = true;
  query.verified = MAX(output->stimulus.truth.count, 1);
  query.top = MAX(query.top, query.verified);
  // The first test of a file has the noise that `recognize` would give its scenes.
  Trial named = design->file
                    ? trial_of(run->net, (run->tests_begun - 1) << 40 | trial)
                    : (Trial){(uint64_t)run->plan->net->seed, run->tests_begun << 40 | trial};
  const Features *earlier = &output->stimulus.earlier;
  query.unprimed = !design->file || trial % scenes_count(design->file) == 0;
  if (earlier->count) {
    net_recall(activity, (Scene){{earlier->at, (int)earlier->count}}, &query, named, job);
    query.unprimed = false;
  }
  const Stimulus *stimulus = &output->stimulus;
  query.cue = stimulus->cue;
  query.duration = fmax(stimulus->factors[FACTOR_DURATION], 0);
  query.mask = (FeatureMap){stimulus->mask.at, (int)stimulus->mask.count};
  recorder_restart(activity->recorder, trial);
  if (!net_recall(activity, stimulus->scene, &query, named, job) || !activity_check(activity, job))
    return false;

  double outcome[OUTCOME_COLUMNS] = {(double)trial};
  score(activity, stimulus, outcome);
  add_doubles(&output->tables[TABLE_OUTCOMES], outcome, OUTCOME_COLUMNS);
  trials_add_row(design, stimulus, activity->findings.at, answer_count(activity), outcome,
                 &output->csv);
  if (watch_is_on(&run->watch)) add_recording(activity, (double)trial, output);
  return true;
}

void trial_output_free(TrialOutput *output) {
  free(output->stimulus.truth.at);
  free(output->stimulus.drawn.at);
  free(output->stimulus.earlier.at);
  free(output->stimulus.mask.at);
  text_free(&output->csv);
  for (size_t i = 0; i < MOST_TABLES; i++) text_free(&output->tables[i]);
}

static int add_table(json_t *tables, const char *name, const char *const *leading,
                     const char *const *columns) {
  json_t *names = json_array();
  int status = 0;
  for (; leading && *leading; leading++)
    status |= json_array_append_new(names, json_string(*leading));
  for (; columns && *columns; columns++)
    status |= json_array_append_new(names, json_string(*columns));
  return json_array_append_new(tables, json_pack("{ss so}", "name", name, "columns", names)) |
         status;
}

json_t *trial_layout(const Design *design) {
  const Watch *watch = &design->run->watch;
  json_t *tables = json_array(), *objects = json_array(), *population = json_array();
  int status = add_table(tables, "trials", NULL, outcome_columns);
  const char *const *features = CHOICES("#trial", "x", "y", "angle", "strength", "#type");
  bool masked = display_gives(&design->step->display, FACTOR_MASK);
  status |= add_table(tables, "features", NULL, features);
  status |= add_table(tables, "mask", NULL, masked ? features : NULL);
  status |= add_table(tables, "truth", NULL, CHOICES("#trial", "#object"));
  status |= add_table(tables, "population", NULL, NULL);
  for (size_t i = 0; i < watch->probe_count; i++)
    status |= add_table(tables, watch->probes[i]->name, CHOICES("#trial", "#fixation"),
                        watch->probes[i]->columns);
  for (size_t i = 0; i < names_count(&design->labels); i++)
    status |= json_array_append_new(objects, json_string(names_at(&design->labels, i)));
  for (size_t i = 0; i < watch->population.count; i++)
    status |= json_array_append_new(population, json_integer((json_int_t)watch->population.at[i]));
  json_t *layout = json_pack("{ss so so so}", "name", design->step->name, "tables", tables,
                             "objects", objects, "population", population);
  if (status == 0) return layout;
  json_decref(layout);
  return NULL;
}
