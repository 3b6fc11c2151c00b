#include "learn/matrix.h"

#include "base/sort.h"

enum { FOUND_AT_ONCE = 64 };

// The first of a row's synapses whose object is not below this one.
static size_t find_synapse(const Matrix *matrix, Span synapses, uint32_t object) {
  array_span(&matrix->indices, synapses.first, synapses.end - synapses.first);
  return array_lower_bound(&matrix->indices, synapses, object);
}

uint64_t matrix_count(const Matrix *matrix, size_t row, uint32_t object) {
  Span synapses = matrix_synapses(matrix, row);
  size_t at = find_synapse(matrix, synapses, object);
  return at < synapses.end && matrix_object(matrix, at) == object ? array_get(&matrix->data, at)
                                                                  : 0;
}

uint64_t matrix_unit_count(const Matrix *matrix, uint64_t unit, uint32_t object) {
  size_t row = index_find(&matrix->units, unit);
  return row == NOT_FOUND ? 0 : matrix_count(matrix, row, object);
}

void matrix_sum_objects(const Matrix *matrix, double *totals) {
  const double *kept = matrix->totals.data;
  for (size_t object = 0; object < MIN(matrix->totals.count, matrix->shape.objects); object++)
    totals[object] += kept[object];
  for (size_t at = 0; !headroom_is_open(&matrix->headroom) && at < matrix->data.count; at++)
    totals[matrix_object(matrix, at)] += (double)array_get(&matrix->data, at);
}

static GrowingRows growing_rows(Matrix *matrix) {
  return (GrowingRows){
      &matrix->indptr, &matrix->headroom, {{&matrix->indices, 1}, {&matrix->data, 1}}};
}

static bool loosen(Matrix *matrix) {
  Array totals;
  if (headroom_is_open(&matrix->headroom)) return true;
  if (!array_new(&totals, KIND_REAL, sizeof(double), matrix->shape.objects)) return false;
  matrix_sum_objects(matrix, totals.data);
  matrix->synapses = matrix->data.count;
  bool ok = headroom_reserve(growing_rows(matrix), 0, 0);
  if (headroom_is_open(&matrix->headroom)) SWAP(matrix->totals, totals);
  array_free(&totals);
  return ok;
}

// `rows` are where the other's units are in this matrix.
static bool make_room(Matrix *matrix, const Matrix *more, const size_t *rows, Job *job) {
  size_t new_rows = 0, items = 0;
  uint64_t largest = 0;
  for (size_t i = 0; i < matrix_rows(more); i++) {
    bool known = rows[i] != NOT_FOUND;
    Span own = known ? matrix_synapses(matrix, rows[i]) : (Span){0, 0},
         added = matrix_synapses(more, i);
    new_rows += !known;
    items += headroom_for(own.end - own.first + added.end - added.first);
    largest = MAX(
        largest, array_peek(&more->counts, i) + (known ? array_peek(&matrix->counts, rows[i]) : 0));
  }
  if (largest > UINT32_MAX) return fail(job, COUNT_OVER_LIMIT);
  return (loosen(matrix) && array_extend(&matrix->totals, 0, more->shape.objects) &&
          index_reserve(&matrix->units, more->shape.pools * more->shape.pool_units, new_rows) &&
          array_reserve(&matrix->pools, more->shape.pools, new_rows) &&
          array_reserve(&matrix->counts, largest, new_rows) &&
          array_reserve(&matrix->data, largest, 0) &&
          headroom_reserve(growing_rows(matrix), new_rows, items)) ||
         fail_memory(job);
}

static size_t add_row(Matrix *matrix, uint64_t unit) {
  array_set(&matrix->pools, matrix->pools.count++, unit / matrix->shape.pool_units);
  array_set(&matrix->counts, matrix->counts.count++, 0);
  headroom_add_row(growing_rows(matrix));
  return index_add(&matrix->units, unit);
}

static void add_to_synapse(Matrix *matrix, size_t row, uint32_t object, uint64_t count) {
  Span own = matrix_synapses(matrix, row);
  size_t at = find_synapse(matrix, own, object);
  ((double *)matrix->totals.data)[object] += (double)count;
  if (at < own.end && matrix_object(matrix, at) == object) {
    count += array_peek(&matrix->data, at);
  } else {
    at = headroom_insert(growing_rows(matrix), row, at - own.first);
    array_set(&matrix->indices, at, object);
    matrix->synapses++;
  }
  array_set(&matrix->data, at, count);
}

bool matrix_add(Matrix *matrix, const Matrix *more, Job *job) {
  size_t count = matrix_rows(more), *rows = calloc(count + 1, sizeof *rows);
  if (!rows) return fail_memory(job);
  for (size_t first = 0; first < count; first += FOUND_AT_ONCE) {
    uint64_t units[FOUND_AT_ONCE];
    size_t some = MIN(count - first, (size_t)FOUND_AT_ONCE);
    for (size_t i = 0; i < some; i++) units[i] = array_peek(&more->units.ids, first + i);
    index_find_all(&matrix->units, units, some, &matrix->indptr, rows + first);
  }
  bool ok = make_room(matrix, more, rows, job);
  if (ok) matrix->shape = more->shape;
  for (size_t i = 0; ok && i < count; i++) {
    size_t row = rows[i] == NOT_FOUND ? add_row(matrix, array_peek(&more->units.ids, i)) : rows[i];
    array_set(&matrix->counts, row,
              array_peek(&matrix->counts, row) + array_peek(&more->counts, i));
    for (Span added = matrix_synapses(more, i); added.first < added.end; added.first++)
      add_to_synapse(matrix, row, matrix_object(more, added.first),
                     array_peek(&more->data, added.first));
  }
  free(rows);
  return ok;
}

// Sorting by id needs all 64 bits of a key, so each row is looked up again.
bool matrix_sort_added(const Matrix *matrix, Matrix *sorted) {
  size_t count = matrix->units.added, first = matrix_rows(matrix) - count;
  *sorted = (Matrix){matrix->shape, .indices = matrix->indices, .data = matrix->data};
  sorted->indices.owned = sorted->data.owned = 0;
  if (!array_new(&sorted->units.ids, KIND_UNSIGNED, sizeof(uint64_t), 2 * count) ||
      !array_new(&sorted->counts, KIND_UNSIGNED, matrix->counts.width, count) ||
      !array_new(&sorted->indptr, KIND_SIGNED, matrix->indptr.width, count) ||
      !array_new(&sorted->headroom.ends, KIND_SIGNED, matrix->indptr.width, count))
    return false;
  uint64_t *ids = sorted->units.ids.data;
  for (size_t i = 0; i < count; i++) ids[i] = array_peek(&matrix->units.ids, first + i);
  sort_keys(ids, count, ids + count);
  sorted->units.ids.count = count;
  for (size_t i = 0; i < count; i++) {
    size_t row = index_find(&matrix->units, ids[i]);
    Span synapses = matrix_synapses(matrix, row);
    array_set(&sorted->counts, i, array_peek(&matrix->counts, row));
    array_set(&sorted->indptr, i, synapses.first);
    array_set(&sorted->headroom.ends, i, synapses.end);
  }
  return true;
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
  headroom_free(&matrix->headroom);
  Array *arrays[] = {&matrix->pools,   &matrix->counts, &matrix->indptr,
                     &matrix->indices, &matrix->data,   &matrix->totals};
  for (size_t i = 0; i < LENGTH(arrays); i++) array_free(arrays[i]);
}
