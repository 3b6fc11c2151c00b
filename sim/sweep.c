// A sweep is a grid. Each of its keys is an axis, whose levels are values for that key, or else
// maps of several keys and values. Each cell is a run of its own, in cells/I, with the last axis
// varying fastest. Whoever finds every cell finished writes sweep.csv.
#include "sim/sweep.h"

#include <string.h>

#include "base/file.h"
#include "sim/runner.h"
#include "sim/sweep_csv.h"

bool sweep_count(const Plan *plan, size_t *cells, Job *job) {
  double product = 1;
  for (size_t axis = 0; axis < plan->sweep.count; axis++) {
    const Node *levels = plan->sweep.at[axis].value;
    if (levels->kind != NODE_LIST || !levels->items.count)
      return fail_on(levels, job, "%s in a sweep takes a list of values", plan->sweep.at[axis].key);
    product *= (double)levels->items.count;
  }
  *cells = product <= MOST_CELLS ? (size_t)product : 0;
  return *cells || fail(job, "the sweep is over the limit of %d cells", MOST_CELLS);
}

static const Node *level_of(const Plan *plan, size_t cell, size_t axis) {
  for (size_t later = axis + 1; later < plan->sweep.count; later++)
    cell /= plan->sweep.at[later].value->items.count;
  const Node *levels = plan->sweep.at[axis].value;
  return levels->items.at[cell % levels->items.count];
}

static bool is_label(const Node *key) { return strcmp(key->text, "label") == 0; }

// Free the cell's plan even if this fails.
static bool plan_cell(const Plan *whole, size_t cell, Plan *plan, Job *job) {
  static const Node nothing = {NODE_MAP};
  Assignments extra = {0};
  bool ok = list_push(&extra, (Assignment){"sweep", &nothing});
  for (size_t axis = 0; ok && axis < whole->sweep.count; axis++) {
    const Node *level = level_of(whole, cell, axis);
    if (level->kind != NODE_MAP)
      ok = list_push(&extra, (Assignment){whole->sweep.at[axis].key, level});
    for (size_t i = 0; ok && i < level->keys.count; i++)
      if (!is_label(level->keys.at[i]))
        ok = list_push(&extra, (Assignment){level->keys.at[i]->text, level->items.at[i]});
  }
  *plan = (Plan){0};
  ok = (ok || fail_memory(job)) && plan_read(plan, whole->config, extra.at, extra.count, job);
  free(extra.at);
  return ok;
}

static json_t *level_json(const Node *level) {
  for (size_t i = 0; i < level->keys.count; i++)
    if (is_label(level->keys.at[i])) return level_json(level->items.at[i]);
  double number;
  if (level->kind == NODE_SCALAR && yaml_number(level->text, &number) && fabs(number) < 0x1p53)
    return number == floor(number) ? json_integer((json_int_t)number) : json_real(number);
  Text text = {0};
  node_format(level, false, &text);
  const char *spelt = text_string(&text);
  json_t *string = text.failed ? NULL : json_string(spelt);
  text_free(&text);
  return string;
}

// Adds a cell's tests and gates to the sweep's, each marked with its cell and settings.
static bool collect(const Plan *whole, size_t cell, json_t *own, json_t *results) {
  json_t *settings = json_object(), *list, *entry;
  int status = 0;
  for (size_t axis = 0; axis < whole->sweep.count; axis++)
    status |= json_object_set_new(settings, whole->sweep.at[axis].key,
                                  level_json(level_of(whole, cell, axis)));
  const char *kind;
  size_t i;
  json_object_foreach (own, kind, list)
    json_array_foreach (list, i, entry) {
      status |= json_object_update_new(
          entry, json_pack("{sI sO}", "cell", (json_int_t)cell, "settings", settings));
      status |= json_array_append(json_object_get(results, kind), entry);
    }
  json_decref(settings);
  return status == 0;
}

