// The folder that a run or a sweep writes to.
#pragma once

#include <limits.h>

#include "base/claim.h"
#include "base/draft.h"
#include "base/json.h"
#include "sim/plan.h"

enum { MOST_CELLS = 100000 };

typedef struct {
  char text[PATH_MAX];
} Path;

// A path that is too long comes out empty, which nothing can open.
PRINTF_LIKE(1) Path path_of(const char *format, ...);

// Makes the folder, and any that are missing above it.
bool folder_make(const char *folder, Job *job);

// A run has its folder to itself, except that the jobs of a sweep share it, each with its own cell.
// They take turns to look at the folder and prepare it.
typedef struct {
  Claim turn, work;
} FolderClaim;

// `cell` is -1 for the whole folder. A job that claims one cell also gets the turn, and must
// release that once it has prepared the folder.
bool folder_claim(FolderClaim *claim, const char *folder, int64_t cell, Job *job);
void folder_release(FolderClaim *claim, const char *folder);
// Says that another run is at work in the folder, and is false.
bool folder_refuse_busy(const char *folder, Job *job);

// The first of dendex's outputs that the folder holds, or NULL.
const char *folder_output(const char *folder);
// Removes dendex's outputs and nothing else. It refuses if the plan reads one of them.
bool folder_clear(const char *folder, const Plan *plan, Job *job);
// The same, with a sweep's cells.
bool folder_clear_all(const char *folder, const Plan *plan, Job *job);
// Says that the folder is in use, and is false.
bool folder_refuse(const char *folder, Job *job);
Path cell_folder(const char *folder, size_t cell);

// Moves dendex's outputs, and a sweep's cells, to another folder.
bool folder_move(const char *from, const char *to, Job *job);
// Completes such a move, if a kill cut one short.
bool folder_finish_move(const char *from, const char *to, Job *job);
// Gives each output, the cells' too, the permissions of the file of that name in `model`.
void folder_copy_access(const char *folder, const char *model);
// Fails if the plan reads one of the folder's outputs.
bool folder_spares_inputs(const char *folder, const Plan *plan, Job *job);

// The network as it was after a step, from which a run can resume.
Path snapshot_path(const char *folder, uint64_t serial);
// Removes every snapshot but `kept`, which may be NULL.
void folder_drop_snapshots(const char *folder, const char *kept);
// Removes what a finished run no longer needs.
void folder_drop_progress(const char *folder);

bool config_save(const Plan *plan, const char *folder, Job *job);
bool results_save(const json_t *results, const char *folder, Job *job);
// NULL unless the folder holds a finished run.
json_t *results_load(const char *folder);
