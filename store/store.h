// Named arrays to and from HDF5. Nothing else in dendex calls HDF5.
//
// Files hold no times, so the same arrays give the same bytes. They are written under a temporary
// name and renamed, and read by mapping them.
#pragma once

#include "base/array.h"

// A file that has been mapped. Its arrays last until it is closed.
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
  const Store *source;  // the file that some arrays are mapped from; its damage is not passed on
  // Fills a dataset that has a count but no data, `count` elements at a time, and in order.
  bool (*fetch)(void *context, size_t dataset, size_t first, size_t count, void *into, Job *job);
  void *context;
} Contents;

bool store_write(const char *path, const Contents *contents, Job *job);

Store *store_open(const char *path, int64_t *format_version, Job *job);
// Whether the file surely has no such array, in a group that it has.
bool store_lacks(const Store *store, const char *name);
// Small arrays are checked at once, and large ones block by block as they are touched.
bool store_map(Store *store, const char *name, Kind kind, Array *array, Job *job);
const char *store_path(const Store *store);
// Releases everything but the mapping.
void store_finish_mapping(Store *store);
// Fails if a block that has been touched so far was damaged. A NULL store is sound.
bool store_check(const Store *store, Job *job);
void store_close(Store *store);
