// Named arrays to and from HDF5. Nothing else in dendex calls HDF5.
//
// Files hold no times, so the same arrays give the same bytes. They are written under a temporary
// name and renamed, and read as their arrays are touched.
#pragma once

#include "base/array.h"
#include "base/claim.h"
#include "base/draft.h"

// A file that arrays are read from. They may be touched only until it is closed.
typedef struct Store Store;

typedef struct {
  const char *name;  // its path; groups are made as needed
  const Array *array;
  size_t columns;           // more than 0 makes it a table
  const char *const *axes;  // labels for its dimensions, or NULL
} Dataset;

// Text, or else one or two whole numbers.
typedef struct {
  const char *owner, *name;
  const char *text;
  int64_t numbers[2];
  size_t number_count;
} Attribute;

typedef struct {
  int64_t format_version;
  const Dataset *datasets;
  size_t dataset_count;
  const Attribute *attributes;
  size_t attribute_count;
  Store *source;  // the file that some arrays are read from; its damage is not passed on
  // Fills a dataset that has a count but no data, `count` elements at a time, and in order.
  bool (*fetch)(void *context, size_t dataset, size_t first, size_t count, void *into, Job *job);
  void *context;
} Contents;

// It does not replace the source, if something else has written that since it was opened.
bool store_write(const char *path, const Contents *contents, Job *job);
bool store_write_claimed(const Claim *claim, const Contents *contents, Job *job);

// Fails if a file is there that is neither empty nor a store with this array.
bool store_check_replaceable(const char *path, const char *array, Job *job);

// Other threads cannot use HDF5 from this call until store_finish_attaching.
Store *store_open(const char *path, int64_t *format_version, Job *job);
// Whether the file surely has no such array, in a group that it has.
bool store_lacks(const Store *store, const char *name);
// The array's blocks are read and checked as they are touched. Free it even if this fails.
bool store_attach(Store *store, const char *name, Kind kind, Array *array, Job *job);
void store_finish_attaching(Store *store);
// Fails if the file has been written to since it was opened, so that its arrays may be a mixture.
bool store_check_unchanged(const Store *store, Job *job);
// Closes the file, once every array has been read.
void store_finish_reading(Store *store);
const char *store_path(const Store *store);
size_t store_size(const Store *store);
// Fails if a block that has been touched so far could not be had. A NULL store is sound.
bool store_check(const Store *store, Job *job);
void store_close(Store *store);
