#include "sim/experiment.h"

#include <unistd.h>

#include "base/file.h"
#include "sim/folder.h"
#include "sim/journal.h"
#include "sim/runner.h"
#include "sim/sweep.h"

static json_t *run_once(Plan *plan, const char *folder, bool force, Job *job) {
  bool unfinished = journal_exists(path_of("%s/journal", folder).text);
  if (!force && !unfinished && folder_output(folder)) {
    folder_refuse(folder, job);
    return NULL;
  }
  return !force || folder_clear_all(folder, plan, job) ? run_plan(plan, folder, true, job) : NULL;
}

// A finished run that is being replaced waits in `replaced`, until the new one has finished too.
static bool set_aside(const Plan *plan, const char *folder, const char *replaced, Job *job) {
  if (!file_exists(path_of("%s/results.json", folder).text)) return true;
  return folder_spares_inputs(folder, plan, job) && folder_clear_all(replaced, plan, job) &&
         folder_move(folder, replaced, job);
}

static json_t *run_over(Plan *plan, const char *folder, bool force, int64_t cell,
                        FolderClaim *claim, Job *job) {
  Path replaced = path_of("%s/replaced", folder);
  if (!folder_finish_move(folder, replaced.text, job) ||
      !folder_finish_move(replaced.text, folder, job) ||
      (force && cell < 0 && !set_aside(plan, folder, replaced.text, job)))
    return NULL;
  json_t *results = plan->sweep.count ? sweep_run(plan, folder, force, cell, claim, job)
                                      : run_once(plan, folder, force, job);
  if (!file_exists(path_of("%s/config.yaml", replaced.text).text)) return results;
  if (results && file_exists(path_of("%s/results.json", folder).text)) {
    folder_copy_access(folder, replaced.text);
    folder_clear_all(replaced.text, plan, &(Job){0});
  } else if (folder_output(folder) || !folder_move(replaced.text, folder, &(Job){0})) {
    job_notice(job, "the run that was to be replaced is kept in %s", replaced.text);
  }
  rmdir(replaced.text);
  return results;
}

static bool can_run(Plan *plan, int64_t cell, Job *job) {
  if (plan->sweep.count) return sweep_check(plan, cell, job);
  if (cell >= 0) return fail(job, "the config has no sweep, so it has no cells");
  if (!plan->steps.count) return fail(job, "%s has no protocol to run", plan->config->root->origin);
  plan_mention_idle_keys(plan, job);
  return plan_check_steps(plan, job);
}

json_t *experiment_run(const Config *config, const char *folder, bool force, int64_t cell,
                       Job *job) {
  Plan plan;
  FolderClaim claim;
  json_t *results = NULL;
  if (plan_read(&plan, config, NULL, 0, job) && can_run(&plan, cell, job) &&
      folder_make(folder, job) && folder_claim(&claim, folder, cell, job)) {
    results = run_over(&plan, folder, force, cell, &claim, job);
    folder_release(&claim, folder);
  }
  plan_free(&plan);
  return results;
}

int64_t experiment_cells(const Config *config, Job *job) {
  Plan plan;
  size_t cells = 0;
  bool ok = plan_read(&plan, config, NULL, 0, job) &&
            (!plan.sweep.count || sweep_count(&plan, &cells, job));
  plan_free(&plan);
  return ok ? (int64_t)cells : -1;
}
