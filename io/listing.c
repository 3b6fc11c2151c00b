#include "io/listing.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

// Unpacking a zip file from a Mac leaves a folder of namesakes that hold no content.
static int is_shown(const struct dirent *entry) {
  return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

// By bytes, so that the objects' order is the same in every locale.
static int compare_entries(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static const char *separator_after(const char *folder) {
  return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

static bool add_folder(Names *paths, const char *folder, Job *job);

// Links to folders are not followed, since they may lead in a circle. Pipes and devices are left
// out, since reading one may never end.
static bool add_entry(Names *paths, const char *path, Job *job) {
  struct stat status;
  if (lstat(path, &status) != 0) return fail(job, "%s: %s", path, strerror(errno));
  if (S_ISDIR(status.st_mode)) return add_folder(paths, path, job);
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return true;
  return names_append(paths, path) || fail_memory(job);
}

static bool add_folder(Names *paths, const char *folder, Job *job) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_shown, compare_entries);
  if (count < 0) return fail(job, "%s: %s", folder, strerror(errno));
  bool ok = true;
  for (int i = 0; i < count; i++) {
    Text path = {0};
    text_format(&path, "%s%s%s", folder, separator_after(folder), entries[i]->d_name);
    const char *whole = text_string(&path);
    ok = ok && (!path.failed || fail_memory(job)) && add_entry(paths, whole, job);
    text_free(&path);
    free(entries[i]);
  }
  free((void *)entries);
  return ok;
}

bool listing_read(Listing *listing, const char *folder, Job *job) {
  *listing = (Listing){folder};
  return add_folder(&listing->paths, folder, job);
}

size_t listing_count(const Listing *listing, IsKind *is_kind) {
  size_t count = 0;
  for (size_t i = 0; i < names_count(&listing->paths); i++)
    count += is_kind(names_at(&listing->paths, i));
  return count;
}

bool listing_take(const Listing *listing, IsKind *is_kind, const char *kinds, TakeFile *take,
                  void *context, Job *job) {
  size_t lead = strlen(listing->folder) + strlen(separator_after(listing->folder)), strays = 0;
  const char *stray = NULL;
  for (size_t i = 0; i < names_count(&listing->paths); i++) {
    const char *path = names_at(&listing->paths, i);
    if (is_kind(path) && !take(context, path, path + lead, job)) return false;
    if (!is_kind(path) && !strays++) stray = path + lead;
  }
  if (strays)
    job_notice(job, "%s: passed over %zu of its files, which are not %s, such as %s",
               listing->folder, strays, kinds, stray);
  return true;
}
