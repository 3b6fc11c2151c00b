// The Hebbian matrix: n(u), the exposures in which unit u fired, and n(u,q), those in which object
// q was also present. A synapse's weight is the posterior P(q|u) = n(u,q) / n(u).
//
// Only units that have fired have rows. A matrix never changes; learning merges it into a new one.
#pragma once

#include "base/index.h"

typedef struct {
  uint64_t pools, pool_units;
  size_t objects;
} Shape;

typedef struct {
  Shape shape;
  Index units;
  Array pools, counts;          // by row
  Array indptr, indices, data;  // n(u,q), as compressed sparse rows
} Matrix;

static inline size_t matrix_rows(const Matrix *matrix) { return matrix->units.ids.count; }

static inline Span matrix_synapses(const Matrix *matrix, size_t row) {
  return array_row(&matrix->indptr, row, matrix->indices.count);
}

// Whatever a file holds, this is one of the objects.
static inline uint32_t matrix_object(const Matrix *matrix, size_t synapse) {
  uint64_t object = array_get(&matrix->indices, synapse);
  return object < matrix->shape.objects ? (uint32_t)object : 0;
}

// n(u,q) for the unit of a row.
uint64_t matrix_count(const Matrix *matrix, size_t row, uint32_t object);

// Makes a matrix whose arrays came from a file ready for use; false if they do not fit together.
bool matrix_restore(Matrix *matrix, Shape shape);
void matrix_free(Matrix *matrix);
