#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool draft_open(Draft *draft, const Claim *claim, Job *job) {
  draft->claim = claim;
  if (!claim_check(claim, job)) return false;
  // Writers take turns at one name, so a killed one leaves a draft that the next removes. Where
  // there are no locks to take turns by, each needs a name of its own.
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (claim->locked)
    snprintf(draft->temporary, sizeof draft->temporary, "%s" DRAFT_ENDING, claim->target);
  else
    snprintf(draft->temporary, sizeof draft->temporary, "%s.%x-%x" DRAFT_ENDING, claim->target,
             (unsigned)gettid(), (unsigned)now.tv_nsec);
  unlink(draft->temporary);
  // The file that it replaces may be private.
  mode_t mode = file_exists(claim->target) ? 0600 : 0666;
  draft->descriptor = open(draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  return draft->descriptor >= 0 || fail(job, "cannot write %s: %s", claim->path, strerror(errno));
}

static bool put_in_place(const Draft *draft, Job *job) {
  const Claim *claim = draft->claim;
  file_copy_access(draft->descriptor, claim->target);
  if (fsync(draft->descriptor) != 0)
    return fail(job, "cannot write %s: %s", claim->path, strerror(errno));
  // Some network file systems keep each machine's locks to itself.
  if (!file_is_open_as(draft->temporary, draft->descriptor))
    return fail(job, "cannot write %s: something else has removed its draft", claim->path);
  // Where it is supported, this leaves no moment in which a new file could appear and be lost.
  if (claim->strict &&
      renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, claim->target, RENAME_NOREPLACE) == 0)
    return true;
  return claim_check(claim, job) &&
         (rename(draft->temporary, claim->target) == 0 ||
          fail(job, "cannot write %s: %s", claim->path, strerror(errno)));
}

bool draft_close(Draft *draft, bool keep, Job *job) {
  keep = keep && put_in_place(draft, job);
  if (keep)
    file_sync_name(draft->claim->target);
  else if (file_is_open_as(draft->temporary, draft->descriptor))
    unlink(draft->temporary);
  close(draft->descriptor);
  return keep;
}

bool file_replace(const char *path, const void *bytes, size_t count, Job *job) {
  Claim claim;
  Draft draft;
  bool ok = claim_take(&claim, path, CLAIM_TURN, job) && draft_open(&draft, &claim, job) &&
            draft_close(&draft,
                        file_write_at(draft.descriptor, bytes, count, 0) ||
                            fail(job, "cannot write %s: %s", path, strerror(errno)),
                        job);
  claim_release(&claim);
  return ok;
}
