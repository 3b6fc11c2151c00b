#include "sim/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

static uint64_t checksum_of(EntryHeader header, const void *bytes) {
  return XXH3_64bits_withSeed(bytes, header.size,
                              XXH3_64bits(&header, offsetof(EntryHeader, checksum)));
}

static bool cannot_write(Job *job) {
  return fail(job, "cannot write the run's progress: %s", strerror(errno));
}

bool journal_next(const Journal *journal, Cursor *cursor) {
  size_t start = cursor->next + sizeof cursor->header;
  if (start > journal->size ||
      pread(journal->file, &cursor->header, sizeof cursor->header, (off_t)cursor->next) !=
          sizeof cursor->header ||
      cursor->header.size > journal->size - start)
    return false;
  cursor->next = start + cursor->header.size;
  return true;
}

bool journal_read(const Journal *journal, const Cursor *cursor, Text *bytes, Job *job) {
  size_t size = cursor->header.size;
  if (!list_reserve(&bytes->bytes, size + 1)) return fail_memory(job);
  bytes->bytes.count = size;
  return (pread(journal->file, bytes->bytes.at, size, (off_t)(cursor->next - size)) ==
              (ssize_t)size &&
          checksum_of(cursor->header, bytes->bytes.at) == cursor->header.checksum) ||
         fail(job, "the run's journal is damaged");
}

// Cuts the journal and trials.csv back to the last commit that both hold whole.
static bool recover(Journal *journal, const char *identity, Job *job) {
  size_t trials_size = (size_t)lseek(journal->trials_file, 0, SEEK_END);
  journal->size = (size_t)lseek(journal->file, 0, SEEK_END);
  Text bytes = {0};
  bool same = true;
  for (Cursor cursor = {0};
       same && journal_next(journal, &cursor) && journal_read(journal, &cursor, &bytes, job);) {
    if (cursor.header.kind == ENTRY_IDENTITY) same = strcmp(text_string(&bytes), identity) == 0;
    if (cursor.header.kind != ENTRY_COMMIT) continue;
    size_t length;
    memcpy(&length, bytes.bytes.at, sizeof length);
    if (length > trials_size) break;
    journal->written = cursor.next;
    journal->trials_written = length;
  }
  text_free(&bytes);
  if (!same)
    return fail(job,
                "the folder holds an unfinished run of another config, or of inputs that have "
                "changed since; use --force to replace it");
  journal->size = journal->written;
  journal->trials_size = journal->trials_written;
  journal->resumed = journal->size > 0;
  return (ftruncate(journal->file, (off_t)journal->size) == 0 &&
          ftruncate(journal->trials_file, (off_t)journal->trials_size) == 0) ||
         cannot_write(job);
}

bool journal_exists(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  EntryHeader first = {0};
  bool read = pread(file, &first, sizeof first, 0) >= 0;
  close(file);
  return read && first.step == 0 && first.kind == ENTRY_IDENTITY;
}

bool journal_open(Journal *journal, const char *path, const char *trials_path, const char *identity,
                  Job *job) {
  int flags = O_RDWR | O_CREAT | O_CLOEXEC;
  *journal = (Journal){open(path, flags, 0666), -1};
  if (journal->file < 0 || (journal->trials_file = open(trials_path, flags, 0666)) < 0)
    return cannot_write(job);
  if (flock(journal->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return fail(job, "another dendex is running in that folder");
  return recover(journal, identity, job) &&
         (journal->resumed ||
          journal_add(journal, 0, ENTRY_IDENTITY, identity, strlen(identity), job));
}

void journal_close(Journal *journal) {
  if (journal->file >= 0) close(journal->file);
  if (journal->trials_file >= 0) close(journal->trials_file);
}

bool journal_add(Journal *journal, uint64_t step, uint64_t kind, const void *bytes, size_t size,
                 Job *job) {
  EntryHeader header = {step, kind, size, 0};
  header.checksum = checksum_of(header, bytes);
  if (!file_write_at(journal->file, &header, sizeof header, journal->written) ||
      !file_write_at(journal->file, bytes, size, journal->written + sizeof header))
    return cannot_write(job);
  journal->written += sizeof header + size;
  return true;
}

bool journal_add_trials(Journal *journal, Text *csv, Job *job) {
  if (csv->failed) return fail_memory(job);
  if (!file_write_at(journal->trials_file, csv->bytes.at, csv->bytes.count,
                     journal->trials_written))
    return cannot_write(job);
  journal->trials_written += csv->bytes.count;
  csv->bytes.count = 0;
  return true;
}

bool journal_commit(Journal *journal, Job *job) {
  if (!journal_add(journal, 0, ENTRY_COMMIT, &journal->trials_written,
                   sizeof journal->trials_written, job))
    return false;
  journal->size = journal->written;
  journal->trials_size = journal->trials_written;
  return true;
}

bool journal_sync(const Journal *journal, Job *job) {
  return (fsync(journal->trials_file) == 0 && fsync(journal->file) == 0) || cannot_write(job);
}
