// HDF5 only says where the arrays are. Their bytes are then read straight from the file.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "store/source.h"

static bool name_file(Store *store, const char *path) {
  char folder[PATH_MAX], whole[2 * PATH_MAX];
  bool relative = *path != '/' && getcwd(folder, sizeof folder);
  snprintf(whole, sizeof whole, "%s%s%s", relative ? folder : "", relative ? "/" : "", path);
  return (store->path = strdup(path)) && (store->absolute = strdup(whole));
}

static bool open_file(Store *store, Job *job) {
  store->source.descriptor = open(store->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (store->source.descriptor < 0 || fstat(store->source.descriptor, &store->opened) != 0)
    return fail(job, "%s: %s", store->path, strerror(errno));
  store->latest = store->opened;
  return (S_ISREG(store->opened.st_mode) && store->opened.st_size > 0) ||
         fail(job, "%s: not a dendex checkpoint: it is empty, or not a plain file", store->path);
}

// HDF5 opens the descriptor, in case the path has been given to a newer file. Its default driver
// would turn that back into a path, and would clash with other users of the file in this process.
static bool open_hdf5(Store *store, int64_t *format_version, Job *job) {
  Scope *scope = &store->scope;
  char path[64];
  snprintf(path, sizeof path, "/dev/fd/%d", store->source.descriptor);
  hid_t access = scope_keep(scope, H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_stdio(access);
  H5Pset_file_locking(access, false, true);
  store->file = scope_keep(scope, H5Fopen(path, H5F_ACC_RDONLY, access));
  if (store->file < 0)
    return fail(job, "%s: not a dendex checkpoint, or a truncated or damaged one", store->path);
  hid_t attribute = scope_keep(scope, H5Aopen(store->file, "format_version", H5P_DEFAULT));
  hid_t space = scope_keep(scope, H5Aget_space(attribute));
  return (H5Sget_simple_extent_npoints(space) == 1 &&
          H5Aread(attribute, H5T_NATIVE_INT64, format_version) >= 0) ||
         fail(job, "%s: not a dendex checkpoint, or a damaged one: it has no format_version",
              store->path);
}

// Another program may have written the file, checksums and all.
static bool features_are_sound(const void *records, size_t bytes) {
  const DendexFeature *features = records;
  bool sane = true;
  for (size_t i = 0; i < bytes / sizeof *features; i++)
    sane &= (fabs(features[i].x) + fabs(features[i].y) < 1e30) & !isinf(features[i].angle) &
            (features[i].length >= 0) & (features[i].strength >= 0);
  return sane;
}

Store *store_open(const char *path, int64_t *format_version, Job *job) {
  Store *store = scope_has_room() ? calloc(1, sizeof *store) : NULL;
  if (!store) return no_memory(job);
  store->source = (ArrayFile){-1, .records_are_sound = features_are_sound};
  if ((name_file(store, path) || fail_memory(job)) && open_file(store, job)) {
    scope_begin(&store->scope);
    if (open_hdf5(store, format_version, job)) return store;
    store_finish_attaching(store);
    store_check_unchanged(store, job);
  }
  store_close(store);
  return NULL;
}

static herr_t refuse_link(const char *from, const char *group, const char *to, const char *object,
                          unsigned *flags,  // NOLINT(readability-non-const-parameter): HDF5's type
                          hid_t access, void *data) {
  (void)from;
  (void)group;
  (void)to;
  (void)object;
  (void)flags;
  (void)access;
  (void)data;
  return -1;
}

// Data that is compressed, or kept in another file, has no offset and so is refused.
static bool locate(const Store *store, const char *name, Kind kind, Array *array, size_t *at) {
  Scope scope;
  scope_begin(&scope);
  hid_t access = scope_keep(&scope, H5Pcreate(H5P_DATASET_ACCESS));
  scope_check(&scope, H5Pset_elink_cb(access, refuse_link, NULL));
  hid_t dataset = scope_keep(&scope, H5Dopen2(store->file, name, access));
  hid_t type = scope_keep(&scope, H5Dget_type(dataset));
  hssize_t count = H5Sget_simple_extent_npoints(scope_keep(&scope, H5Dget_space(dataset)));
  size_t width = H5Tget_size(type), offset = count > 0 ? H5Dget_offset(dataset) : 0;
  size_t size = store_size(store);
  bool fits = width > 0 && count >= 0 && H5Tequal(type, element_type(&scope, kind, width)) > 0 &&
              offset % 8 == 0 && offset <= size && (size_t)count <= (size - offset) / width;
  if (fits) *array = (Array){NULL, (size_t)count, width, kind};
  *at = offset;
  return scope_end(&scope) && fits;
}

bool store_lacks(const Store *store, const char *name) {
  return H5Lexists(store->file, name, H5P_DEFAULT) == 0;
}

bool store_attach(Store *store, const char *name, Kind kind, Array *array, Job *job) {
  char sums_name[LONGEST_PATH];
  snprintf(sums_name, sizeof sums_name, CHECKSUMS "%s", name);
  Array sums;
  size_t offset, sums_offset;
  if (!locate(store, name, kind, array, &offset) ||
      !locate(store, sums_name, KIND_UNSIGNED, &sums, &sums_offset) || sums.width != 8 ||
      sums.count != array_block_count(array))
    return fail(job,
                "%s: not a dendex checkpoint, or a damaged one: /%s is missing, or was rewritten "
                "by another program",
                store->path, name);
  return array_attach(array, &store->source, offset, sums_offset) || fail_memory(job);
}

void store_finish_attaching(Store *store) { scope_end(&store->scope); }

bool store_check_unchanged(const Store *store, Job *job) {
  struct stat status;
  return store->source.descriptor < 0 ||
         (fstat(store->source.descriptor, &status) == 0 &&
          file_is_unchanged(&store->opened, &status)) ||
         fail(job, "%s has changed since it was opened; load it again", store->path);
}

void store_finish_reading(Store *store) {
  if (store->source.descriptor >= 0) close(store->source.descriptor);
  store->source.descriptor = -1;
}

const char *store_path(const Store *store) { return store->path; }

size_t store_size(const Store *store) { return (size_t)store->opened.st_size; }

bool store_check(const Store *store, Job *job) {
  int fault = store ? store->source.fault : 0;
  if (!fault) return true;
  if (fault == ENOMEM) return fail(job, OUT_OF_MEMORY ": %s does not fit", store->path);
  if (!store_check_unchanged(store, job)) return false;
  return fail(
      job, "%s: %s", store->path,
      fault == BAD_BLOCK ? "the file is damaged: a checksum or a value is wrong" : strerror(fault));
}

void store_close(Store *store) {
  if (!store) return;
  store_finish_reading(store);
  free(store->path);
  free(store->absolute);
  free(store);
}

// An empty file holds nothing to lose, and is how a temporary name is usually reserved.
bool store_check_replaceable(const char *path, const char *array, Job *job) {
  struct stat status;
  int64_t version;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) return true;
  Job probe = {0};
  Store *old = store_open(path, &version, &probe);
  bool checkpoint = old && !store_lacks(old, array);
  if (old) store_finish_attaching(old);
  store_close(old);
  if (job_lacked_memory(&probe)) return fail_memory(job);
  return checkpoint ||
         fail(job, "%s is not a checkpoint that dendex can open; choose another name, or remove it",
              path);
}
