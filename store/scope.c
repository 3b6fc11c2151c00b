#include "store/scope.h"

#include <pthread.h>

#include "base/budget.h"
#include "signal/geometry.h"

// HDF5 has global state, and most builds of it do not guard that against threads.
static pthread_mutex_t hdf5_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void lock_hdf5(void) { pthread_mutex_lock(&hdf5_lock); }
static void unlock_hdf5(void) { pthread_mutex_unlock(&hdf5_lock); }
static void renew_lock(void) {
  hdf5_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

// A fork waits until no thread is in HDF5, so that the child finds it whole and unlocked.
__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(lock_hdf5, unlock_hdf5, renew_lock);
}

bool scope_has_room(void) { return budget_allows(2 * BUDGET_STEP); }

void scope_begin(Scope *scope) {
  *scope = (Scope){0};
  lock_hdf5();
  // After a failed write, HDF5's own clean-up at exit would crash.
  H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &scope->reporter, &scope->reporter_data);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t scope_keep(Scope *scope, hid_t id) {
  if (id < 0 || scope->count == LENGTH(scope->ids))
    scope->failed = true;
  else
    scope->ids[scope->count++] = id;
  return id;
}

herr_t scope_check(Scope *scope, herr_t status) {
  scope->failed |= status < 0;
  return status;
}

bool scope_end(Scope *scope) {
  while (scope->count) scope_check(scope, H5Idec_ref(scope->ids[--scope->count]));
  H5Eset_auto2(H5E_DEFAULT, scope->reporter, scope->reporter_data);
  unlock_hdf5();
  return !scope->failed;
}

static hid_t feature_compound(Scope *scope) {
  hid_t type = scope_keep(scope, H5Tcreate(H5T_COMPOUND, sizeof(Feature)));
  scope_check(scope, H5Tinsert(type, "x", offsetof(Feature, x), H5T_NATIVE_DOUBLE));
  scope_check(scope, H5Tinsert(type, "y", offsetof(Feature, y), H5T_NATIVE_DOUBLE));
  scope_check(scope, H5Tinsert(type, "angle", offsetof(Feature, angle), H5T_NATIVE_FLOAT));
  scope_check(scope, H5Tinsert(type, "length", offsetof(Feature, length), H5T_NATIVE_FLOAT));
  scope_check(scope, H5Tinsert(type, "strength", offsetof(Feature, strength), H5T_NATIVE_FLOAT));
  scope_check(scope, H5Tinsert(type, "type", offsetof(Feature, type), H5T_NATIVE_UINT32));
  return type;
}

static hid_t text_type(Scope *scope, size_t width) {
  hid_t type = scope_keep(scope, H5Tcopy(H5T_C_S1));
  scope_check(scope, H5Tset_size(type, width));
  scope_check(scope, H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

hid_t element_type(Scope *scope, Kind kind, size_t width) {
  switch (kind) {
    case KIND_RECORD: return feature_compound(scope);
    case KIND_TEXT: return text_type(scope, width);
    case KIND_REAL: return width == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    case KIND_SIGNED: return width == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
    default:
      return width == 1   ? H5T_NATIVE_UINT8
             : width == 2 ? H5T_NATIVE_UINT16
             : width == 4 ? H5T_NATIVE_UINT32
                          : H5T_NATIVE_UINT64;
  }
}
