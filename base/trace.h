// The rows that a probe has caught.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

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