// Whether the file can be read, and holds just this text.
static bool holds(const char *path, Text *text) {
  Text saved = {0};
  bool same = file_read(path, text->bytes.count, &saved, &(Job){0}) &&
              strcmp(text_string(text), text_string(&saved)) == 0;
  text_free(&saved);
  return same;
}

static Path stamps_path(const char *folder, size_t cell) {
  return path_of("%s/input-stamps", cell_folder(folder, cell).text);
}

// A finished cell has no journal, so the stamps of its inputs get a file of their own.
static bool save_stamps(const Plan *plan, const char *path, Job *job) {
  Text stamps = {0};
  stamp_inputs(plan, &stamps);
  bool ok = (!stamps.failed || fail_memory(job)) &&
            (!stamps.bytes.count || file_replace(path, stamps.bytes.at, stamps.bytes.count, job));
  text_free(&stamps);
  return ok;
}

// Fails if a file that a finished cell read has changed since.
static bool check_stamps(const Plan *whole, const char *folder, size_t cell, Job *job) {
  Path path = stamps_path(folder, cell);
  if (!file_exists(path.text)) return true;
  Plan plan;
  Text stamps = {0};
  bool ok = plan_cell(whole, cell, &plan, job);
  if (ok) stamp_inputs(&plan, &stamps);
  ok = ok && (holds(path.text, &stamps) ||
              fail(job, "%s was run on inputs that have changed since; use --force to replace it",
                   cell_folder(folder, cell).text));
  text_free(&stamps);
  plan_free(&plan);
  return ok;
}

static bool run_cell(const Plan *whole, const char *folder, size_t cell, bool force, Job *job) {
  Path path = cell_folder(folder, cell);
  if (!force && file_exists(path_of("%s/results.json", path.text).text)) {
    folder_drop_progress(path.text);
    return check_stamps(whole, folder, cell, job);
  }
  Plan plan;
  bool ok = plan_cell(whole, cell, &plan, job) && folder_make(path.text, job) &&
            (!force || folder_clear(path.text, &plan, job)) &&
            save_stamps(&plan, stamps_path(folder, cell).text, job);
  json_t *results = ok ? run_plan(&plan, path.text, false, job) : NULL;
  json_decref(results);
  plan_free(&plan);
  return results || (job->stopped ? false : fail_at(job, "cell %zu", cell));
}

static bool is_same_sweep(const Plan *plan, const char *folder) {
  Text own = {0};
  plan_format(plan, &own);
  bool same = holds(path_of("%s/config.yaml", folder).text, &own);
  text_free(&own);
  return same;
}

static bool cells_match(const char *folder, size_t cell, size_t other, const char *name) {
  return files_match(path_of("%s/%s", cell_folder(folder, cell).text, name).text,
                     path_of("%s/%s", cell_folder(folder, other).text, name).text);
}

// `stride` cells lie between one of the axis's levels and the next.
static bool is_idle(const char *folder, size_t cells, size_t levels, size_t stride) {
  for (size_t cell = 0; cell < cells; cell++)
    if (cell / stride % levels && !(cells_match(folder, cell, cell - stride, "results.json") &&
                                    cells_match(folder, cell, cell - stride, "trials.csv")))
      return false;
  return levels > 1;
}

// An axis can fail to act in too many ways to foresee, so the cells' outputs are compared.
static void mention_idle_axes(const Plan *plan, const char *folder, size_t cells, Job *job) {
  for (size_t axis = 0, stride = cells; axis < plan->sweep.count; axis++) {
    size_t levels = plan->sweep.at[axis].value->items.count;
    if (is_idle(folder, cells, levels, stride /= levels))
      job_notice(job, "the sweep's axis %s had no effect: all its levels gave the same trials",
                 plan->sweep.at[axis].key);
  }
}

static void mention_swept_assignments(const Plan *plan, Job *job) {
  const Config *config = plan->config;
  for (size_t i = 0; i < config->assignments.count; i++)
    for (size_t axis = 0; axis < plan->sweep.count; axis++)
      if (strcasecmp(config->assignments.at[i].key, plan->sweep.at[axis].key) == 0)
        job_notice(job, "the sweep overrides the value given for %s; set sweep.%s instead",
                   plan->sweep.at[axis].key, plan->sweep.at[axis].key);
}

