// HDF5 only says where the arrays are. Their bytes are then read straight from the mapped file.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/scope.h"
#include "store/store.h"

// Checking an array this large takes about a hundredth of a second.
enum { CHECKED_AT_ONCE = 100 << 20 };

struct Store {
  char *path;
  char *bytes;
  size_t size;
  Scope scope;
  hid_t file;
  atomic_bool damaged;
};

static bool map_file(Store *store, int descriptor, Job *job) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return fail(job, "%s: not a dendex checkpoint: it is empty, or not a plain file", store->path);
  void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED) return fail(job, "%s: %s", store->path, strerror(errno));
  store->bytes = bytes;
  store->size = (size_t)status.st_size;
  madvise(bytes, store->size, MADV_HUGEPAGE);
  return true;
}

// HDF5 opens the descriptor that was mapped, in case the path has been given to a newer file.
static bool open_hdf5(Store *store, int descriptor, int64_t *format_version, Job *job) {
  Scope *scope = &store->scope;
  char path[64];
  snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
  hid_t access = scope_keep(scope, H5Pcreate(H5P_FILE_ACCESS));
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

Store *store_open(const char *path, int64_t *format_version, Job *job) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return fail_null(job, "%s: %s", path, strerror(errno));
  Store *store = scope_has_room() ? calloc(1, sizeof *store) : NULL;
  if (store) scope_begin(&store->scope);
  bool ok = ((store && (store->path = strdup(path))) || fail_memory(job)) &&
            map_file(store, descriptor, job) && (scope_has_room() || fail_memory(job)) &&
            open_hdf5(store, descriptor, format_version, job);
  close(descriptor);
  if (ok) return store;
  if (store) store_finish_mapping(store);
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
static bool locate(const Store *store, const char *name, Kind kind, Array *array) {
  Scope scope;
  scope_begin(&scope);
  hid_t access = scope_keep(&scope, H5Pcreate(H5P_DATASET_ACCESS));
  scope_check(&scope, H5Pset_elink_cb(access, refuse_link, NULL));
  hid_t dataset = scope_keep(&scope, H5Dopen2(store->file, name, access));
  hid_t type = scope_keep(&scope, H5Dget_type(dataset));
  hssize_t count = H5Sget_simple_extent_npoints(scope_keep(&scope, H5Dget_space(dataset)));
  size_t width = H5Tget_size(type), offset = count > 0 ? H5Dget_offset(dataset) : 0;
  bool fits = width > 0 && count >= 0 && H5Tequal(type, element_type(&scope, kind, width)) > 0 &&
              offset % 8 == 0 && offset <= store->size &&
              (size_t)count <= (store->size - offset) / width;
  if (fits) *array = (Array){store->bytes + offset, (size_t)count, width, kind};
  return scope_end(&scope) && fits;
}

bool store_lacks(const Store *store, const char *name) {
  return H5Lexists(store->file, name, H5P_DEFAULT) == 0;
}

bool store_map(Store *store, const char *name, Kind kind, Array *array, Job *job) {
  char sums_name[LONGEST_PATH];
  snprintf(sums_name, sizeof sums_name, CHECKSUMS "%s", name);
  Array sums;
  if (!locate(store, name, kind, array) || !locate(store, sums_name, KIND_UNSIGNED, &sums) ||
      sums.width != 8 || sums.count != array_block_count(array))
    return fail(job,
                "%s: not a dendex checkpoint, or a damaged one: /%s is missing, or was rewritten "
                "by another program",
                store->path, name);
  if (!(array->guard = calloc(1, sizeof(Guard) + sums.count))) return fail_memory(job);
  array->guard->checksums = sums.data;
  array->guard->damaged = &store->damaged;
  array->guard->unchecked = sums.count;
  if (array->count * array->width > CHECKED_AT_ONCE) return true;
  array_whole(array);
  free(array->guard);
  array->guard = NULL;
  return store_check(store, job);
}

const char *store_path(const Store *store) { return store->path; }

void store_finish_mapping(Store *store) { scope_end(&store->scope); }

bool store_check(const Store *store, Job *job) {
  return !store || !store->damaged ||
         fail(job, "%s: the file is damaged: a checksum or a value is wrong", store->path);
}

void store_close(Store *store) {
  if (!store) return;
  if (store->bytes) munmap(store->bytes, store->size);
  free(store->path);
  free(store);
}
