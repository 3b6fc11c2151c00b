// Strings numbered in the order in which they came.
#pragma once

#include <stdint.h>

#include "base/memory.h"

enum { LONGEST_NAME = 255 };

// All zeros is empty.
typedef struct {
  LIST(char) bytes;
  LIST(size_t) starts;
  uint32_t *slots;  // a hash table of the interned names' numbers, plus one
  size_t slot_count;
} Names;

static inline size_t names_count(const Names *names) { return names->starts.count; }
static inline const char *names_at(const Names *names, size_t number) {
  return names->bytes.at + names->starts.at[number];
}

// A set of names is built with one of these two, never both. Each fails only for lack of memory.
bool names_append(Names *names, const char *name);
// Gives the name's number, and adds the name if it is new.
bool names_intern(Names *names, const char *name, uint32_t *number);

// The number of an interned name, or -1.
int64_t names_find(const Names *names, const char *name);
// Copies a name in lower case, and returns whether that changed it.
bool name_fold(const char *name, char folded[LONGEST_NAME + 1]);

// Keeps the first `count`.
void names_truncate(Names *names, size_t count);
void names_free(Names *names);
