#include "sim/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/draft.h"

// The files that mark a run as finished come first, so a folder that was only partly cleared never
// looks finished. A move is complete once the last file has arrived.
static const char *const OUTPUTS[] = {"results.json", "sweep.csv",  "journal",
                                      "network.h5",   "trials.csv", "recording.h5",
                                      "input-stamps", "config.yaml"};

Path path_of(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
    path.text[0] = '\0';
  va_end(arguments);
  return path;
}

bool folder_make(const char *folder, Job *job) {
  Path path = path_of("%s/", folder);
  for (char *slash = strchr(path.text + 1, '/'); *path.text && slash;
       slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(path.text, 0777) == 0)
      file_sync_name(path.text);
    else if (errno != EEXIST)
      return fail(job, "cannot make %s: %s", path.text, strerror(errno));
    *slash = '/';
  }
  return (*folder && access(path.text, W_OK) == 0) ||
         fail(job, "cannot write to the folder '%s': %s", folder, strerror(errno));
}

bool folder_refuse_busy(const char *folder, Job *job) {
  return fail(job, "another dendex is running in %s; wait for it, or choose another folder",
              folder);
}

bool folder_claim(FolderClaim *claim, const char *folder, int64_t cell, Job *job) {
  *claim = (FolderClaim){0};
  if (!claim_take(&claim->turn, path_of("%s/.dendex-turn", folder).text, CLAIM_TURN, job))
    return false;
  bool ok = claim_take(&claim->work, path_of("%s/.dendex-run", folder).text,
                       cell < 0 ? CLAIM_WHOLE : cell, job) ||
            (errno == EBUSY && folder_refuse_busy(folder, job));
  if (!ok || cell < 0) claim_release(&claim->turn);
  return ok;
}

static void drop_stale_claims(const char *folder) {
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++)
    claim_remove_stale(path_of("%s/%s", folder, OUTPUTS[i]).text);
}

void folder_release(FolderClaim *claim, const char *folder) {
  drop_stale_claims(folder);
  claim_release(&claim->work);
  claim_release(&claim->turn);
}

Path snapshot_path(const char *folder, uint64_t serial) {
  return path_of("%s/snapshot-%llu.h5", folder, (unsigned long long)serial);
}

// Gives the next snapshot, or its draft or claim. At the end it closes the listing, which may be
// NULL.
static bool next_snapshot(DIR *listing, const char *folder, Path *path) {
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    if (fnmatch("snapshot-+([0-9]).h5?(" DRAFT_ENDING "|.claim)", entry->d_name, FNM_EXTMATCH) ==
        0) {
      *path = path_of("%s/%s", folder, entry->d_name);
      return true;
    }
  if (listing) closedir(listing);
  return false;
}

void folder_drop_snapshots(const char *folder, const char *kept) {
  Path path;
  for (DIR *listing = opendir(folder); next_snapshot(listing, folder, &path);)
    if (!file_is(kept, path.text)) unlink(path.text);
}

void folder_drop_progress(const char *folder) {
  folder_drop_snapshots(folder, NULL);
  drop_stale_claims(folder);
  unlink(path_of("%s/journal", folder).text);
}

const char *folder_output(const char *folder) {
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++)
    if (file_exists(path_of("%s/%s", folder, OUTPUTS[i]).text)) return OUTPUTS[i];
  const char *found = NULL;
  Path path;
  for (DIR *listing = opendir(folder); next_snapshot(listing, folder, &path);) found = "a snapshot";
  return found;
}

static bool spares(const Plan *plan, const char *path, Job *job) {
  bool read = file_is(plan->world.file, path) || file_is(plan->config->root->origin, path);
  for (size_t i = 0; i < plan->steps.count; i++) read |= file_is(plan->steps.at[i].file, path);
  return !read || fail(job, "%s is an input of this run; choose another folder", path);
}

