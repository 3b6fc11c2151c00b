// What writing and reading share.
#pragma once

#include <hdf5.h>

#include "base/array.h"

// Where each array's checksums are, under the array's own path.
#define CHECKSUMS "checksums/"

enum { LONGEST_PATH = 256 };

// The HDF5 objects opened for one task, to be closed together. Meanwhile it keeps HDF5 quiet, and
// other threads out of it, so the task must not call the user back.
typedef struct {
  hid_t ids[32];
  size_t count;
  bool failed;
  H5E_auto2_t reporter;
  void *reporter_data;
} Scope;

// HDF5 crashes if memory runs out, so ask this before a task.
bool scope_has_room(void);

void scope_begin(Scope *scope);
// Each notes a failure, and passes its argument on.
hid_t scope_keep(Scope *scope, hid_t id);
herr_t scope_check(Scope *scope, herr_t status);
// True if nothing failed.
bool scope_end(Scope *scope);

hid_t element_type(Scope *scope, Kind kind, size_t width);
