#include "sim/trials_csv.h"

#include <string.h>

#include "net/build.h"
#include "net/checkpoint.h"
#include "net/settings.h"

static const char *const CSV_COLUMNS[] = {"test",     "round",     "trial",      "scene", "object",
                                          "answer",   "correct",   "rank",       "found", "score",
                                          "detected", "fixations", "match_calls"};

static bool is_own_column(const Run *run, const char *name) {
  for (size_t i = 0; i < LENGTH(CSV_COLUMNS); i++)
    if (strcmp(CSV_COLUMNS[i], name) == 0) return true;
  return run->has_time && strcmp(name, "time") == 0;
}

static int factor_named(const Run *run, const char *name) {
  for (Factor factor = 0; factor < FACTORS; factor++)
    if (run->has_factor[factor] && strcmp(display_params[factor].name, name) == 0)
      return (int)factor;
  return -1;
}

// A checkpoint that cannot be opened is reported by the step that loads it.
static bool is_saved_with_time(const char *path) {
  Net *net = path ? net_load_up_to(path, 0, &(Job){0}) : NULL;
  bool timed = net && net->rate > 0;
  net_free(net);
  return timed;
}

static bool may_turn_time_on(const Run *run, const Step *step) {
  for (size_t i = 0; step->kind == STEP_SET && i < step->entries.count; i++) {
    const Key *key = settings_find(run->net, step->entries.at[i].key, &(Job){0});
    if (key && (char *)key->values + key->param->offset == (char *)&run->net->rate) return true;
  }
  return step->kind == STEP_LOAD && is_saved_with_time(step->file);
}

void trials_choose_columns(Run *run) {
  const Step *first = run->plan->steps.at, *end = first + run->plan->steps.count;
  bool searches = false;
  for (Factor factor = 0; factor < FACTORS; factor++)
    run->has_factor[factor] = factor < (Factor)FIRST_TEST_FACTOR;
  for (const Step *step = first; step < end; step++) {
    searches |= step->search;
    for (Factor factor = 0; factor < FACTORS; factor++)
      run->has_factor[factor] |= display_gives(&step->display, factor);
    run->has_factor[FACTOR_PRESENT] |= step->cue == CUE_OBJECT || run->has_factor[FACTOR_SET_SIZE];
  }
  run->has_time = searches && run->net->rate > 0;
  for (const Step *step = first; searches && step < end; step++)
    run->has_time = run->has_time || may_turn_time_on(run, step);
}

// A file's column that bears a factor's name fills that factor's column.
void trials_header(const Run *run, Text *csv) {
  for (size_t i = 0; i < LENGTH(CSV_COLUMNS); i++)
    text_format(csv, "%s%s", i ? "," : "", CSV_COLUMNS[i]);
  if (run->has_time) text_add(csv, ",time");
  for (Factor factor = 0; factor < FACTORS; factor++)
    if (run->has_factor[factor]) text_format(csv, ",%s", display_params[factor].name);
  for (size_t i = 0; i < names_count(&run->columns); i++) {
    const char *name = names_at(&run->columns, i);
    if (factor_named(run, name) >= 0) continue;
    text_add(csv, is_own_column(run, name) ? ",file_" : ",");
    text_add_cell(csv, name);
  }
  text_add_char(csv, '\n');
}

static void add_number_cell(Text *csv, double value, int digits) {
  text_add_char(csv, ',');
  text_add_number(csv, value, digits);
}

// Several objects share a cell, with bars between them. That cell is itself CSV, so a name with a
// bar in it is quoted.
static void add_names_cells(const Design *design, const Stimulus *stimulus, const Finding *answers,
                            size_t answer_count, Text *csv) {
  size_t counts[] = {stimulus->truth.count, MIN(answer_count, MAX(stimulus->truth.count, 1))};
  for (int column = 0; column < 2; column++) {
    Text names = {0};
    for (size_t i = 0; i < counts[column]; i++) {
      if (i) text_add_char(&names, '|');
      uint32_t object = column ? answers[i].object : stimulus->truth.at[i];
      text_add_quoted(&names, names_at(&design->labels, object),
                      stimulus->truth.count > 1 ? "|\"\r\n" : "");
    }
    text_add_char(csv, ',');
    text_add_cell(csv, text_string(&names));
    csv->failed |= names.failed;
    text_free(&names);
  }
}

static void add_file_cell(const Design *design, size_t scene, const char *name, Text *csv) {
  int64_t column = design->file ? names_find(&design->file->columns, name) : -1;
  text_add_char(csv, ',');
  if (column >= 0) text_add_cell(csv, scenes_cell(design->file, scene, (size_t)column));
}

void trials_add_row(const Design *design, const Stimulus *stimulus, const Finding *answers,
                    size_t answer_count, const double *outcome, Text *csv) {
  size_t scene = design->file ? (size_t)outcome[OUTCOME_TRIAL] % scenes_count(design->file) : 0;
  text_add_cell(csv, design->step->name);
  add_number_cell(csv, (double)design->run->round, 15);
  add_number_cell(csv, outcome[OUTCOME_TRIAL], 15);
  text_add_char(csv, ',');
  if (design->file) text_add_cell(csv, names_at(&design->file->names, scene));
  add_names_cells(design, stimulus, answers, answer_count, csv);
  add_number_cell(csv, outcome[OUTCOME_CORRECT], 1);
  add_number_cell(csv, outcome[OUTCOME_RANK] ? outcome[OUTCOME_RANK] : NAN, 15);
  text_add_char(csv, ',');
  for (size_t place = 0; place < MIN(stimulus->truth.count, (size_t)MOST_TOGETHER); place++)
    text_add(csv, &((unsigned)outcome[OUTCOME_FOUND] >> place & 1 ? "|1" : "|0")[place == 0]);
  for (OutcomeColumn column = OUTCOME_SCORE; column <= OUTCOME_MATCH_CALLS; column++)
    add_number_cell(csv, outcome[column], 6);
  if (design->run->has_time) add_number_cell(csv, outcome[OUTCOME_TIME], 9);
  for (Factor factor = 0; factor < FACTORS; factor++) {
    if (!design->run->has_factor[factor]) continue;
    if (design->file && names_find(&design->file->columns, display_params[factor].name) >= 0)
      add_file_cell(design, scene, display_params[factor].name, csv);
    else
      add_number_cell(csv, stimulus->factors[factor], 9);
  }
  const Names *columns = &design->run->columns;
  for (size_t i = 0; i < names_count(columns); i++)
    if (factor_named(design->run, names_at(columns, i)) < 0)
      add_file_cell(design, scene, names_at(columns, i), csv);
  text_add_char(csv, '\n');
}