bool folder_spares_inputs(const char *folder, const Plan *plan, Job *job) {
  bool ok = true;
  Path path;
  for (DIR *listing = opendir(folder); next_snapshot(listing, folder, &path);)
    ok = ok && spares(plan, path.text, job);
  for (size_t i = 0; ok && i < LENGTH(OUTPUTS); i++)
    ok = spares(plan, path_of("%s/%s", folder, OUTPUTS[i]).text, job);
  return ok;
}

static bool move_entry(const char *from, const char *to, const char *name, Job *job) {
  return rename(path_of("%s/%s", from, name).text, path_of("%s/%s", to, name).text) == 0 ||
         errno == ENOENT || fail(job, "cannot move %s/%s: %s", from, name, strerror(errno));
}

bool folder_move(const char *from, const char *to, Job *job) {
  bool ok = folder_make(to, job);
  for (size_t i = 0; ok && i < LENGTH(OUTPUTS); i++)
    ok = move_entry(from, to, OUTPUTS[i], job) && (i > 0 || move_entry(from, to, "cells", job));
  return ok;
}

bool folder_finish_move(const char *from, const char *to, Job *job) {
  bool cut_short = file_exists(path_of("%s/results.json", to).text) &&
                   !file_exists(path_of("%s/config.yaml", to).text) &&
                   !file_exists(path_of("%s/results.json", from).text) &&
                   !file_exists(path_of("%s/journal", from).text) &&
                   file_exists(path_of("%s/config.yaml", from).text);
  return !cut_short || folder_move(from, to, job);
}

bool folder_clear(const char *folder, const Plan *plan, Job *job) {
  if (!folder_spares_inputs(folder, plan, job)) return false;
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++) {
    if (unlink(path_of("%s/%s", folder, OUTPUTS[i]).text) != 0 && errno != ENOENT)
      return fail(job, "cannot remove %s/%s: %s", folder, OUTPUTS[i], strerror(errno));
    unlink(path_of("%s/%s" DRAFT_ENDING, folder, OUTPUTS[i]).text);
  }
  drop_stale_claims(folder);
  folder_drop_snapshots(folder, NULL);
  return true;
}

Path cell_folder(const char *folder, size_t cell) { return path_of("%s/cells/%zu", folder, cell); }

bool folder_clear_all(const char *folder, const Plan *plan, Job *job) {
  for (size_t cell = 0; cell < MOST_CELLS && file_exists(path_of("%s/cells", folder).text);
       cell++) {
    Path path = cell_folder(folder, cell);
    if (!file_exists(path.text)) continue;
    if (!folder_clear(path.text, plan, job)) return false;
    rmdir(path.text);
    rmdir(path_of("%s/cells", folder).text);
  }
  return folder_clear(folder, plan, job);
}

void folder_copy_access(const char *folder, const char *model) {
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++) {
    int file = open(path_of("%s/%s", folder, OUTPUTS[i]).text, O_RDONLY | O_CLOEXEC);
    if (file < 0) continue;
    file_copy_access(file, path_of("%s/%s", model, OUTPUTS[i]).text);
    close(file);
  }
  for (size_t cell = 0; file_is_folder(cell_folder(model, cell).text); cell++)
    folder_copy_access(cell_folder(folder, cell).text, cell_folder(model, cell).text);
}

bool folder_refuse(const char *folder, Job *job) {
  return fail(job, "%s already holds %s; use --force to replace that run, or choose another folder",
              folder, folder_output(folder));
}

bool config_save(const Plan *plan, const char *folder, Job *job) {
  Text text = {0};
  plan_format(plan, &text);
  bool ok =
      (!text.failed || fail_memory(job)) &&
      file_replace(path_of("%s/config.yaml", folder).text, text.bytes.at, text.bytes.count, job);
  text_free(&text);
  return ok;
}

bool results_save(const json_t *results, const char *folder, Job *job) {
  char *text = json_release(json_incref((json_t *)results), job);
  bool ok = text && file_replace(path_of("%s/results.json", folder).text, text, strlen(text), job);
  free(text);
  return ok;
}

json_t *results_load(const char *folder) {
  return json_load_file(path_of("%s/results.json", folder).text, 0, NULL);
}
