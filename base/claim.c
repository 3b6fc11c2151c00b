#include "base/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

enum { MOST_LINKS = 40, MOST_PARTS = 1 << 30, MICROSECONDS_BETWEEN_TRIES = 5000 };

typedef struct {
  char text[PATH_MAX + sizeof ".claim"];
} LockName;

static LockName lock_name(const char *target) {
  LockName name;
  snprintf(name.text, sizeof name.text, "%s.claim", target);
  return name;
}

// Unlike realpath, this follows a link to a file that does not exist yet.
static bool follow_links(const char *path, char *target) {
  size_t kept = 0;
  char link[PATH_MAX];
  for (int links = 0; links <= MOST_LINKS && kept + strlen(path) < PATH_MAX; links++) {
    memcpy(target + kept, path, strlen(path) + 1);
    ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    path = link;
    const char *slash = strrchr(target, '/');
    kept = *link != '/' && slash ? (size_t)(slash + 1 - target) : 0;
  }
  errno = ENAMETOOLONG;
  return false;
}

// Each part is one byte. Only a turn's range has no end, which tells others that they may wait.
static struct flock range_of(int64_t part, short type) {
  off_t length = part == CLAIM_TURN ? 0 : part == CLAIM_WHOLE ? MOST_PARTS : 1;
  return (struct flock){.l_type = type, .l_start = MAX(part, 0), .l_len = length};
}

static bool set_lock(int descriptor, int64_t part, short type) {
  struct flock range = range_of(part, type);
  return fcntl(descriptor, F_OFD_SETLK, &range) == 0;
}

static bool is_held_for_long(int descriptor, int64_t part) {
  struct flock range = range_of(part, F_WRLCK);
  return fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK && range.l_len;
}

// A file with anything in it is someone else's.
static void remove_if_empty(int descriptor, const char *name) {
  if (file_is_open_as(name, descriptor) && lseek(descriptor, 0, SEEK_END) == 0) unlink(name);
}

// Unlocking comes first, or two holders that leave together would each leave the file to the other.
static void leave(int descriptor, const char *name) {
  set_lock(descriptor, CLAIM_TURN, F_UNLCK);
  if (set_lock(descriptor, CLAIM_TURN, F_WRLCK)) remove_if_empty(descriptor, name);
  // A forked child may share the descriptor, and then closing it would not unlock it.
  set_lock(descriptor, CLAIM_TURN, F_UNLCK);
  close(descriptor);
}

static int open_lock(const char *name) {
  for (int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;;) {
    int descriptor = open(name, flags | O_CREAT | O_EXCL, 0666);
    // Whoever shares the folder must be able to take it over after a kill.
    if (descriptor >= 0) fchmod(descriptor, 0666);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
    if ((descriptor = open(name, flags)) >= 0 || errno != ENOENT) return descriptor;
  }
}

static bool lock(Claim *claim, int64_t part, Job *job) {
  LockName name = lock_name(claim->target);
  for (;;) {
    int descriptor = claim->descriptor = open_lock(name.text);
    if (descriptor < 0) return fail(job, "cannot write %s: %s", claim->path, strerror(errno));
    bool granted = set_lock(descriptor, part, F_WRLCK);
    if (granted && file_is_open_as(name.text, descriptor)) return claim->locked = true;
    bool has_locks = granted || errno == EAGAIN || errno == EACCES;
    bool refused = !granted && has_locks && is_held_for_long(descriptor, part);
    if (!has_locks) remove_if_empty(descriptor, name.text);
    close(descriptor);
    if (!has_locks) return true;
    if (refused) {
      job_set_error(job, "another dendex is writing %s", claim->path);
      errno = EBUSY;
      return false;
    }
    if (!granted && !job_progress(job, "waiting", 0, 1)) return false;
    usleep(MICROSECONDS_BETWEEN_TRIES);
  }
}

bool claim_take(Claim *claim, const char *path, int64_t part, Job *job) {
  *claim = (Claim){.strict = part == CLAIM_WHOLE};
  snprintf(claim->path, sizeof claim->path, "%s", path);
  struct stat status;
  bool found = stat(path, &status) == 0;
  if ((!found && (errno != ENOENT || !*path)) || !follow_links(path, claim->target))
    return fail(job, "cannot write %s: %s", path, strerror(errno));
  if (found && !S_ISREG(status.st_mode))
    return fail(job, "cannot write %s: it is not a plain file", path);
  if (!lock(claim, part, job)) return false;
  if (stat(claim->target, &status) == 0) claim->expected = status;
  return true;
}

bool claim_is_shared(const Claim *claim) {
  return claim->locked && is_held_for_long(claim->descriptor, CLAIM_WHOLE);
}

bool claim_check(const Claim *claim, Job *job) {
  struct stat status;
  return !claim->strict || stat(claim->target, &status) != 0 ||
         file_is_unchanged(&claim->expected, &status) ||
         fail(job, "%s was not replaced, since something else has written it meanwhile",
              claim->path);
}

void claim_release(Claim *claim) {
  if (claim->locked) leave(claim->descriptor, lock_name(claim->target).text);
  claim->locked = false;
}

void claim_remove_stale(const char *path) {
  LockName name = lock_name(path);
  int descriptor = open(name.text, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor >= 0) leave(descriptor, name.text);
}
