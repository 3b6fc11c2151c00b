// HDF5 lays the file out, and then every thread checksums and writes a share of the arrays.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "store/source.h"

enum { SLICE = 2 * HUGE_PAGE, SLICES_IN_FLIGHT = 16, CACHE_LINE = 64 };

typedef struct {
  haddr_t data, checksums;
} Offsets;

// A run of whole blocks of one dataset, in bytes.
typedef struct {
  size_t dataset, start, size;
} Slice;

typedef struct {
  const Contents *contents;
  const Draft *draft;
  Offsets *offsets;
  LIST(Slice) slices;
  char *fetched;
} Writer;

static hid_t timeless(Scope *scope, hid_t class) {
  hid_t properties = scope_keep(scope, H5Pcreate(class));
  scope_check(scope, H5Pset_obj_track_times(properties, false));
  return properties;
}

static bool make_groups(hid_t file, const char *path) {
  Scope scope;
  scope_begin(&scope);
  char group[LONGEST_PATH];
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    snprintf(group, sizeof group, "%.*s", (int)(slash - path), path);
    if (H5Lexists(file, group, H5P_DEFAULT) <= 0)
      scope_keep(&scope, H5Gcreate2(file, group, H5P_DEFAULT, timeless(&scope, H5P_GROUP_CREATE),
                                    H5P_DEFAULT));
  }
  return scope_end(&scope);
}

static void put_attribute(Scope *scope, hid_t owner, const char *name, hid_t type, hsize_t count,
                          bool scalar, const void *values) {
  hid_t space =
      scope_keep(scope, scalar ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, NULL));
  hid_t attribute =
      scope_keep(scope, H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  scope_check(scope, H5Awrite(attribute, type, values));
}

static bool add_attribute(hid_t file, const Attribute *attribute) {
  Scope scope;
  scope_begin(&scope);
  hid_t owner = scope_keep(&scope, H5Oopen(file, attribute->owner, H5P_DEFAULT));
  if (attribute->text)
    put_attribute(&scope, owner, attribute->name, element_type(&scope, KIND_TEXT, H5T_VARIABLE), 1,
                  true, &attribute->text);
  else
    put_attribute(&scope, owner, attribute->name, H5T_NATIVE_INT64, attribute->number_count,
                  attribute->number_count == 1, attribute->numbers);
  return scope_end(&scope);
}

