#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/xattr.h>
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

bool file_is_open_as(const char *path, int descriptor) {
  struct stat a, b;
  return stat(path, &a) == 0 && fstat(descriptor, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool file_is_unchanged(const struct stat *before, const struct stat *after) {
  return before->st_dev == after->st_dev && before->st_ino == after->st_ino &&
         before->st_size == after->st_size && before->st_mtim.tv_sec == after->st_mtim.tv_sec &&
         before->st_mtim.tv_nsec == after->st_mtim.tv_nsec;
}

void file_copy_access(int descriptor, const char *model) {
  static const char ACL[] = "system.posix_acl_access";
  struct stat status;
  if (stat(model, &status) != 0) return;
  bool same_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                    fchown(descriptor, (uid_t)-1, status.st_gid) == 0;
  char list[4096];
  ssize_t size = same_group ? getxattr(model, ACL, list, sizeof list) : -1;
  if (size <= 0 || fsetxattr(descriptor, ACL, list, (size_t)size, 0) != 0)
    fremovexattr(descriptor, ACL);
  // Another group gets no more than everyone had.
  mode_t mode = status.st_mode & ACCESSPERMS;
  fchmod(descriptor, same_group ? mode : mode & (~S_IRWXG | (mode & S_IRWXO) << 3));
}

void file_sync_name(const char *path) {
  char copy[PATH_MAX];
  snprintf(copy, sizeof copy, "%s", path);
  int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

bool file_read_at(int descriptor, void *bytes, size_t count, size_t offset) {
  for (size_t done = 0; done < count;) {
    ssize_t got = pread(descriptor, (char *)bytes + done, count - done, (off_t)(offset + done));
    if (got == 0) errno = 0;
    if (got <= 0 && errno != EINTR) return false;
    done += (size_t)MAX(got, 0);
  }
  return true;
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
