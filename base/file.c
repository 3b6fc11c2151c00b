#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(int descriptor, size_t limit, Text *text, Job *job) {
  struct stat status;
  size_t expected = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
  while (MAX(expected, text->bytes.count) <= limit) {
    if (!list_reserve(&text->bytes, MAX(expected + 1, text->bytes.count + 1)))
      return fail_memory(job);
    ssize_t got =
        read(descriptor, text->bytes.at + text->bytes.count, text->bytes.room - text->bytes.count);
    if (got == 0) return true;
    if (got < 0) return fail(job, "%s", strerror(errno));
    text->bytes.count += (size_t)got;
  }
  return fail(job, "the file is over the limit of %zu MiB", limit >> 20);
}

bool file_read(const char *path, size_t limit, Text *text, Job *job) {
  int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return fail(job, "%s: %s", path, strerror(errno));
  bool ok = read_all(descriptor, limit, text, job);
  close(descriptor);
  return ok || fail_at(job, "%s", path);
}

bool file_exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}

bool file_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void file_stem(const char *path, char *stem, size_t size) {
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *dot = strrchr(file, '.');
  snprintf(stem, size, "%.*s", dot && dot > file ? (int)(dot - file) : (int)size - 1, file);
}

bool file_has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot + 1, extension) == 0;
}

bool file_is(const char *path, const char *other) {
  struct stat a, b;
  return path && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool files_match(const char *path, const char *other) {
  FILE *a = fopen(path, "re"), *b = fopen(other, "re");
  bool same = a && b;
  for (size_t got = 1; same && got;) {
    char first[BUFSIZ], second[BUFSIZ];
    got = fread(first, 1, sizeof first, a);
    same = fread(second, 1, sizeof second, b) == got && memcmp(first, second, got) == 0;
  }
  if (a) fclose(a);
  if (b) fclose(b);
  return same;
}

bool draft_open(Draft *draft, const char *path, Job *job) {
  draft->path = path;
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return fail(job, "cannot write %s: it is not a plain file", path);
  if (snprintf(draft->temporary, PATH_MAX, "%s.draft", path) >= PATH_MAX)
    return fail(job, "%s: the path is too long", path);
  // Writers take turns at one name, so a killed one leaves a draft that the next removes.
  for (;;) {
    draft->descriptor = open(draft->temporary, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (draft->descriptor < 0) return fail(job, "cannot write %s: %s", path, strerror(errno));
    flock(draft->descriptor, LOCK_EX);
    struct stat held;
    bool named = fstat(draft->descriptor, &held) == 0 && stat(draft->temporary, &status) == 0 &&
                 held.st_ino == status.st_ino;
    if (named && !held.st_size) return true;
    // Truncating it would pull it from under a reader.
    if (named && unlink(draft->temporary) != 0)
      return draft_close(draft, fail(job, "cannot write %s: %s", path, strerror(errno)), job);
    close(draft->descriptor);
  }
}

// A rename lasts only once its folder is on disk.
static void sync_folder(char *path) {
  int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

bool draft_close(Draft *draft, bool keep, Job *job) {
  if (keep && (fsync(draft->descriptor) != 0 || rename(draft->temporary, draft->path) != 0))
    keep = fail(job, "cannot write %s: %s", draft->path, strerror(errno));
  if (keep)
    sync_folder(draft->temporary);
  else
    unlink(draft->temporary);
  close(draft->descriptor);
  return keep;
}

bool file_write_at(int descriptor, const void *bytes, size_t count, size_t offset) {
  for (size_t done = 0; done < count;) {
    ssize_t wrote =
        pwrite(descriptor, (const char *)bytes + done, count - done, (off_t)(offset + done));
    if (wrote < 0) return false;
    done += (size_t)wrote;
  }
  return true;
}

bool file_replace(const char *path, const void *bytes, size_t count, Job *job) {
  Draft draft;
  if (!draft_open(&draft, path, job)) return false;
  bool written = file_write_at(draft.descriptor, bytes, count, 0) ||
                 fail(job, "cannot write %s: %s", path, strerror(errno));
  return draft_close(&draft, written, job);
}
