// What a folder declares about itself: parameters, saved arrays, lesion targets and probes.
#pragma once

#include "base/array.h"
#include "base/params.h"

// Offsets count from the start of the stage's own struct. Each list ends with a nameless entry.
typedef struct {
  const char *name;  // its path in a checkpoint
  size_t offset;     // of an Array
  Kind kind;
  const char *meaning;
  size_t columns;  // more than 0 makes it a table
  bool optional;   // left out when it is empty
} Saved;

typedef enum {
  PARTS_BY_ID,    // parts that probes name by number
  PARTS_BY_UNIT,  // the same, and they have a selectivity
  PARTS_BY_SYNAPSE,
  PARTS_BY_OBJECT,
  PARTS_BY_PLACE,
} Parts;

typedef struct {
  const char *name;
  size_t offset;  // of a Damage
  Parts parts;
  const char *meaning;
} Target;

// A probe records a table of numbers, with a row for each event.
typedef struct {
  const char *name;
  const char *const *columns;  // a leading '#' marks whole numbers
  const char *meaning;
} Probe;

typedef struct {
  const char *name;
  const Param *params;
  const Saved *saved;
  const Target *targets;
  const Probe *const *probes;  // ends with NULL
} Stage;
