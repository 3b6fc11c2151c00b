// A run's journal: what it has finished so far, in a file that is only ever appended to.
//
// HDF5 does not survive a kill in mid-write, so trials and recordings go here first. A batch counts
// once its commit is whole. Whatever follows the last such commit is dropped when a run resumes.
#pragma once

#include "base/text.h"

typedef enum {
  ENTRY_IDENTITY,  // the resolved config
  ENTRY_COMMIT,    // the length of trials.csv
  ENTRY_REPORT,    // a finished step's results, as JSON
  ENTRY_SNAPSHOT,  // the network after this step has been saved
  ENTRY_LAYOUT,    // what a test records, as JSON
  ENTRY_TABLE,     // rows of doubles; a step's table t is ENTRY_TABLE + t
} EntryKind;

typedef struct {
  uint64_t step;  // counted over the whole run, repeats unrolled
  uint64_t kind, size, checksum;
} EntryHeader;

typedef struct {
  int file, trials_file;
  size_t size, trials_size;        // as committed
  size_t written, trials_written;  // as written
  bool resumed;
} Journal;

// Whether the file is a journal, or the start of one, rather than something else of that name.
bool journal_exists(const char *path);
// Opens the folder's journal and trials.csv, and cuts both back to the last commit. Fails if the
// journal is of another config, or another process has it open.
bool journal_open(Journal *journal, const char *path, const char *trials_path, const char *identity,
                  Job *job);
void journal_close(Journal *journal);

bool journal_add(Journal *journal, uint64_t step, uint64_t kind, const void *bytes, size_t size,
                 Job *job);
bool journal_add_trials(Journal *journal, Text *csv, Job *job);
bool journal_commit(Journal *journal, Job *job);
// Makes both files last through a power failure.
bool journal_sync(const Journal *journal, Job *job);

// A place among the committed entries. All zeros is the start.
typedef struct {
  size_t next;
  EntryHeader header;
} Cursor;

// Moves to the next entry. False at the end.
bool journal_next(const Journal *journal, Cursor *cursor);
// Reads the cursor's entry in place of what `bytes` holds.
bool journal_read(const Journal *journal, const Cursor *cursor, Text *bytes, Job *job);
