// The rows that a probe has caught.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"
#include "signal/stage.h"

// Doubles hold every id exactly, since ids are below 2^53.
typedef struct {
  LIST(double) values;
  double prefix[2];  // the trial and the fixation, which start every row
  bool failed;       // memory ran out
} Trace;

static inline void trace_add(Trace *trace, const double *row, size_t count) {
  if (!list_append(&trace->values, trace->prefix, LENGTH(trace->prefix)) ||
      !list_append(&trace->values, row, count))
    trace->failed = true;
}

#define trace_row(trace, ...) \
  trace_add(trace, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

enum { MOST_PROBES = 16 };

// The probes that are being recorded, each with its trace.
typedef struct {
  const Probe *const *probes;
  size_t count;
  Trace at[MOST_PROBES];
} Traces;

// NULL if the probe is not being recorded, or `traces` is NULL.
static inline Trace *traces_find(Traces *traces, const Probe *probe) {
  for (size_t i = 0; traces && i < traces->count; i++)
    if (traces->probes[i] == probe) return &traces->at[i];
  return NULL;
}