static bool reserve_dataset(hid_t file, const Dataset *dataset, haddr_t *offset) {
  if (!make_groups(file, dataset->name)) return false;
  Scope scope;
  scope_begin(&scope);
  const Array *array = dataset->array;
  hsize_t rank = dataset->columns ? 2 : 1;
  hsize_t shape[] = {array->count / MAX(dataset->columns, 1), dataset->columns};
  hid_t space = scope_keep(&scope, H5Screate_simple((int)rank, shape, NULL));
  hid_t properties = timeless(&scope, H5P_DATASET_CREATE);
  scope_check(&scope, H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  scope_check(&scope, H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  hid_t made = scope_keep(
      &scope, H5Dcreate2(file, dataset->name, element_type(&scope, array->kind, array->width),
                         space, H5P_DEFAULT, properties, H5P_DEFAULT));
  *offset = H5Dget_offset(made);
  if (dataset->axes)
    put_attribute(&scope, made, "DIMENSION_LABELS", element_type(&scope, KIND_TEXT, H5T_VARIABLE),
                  rank, false, dataset->axes);
  return scope_end(&scope) && (*offset != HADDR_UNDEF || array->count == 0);
}

static bool reserve_with_checksums(hid_t file, const Dataset *dataset, Offsets *offsets) {
  char name[LONGEST_PATH];
  snprintf(name, sizeof name, CHECKSUMS "%s", dataset->name);
  Array sums = {.count = array_block_count(dataset->array), .width = 8, .kind = KIND_UNSIGNED};
  return reserve_dataset(file, dataset, &offsets->data) &&
         reserve_dataset(file, &(Dataset){.name = name, .array = &sums}, &offsets->checksums);
}

static bool lay_out(Writer *writer) {
  const Contents *contents = writer->contents;
  Scope scope;
  scope_begin(&scope);
  hid_t access = scope_keep(&scope, H5Pcreate(H5P_FILE_ACCESS));
  scope_check(&scope, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // HDF5 searches every gap that alignment has left for each new dataset, and a streamed file,
  // which is never loaded, may have tens of thousands.
  if (!contents->fetch) scope_check(&scope, H5Pset_alignment(access, 1, CACHE_LINE));
  scope_check(&scope, H5Pset_file_locking(access, false, true));
  hid_t file = scope_keep(&scope, H5Fcreate(writer->draft->temporary, H5F_ACC_TRUNC,
                                            timeless(&scope, H5P_FILE_CREATE), access));
  Attribute version = {"/", "format_version", NULL, {contents->format_version}, 1};
  bool ok = add_attribute(file, &version);
  for (size_t i = 0; ok && i < contents->dataset_count; i++)
    ok = reserve_with_checksums(file, &contents->datasets[i], &writer->offsets[i]);
  for (size_t i = 0; ok && i < contents->attribute_count; i++)
    ok = add_attribute(file, &contents->attributes[i]);
  return scope_end(&scope) && ok;
}

// Writes that start on a huge page of the file are cached in huge pages, which is quicker to write
// and to read. So each slice writes a little before the bytes that it checksums.
static Span bytes_to_write(const Array *array, Slice slice, size_t offset) {
  size_t lead = array->data ? offset % HUGE_PAGE : 0, end = slice.start + slice.size;
  return (Span){slice.start ? slice.start - lead : 0,
                end == array->count * array->width ? end : end - lead};
}

// The kernel lets one thread at a time write to a file, and finding pages for the bytes is the slow
// part. Reading the place first finds them without that lock.
static void make_way(int file, size_t offset, size_t size) {
  size_t start = offset / HUGE_PAGE * HUGE_PAGE;
  void *pages =
      size < HUGE_PAGE ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_SHARED, file, (off_t)start);
  if (pages == MAP_FAILED) return;
  madvise(pages, size, MADV_HUGEPAGE);
  madvise(pages, size, MADV_RANDOM);
  madvise(pages, size, MADV_POPULATE_READ);
  munmap(pages, size);
}

// The final sync cannot be interrupted, so little is left for it to do.
static bool wait_for_disk(const Writer *writer, size_t item, Job *job) {
  Slice slice = writer->slices.at[item];
  if (slice.size < SLICE) return true;
  off_t start = (off_t)(writer->offsets[slice.dataset].data + slice.start);
  // A failed write is reported only once, so the final sync would not tell of it.
  return sync_file_range(writer->draft->descriptor, start, SLICE, SYNC_FILE_RANGE_WAIT_BEFORE) ==
             0 ||
         (errno != EIO && errno != ENOSPC && errno != EDQUOT) ||
         fail(job, "cannot write %s: %s", writer->draft->claim->path, strerror(errno));
}

static bool write_slice(void *context, size_t item, int thread, Job *job) {
  (void)thread;
  const Writer *writer = context;
  Slice slice = writer->slices.at[item];
  const Contents *contents = writer->contents;
  const Array *whole = contents->datasets[slice.dataset].array;
  Array bytes = {.data = writer->fetched, .count = slice.size, .width = 1};
  size_t first = slice.start / whole->width, count = (slice.size + whole->width - 1) / whole->width;
  if (whole->data) {
    bytes.data = (char *)whole->data + slice.start;
  } else if (!contents->fetch(contents->context, slice.dataset, first, count, bytes.data, job)) {
    return false;
  }
  uint64_t sums[SLICE / GUARDED_BLOCK];
  size_t blocks = array_block_count(&bytes);
  for (size_t block = 0; block < blocks; block++) sums[block] = array_checksum(&bytes, block);
  Offsets offsets = writer->offsets[slice.dataset];
  int file = writer->draft->descriptor;
  Span span = bytes_to_write(whole, slice, offsets.data);
  size_t size = span.end - span.first;
  make_way(file, offsets.data + span.first, size);
  if (!file_write_at(file, (char *)bytes.data - (slice.start - span.first), size,
                     offsets.data + span.first) ||
      !file_write_at(file, sums, blocks * 8, offsets.checksums + slice.start / GUARDED_BLOCK * 8))
    return fail(job, "cannot write %s: %s", writer->draft->claim->path, strerror(errno));
  // The disk can start now, rather than at the end.
  sync_file_range(file, (off_t)(offsets.data + span.first), (off_t)size, SYNC_FILE_RANGE_WRITE);
  return item < SLICES_IN_FLIGHT || wait_for_disk(writer, item - SLICES_IN_FLIGHT, job);
}

static bool fill(Writer *writer, Job *job) {
  const Contents *contents = writer->contents;
  for (size_t i = 0; i < contents->dataset_count; i++) {
    size_t size = contents->datasets[i].array->count * contents->datasets[i].array->width;
    for (size_t start = 0; start < size; start += SLICE)
      if (!list_push(&writer->slices, (Slice){i, start, MIN(size - start, (size_t)SLICE)}))
        return fail_memory(job);
  }
  if (!contents->fetch) return job_spread(job, "saving", writer->slices.count, write_slice, writer);
  bool ok = (writer->fetched = malloc(SLICE)) || fail_memory(job);
  for (size_t i = 0; ok && i < writer->slices.count; i++)
    ok = job_progress(job, "saving", i, writer->slices.count) && write_slice(writer, i, 0, job);
  return ok;
}

static bool write_draft(const Draft *draft, const Contents *contents, Job *job) {
  const char *path = draft->claim->path;
  Writer writer = {contents, draft, calloc(contents->dataset_count + 1, sizeof(Offsets))};
  errno = 0;
  bool ok = ((writer.offsets && scope_has_room()) || fail_memory(job)) &&
            (lay_out(&writer) ||
             fail(job, "cannot write %s: %s", path, errno ? strerror(errno) : "HDF5 failed")) &&
            fill(&writer, job) &&
            (fdatasync(draft->descriptor) == 0 ||
             fail(job, "cannot write %s: %s", path, strerror(errno)));
  free(writer.offsets);
  free(writer.slices.at);
  free(writer.fetched);
  // This is the last moment at which stopping keeps the old file.
  return ok && job_progress(job, "saving", 1, 1);
}

bool store_write_claimed(const Claim *claim, const Contents *contents, Job *job) {
  Store *source = contents->source;
  struct stat status;
  if (source && file_is(source->absolute, claim->target) && stat(claim->target, &status) == 0 &&
      !file_is_unchanged(&source->latest, &status))
    return fail(job,
                "%s has changed since this network was loaded from it; save under another name, or "
                "remove it first",
                claim->path);
  for (size_t i = 0; i < contents->dataset_count; i++)
    if (!array_read_all(contents->datasets[i].array, job)) return false;
  Draft draft;
  if (!store_check(source, job) || !draft_open(&draft, claim, job) ||
      !draft_close(&draft, write_draft(&draft, contents, job), job))
    return false;
  if (source && file_is(source->absolute, claim->target)) stat(claim->target, &source->latest);
  return true;
}

bool store_write(const char *path, const Contents *contents, Job *job) {
  Claim claim;
  bool ok = claim_take(&claim, path, CLAIM_TURN, job);
  // Writers that heed no claim may change the source even while it is being replaced.
  claim.strict = contents->source && file_is(contents->source->absolute, path);
  ok = ok && store_write_claimed(&claim, contents, job);
  claim_release(&claim);
  return ok;
}
