// Strings numbered in the order in which they came. Unicode can spell an accented letter as one
// code or as two, so look-ups take the same spelling if it is there, and otherwise an equivalent
// one.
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

// A set of names is built by appending or by interning, never both. Each fails only for lack of
// memory.
bool names_append(Names *names, const char *name);
// Gives the name's number, and adds the name if it is new.
bool names_intern(Names *names, const char *name, uint32_t *number);
// The same, but another spelling of a name counts as new.
bool names_intern_spelling(Names *names, const char *name, uint32_t *number);

// The number of an interned name, or -1.
int64_t names_find(const Names *names, const char *name);

// Scratch space for a name's other spelling. No letter has more than four codes.
typedef struct {
  int32_t codes[4 * LONGEST_NAME + 1];
} Spelling;

// The name in Unicode's composed form, NFC. One that is not UTF-8, or is too long, is unchanged.
const char *name_composed(const char *name, Spelling *room);
bool names_are_equivalent(const char *name, const char *other);
// Copies a name, composed and in lower case, and returns whether that changed it.
bool name_fold(const char *name, char folded[LONGEST_NAME + 1]);

// Keeps the first `count`.
void names_truncate(Names *names, size_t count);
void names_free(Names *names);
