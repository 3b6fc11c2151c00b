#include "sim/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

// The marks of a finished run come first, so that a clearing cut short leaves none.
static const char *const OUTPUTS[] = {"results.json", "sweep.csv",    "journal",    "network.h5",
                                      "trials.csv",   "recording.h5", "config.yaml"};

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
    if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
      return fail(job, "cannot make %s: %s", path.text, strerror(errno));
    *slash = '/';
  }
  return (*folder && access(path.text, W_OK) == 0) ||
         fail(job, "cannot write to the folder '%s': %s", folder, strerror(errno));
}

const char *folder_output(const char *folder) {
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++)
    if (file_exists(path_of("%s/%s", folder, OUTPUTS[i]).text)) return OUTPUTS[i];
  return NULL;
}

static bool is_read_by(const Plan *plan, const char *path) {
  for (size_t i = 0; i < plan->steps.count; i++)
    if (file_is(plan->steps.at[i].file, path)) return true;
  return file_is(plan->world.file, path) || file_is(plan->config->root->origin, path);
}

bool folder_spares_inputs(const char *folder, const Plan *plan, Job *job) {
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++)
    if (is_read_by(plan, path_of("%s/%s", folder, OUTPUTS[i]).text))
      return fail(job, "%s/%s is an input of this run; choose another folder", folder, OUTPUTS[i]);
  return true;
}

bool folder_move(const char *from, const char *to, Job *job) {
  if (!folder_make(to, job)) return false;
  for (size_t i = 0; i <= LENGTH(OUTPUTS); i++) {
    const char *name = i < LENGTH(OUTPUTS) ? OUTPUTS[i] : "cells";
    if (rename(path_of("%s/%s", from, name).text, path_of("%s/%s", to, name).text) != 0 &&
        errno != ENOENT)
      return fail(job, "cannot move %s/%s: %s", from, name, strerror(errno));
  }
  return true;
}

bool folder_clear(const char *folder, const Plan *plan, Job *job) {
  if (!folder_spares_inputs(folder, plan, job)) return false;
  for (size_t i = 0; i < LENGTH(OUTPUTS); i++)
    if (unlink(path_of("%s/%s", folder, OUTPUTS[i]).text) != 0 && errno != ENOENT)
      return fail(job, "cannot remove %s/%s: %s", folder, OUTPUTS[i], strerror(errno));
  DIR *listing = opendir(folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    if (fnmatch("snapshot-[0-9]*.h5", entry->d_name, 0) == 0)
      unlinkat(dirfd(listing), entry->d_name, 0);
  if (listing) closedir(listing);
  return true;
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
