#include "learn/matrix.h"

uint64_t matrix_count(const Matrix *matrix, size_t row, uint32_t object) {
  Span synapses = matrix_synapses(matrix, row);
  while (synapses.first < synapses.end) {
    size_t middle = synapses.first + (synapses.end - synapses.first) / 2;
    uint32_t found = matrix_object(matrix, middle);
    if (found == object) return array_get(&matrix->data, middle);
    if (found < object)
      synapses.first = middle + 1;
    else
      synapses.end = middle;
  }
  return 0;
}

bool matrix_restore(Matrix *matrix, Shape shape) {
  size_t rows = matrix_rows(matrix);
  matrix->shape = shape;
  return matrix->counts.count == rows && matrix->pools.count == rows &&
         matrix->indptr.count == rows + 1 && matrix->data.count == matrix->indices.count &&
         (shape.objects > 0 || matrix->data.count == 0) &&
         index_restore(&matrix->units, shape.pools * shape.pool_units);
}

void matrix_free(Matrix *matrix) {
  index_free(&matrix->units);
  Array *arrays[] = {&matrix->pools, &matrix->counts, &matrix->indptr, &matrix->indices,
                     &matrix->data};
  for (size_t i = 0; i < LENGTH(arrays); i++) array_free(arrays[i]);
}