static json_t *gather(const Plan *plan, const char *folder, size_t cells, int64_t only, Job *job) {
  bool finished = true, ok = true;
  for (size_t cell = cells; finished && cell-- > 0;)
    finished = file_exists(path_of("%s/results.json", cell_folder(folder, cell).text).text);
  // The other cells of a job's sweep may be waiting for their own jobs to replace them.
  Job stale = {0};
  for (size_t cell = 0; finished && only >= 0 && cell < cells; cell++)
    finished = check_stamps(plan, folder, cell, &stale);
  if (*stale.error) job_notice(job, "sweep.csv is not written: %s", stale.error);
  json_t *all = json_pack("{s[] s[] sI}", "tests", "gates", "cells", (json_int_t)cells),
         *own = json_deep_copy(all);
  for (size_t cell = 0; ok && cell < cells; cell++) {
    if (!finished && (int64_t)cell != only) continue;
    json_t *results = results_load(cell_folder(folder, cell).text);
    ok = (results && collect(plan, cell, results, all) &&
          ((int64_t)cell != only || collect(plan, cell, results, own))) ||
         fail(job, "cannot read the results in %s: they are damaged, or memory ran out",
              cell_folder(folder, cell).text);
    json_decref(results);
  }
  ok = ok && (!finished || (sweep_csv_save(json_object_get(all, "tests"),
                                           path_of("%s/sweep.csv", folder).text, job) &&
                            results_save(all, folder, job)));
  if (ok && finished) mention_idle_axes(plan, folder, cells, job);
  json_t *wanted = ok ? json_incref(only < 0 ? all : own) : NULL;
  json_decref(all);
  json_decref(own);
  return wanted;
}

bool sweep_check(const Plan *plan, int64_t only, Job *job) {
  size_t cells = 0;
  if (!sweep_count(plan, &cells, job)) return false;
  if (only >= (int64_t)cells)
    return fail(job, "the sweep's cells are numbered from 0 to %zu", cells - 1);
  size_t first = only < 0 ? 0 : (size_t)only, end = only < 0 ? cells : first + 1;
  bool ok = true, acting[MOST_KEYS] = {0};
  for (size_t cell = first; ok && cell < end; cell++) {
    Plan checked;
    ok = plan_cell(plan, cell, &checked, job) && plan_check_steps(&checked, job);
    // A key is idle only if it acts in no cell.
    for (size_t key = 0; key < MOST_KEYS; key++)
      checked.acting[key] = acting[key] |= checked.acting[key];
    if (ok && only < 0 && cell == end - 1) plan_mention_idle_keys(&checked, job);
    plan_free(&checked);
  }
  return ok;
}

static bool prepare_folder(const Plan *plan, const char *folder, bool force, int64_t only,
                           const FolderClaim *claim, Job *job) {
  bool used = folder_output(folder), same = is_same_sweep(plan, folder);
  if (same && (!force || only >= 0)) return true;
  if (claim_is_shared(&claim->work)) return folder_refuse_busy(folder, job);
  if (used && !force) return folder_refuse(folder, job);
  return (!used || folder_clear_all(folder, plan, job)) && config_save(plan, folder, job);
}

json_t *sweep_run(const Plan *plan, const char *folder, bool force, int64_t only,
                  FolderClaim *claim, Job *job) {
  size_t cells = 0;
  bool ok = sweep_count(plan, &cells, job) && prepare_folder(plan, folder, force, only, claim, job);
  claim_release(&claim->turn);
  if (ok) mention_swept_assignments(plan, job);
  size_t first = only < 0 ? 0 : (size_t)only, end = only < 0 ? cells : first + 1;
  for (size_t cell = first; ok && cell < end; cell++) ok = run_cell(plan, folder, cell, force, job);
  return ok ? gather(plan, folder, cells, only, job) : NULL;
}
