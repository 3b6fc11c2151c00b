// Typed arrays in memory, which may be filled from a file. Integers take as few bytes as they need.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/job.h"
#include "base/names.h"

// A record is a struct whose layout the file's reader knows.
typedef enum { KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_TEXT, KIND_RECORD } Kind;

// An array from a file has a checksum for each block. A block is copied from the file and checked
// when it is first touched, so whatever happens to the file later cannot change it. Mapping the
// file would show later writes, and crash if it shrank.
enum { GUARDED_BLOCK = 1 << 14 };

// A block that cannot be had reads as zeros, and leaves its fault here.
typedef struct {
  int descriptor;
  atomic_int fault;  // 0, an errno, or BAD_BLOCK
  bool (*records_are_sound)(const void *records, size_t bytes);
} ArrayFile;

enum { BAD_BLOCK = -1 };

typedef struct {
  ArrayFile *file;
  size_t offset;
  uint64_t *checksums;
  atomic_uchar *touches;  // for each huge page, how many of its blocks have been read
  atomic_size_t unchecked;
  atomic_bool checked[];
} Guard;

// All zeros is empty.
typedef struct {
  void *data;
  size_t count;
  size_t width;  // bytes of an element
  Kind kind;
  size_t owned;  // bytes to free
  Guard *guard;  // NULL unless it is from a file
} Array;

// These fail only for lack of memory. New elements are zeros.
bool array_new(Array *array, Kind kind, size_t width, size_t count);
// As narrow as `largest` allows. Signed arrays are indices for SciPy, which wants 32 bits or 64.
bool array_new_integers(Array *array, Kind kind, uint64_t largest, size_t count);
// Makes room for more elements or, among integers, for larger ones. An array from a file must have
// been read, and then no longer depends on the file.
bool array_extend(Array *array, uint64_t largest, size_t count);
// The same for `more` elements, which are not yet counted.
bool array_reserve(Array *array, uint64_t largest, size_t more);
// Adds elements. An empty array takes their kind and width.
bool array_append(Array *array, Kind kind, size_t width, const void *data, size_t count);
bool array_copy(Array *array, Kind kind, size_t width, const void *data, size_t count);
// Adds to a text array the names that it lacks, and widens it as they need.
bool array_add_names(Array *array, const Names *names);
// Gives memory to an array that has only its kind, width and count, and reads its checksums.
bool array_attach(Array *array, ArrayFile *file, size_t offset, size_t checksums_offset);
void array_free(Array *array);

// Whether it has just so many elements, and of that width if it has any.
static inline bool array_holds(const Array *array, size_t width, size_t count) {
  return array->count == count && (!count || array->width == width);
}

size_t array_block_count(const Array *array);
uint64_t array_checksum(const Array *array, size_t block);
void array_check_block(const Array *array, size_t block);
// Touches every block, on the job's threads. It fails only if it is stopped.
bool array_read_all(const Array *array, Job *job);

static inline bool array_is_unchecked(const Array *array) {
  return array->guard && atomic_load_explicit(&array->guard->unchecked, memory_order_acquire);
}

static inline void array_touch_block(const Array *array, size_t block) {
  if (RARELY(!atomic_load_explicit(&array->guard->checked[block], memory_order_acquire)))
    array_check_block(array, block);
}

// The way to read several elements: touches their blocks, and points to the first.
static inline const void *array_span(const Array *array, size_t first, size_t count) {
  size_t start = first * array->width, end = start + count * array->width;
  if (array_is_unchecked(array))
    for (size_t block = start / GUARDED_BLOCK; block * GUARDED_BLOCK < end; block++)
      array_touch_block(array, block);
  return start ? (const char *)array->data + start : array->data;
}

static inline const void *array_whole(const Array *array) {
  return array_span(array, 0, array->count);
}

// For integers whose block has been checked.
static inline uint64_t array_peek(const Array *array, size_t at) {
  switch (array->width) {
    case 1: return ((const uint8_t *)array->data)[at];
    case 2: return ((const uint16_t *)array->data)[at];
    case 4: return ((const uint32_t *)array->data)[at];
    default: return ((const uint64_t *)array->data)[at];
  }
}

static inline uint64_t array_get(const Array *array, size_t at) {
  if (array_is_unchecked(array)) array_touch_block(array, at * array->width / GUARDED_BLOCK);
  return array_peek(array, at);
}

static inline void array_set(Array *array, size_t at, uint64_t value) {
  switch (array->width) {
    case 1: ((uint8_t *)array->data)[at] = (uint8_t)value; break;
    case 2: ((uint16_t *)array->data)[at] = (uint16_t)value; break;
    case 4: ((uint32_t *)array->data)[at] = (uint32_t)value; break;
    default: ((uint64_t *)array->data)[at] = value;
  }
}

// For an element that will be read once, and so should not push others out of the cache.
static inline void array_prefetch(const Array *array, size_t at) {
  __builtin_prefetch((const char *)array->data + at * array->width, 0, 0);
}

typedef struct {
  size_t first, end;
} Span;

// The elements from starts[at] up to starts[at + 1]. Whatever a file holds, they are below `limit`.
static inline Span array_row(const Array *starts, size_t at, size_t limit) {
  array_span(starts, at, 2);
  size_t first = array_peek(starts, at), end = array_peek(starts, at + 1);
  return first <= end && end <= limit ? (Span){first, end} : (Span){0, 0};
}

// The first position in a span of rising integers whose value is not below `value`. It bisects
// without branches, and the span's blocks must have been checked.
static ALWAYS_INLINE size_t array_lower_bound(const Array *array, Span span, uint64_t value) {
  size_t at = span.first, count = span.end - span.first;
  for (; count > 1; count -= count / 2)
    at += array_peek(array, at + count / 2 - 1) < value ? count / 2 : 0;
  return at + (count && array_peek(array, at) < value);
}

// A string of a text array, whose elements are padded with at least one zero.
const char *array_text(const Array *array, size_t at);
