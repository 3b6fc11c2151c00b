// Holds matrix_merge to counts kept in a plain table.
#include "learn/merge.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(merge);

enum { UNITS = 600, OBJECTS = 40, THREADS = 3 };

typedef struct {
  uint64_t count[UNITS], with[UNITS][OBJECTS];
} Table;

static uint64_t id_of(Shape shape, size_t unit) {
  return shape.pools * shape.pool_units - 1 -
         (UNITS - 1 - unit) * (shape.pools * shape.pool_units / UNITS);
}

// Units may fire twice in an exposure, and the first fire so often that their counts need two
// bytes.
static Tally tally_of(Shape shape, int exposures, Table *table, Random *random) {
  Tally tally;
  must(tally_open(&tally, shape, THREADS));
  for (int exposure = 0; exposure < exposures; exposure++) {
    uint32_t first = (uint32_t)random_below(random, OBJECTS),
             labels[] = {first, (first + 7) % OBJECTS};
    size_t label_count = exposure % 2 ? 1 : 2;
    bool fired[UNITS] = {0};
    Firing firings[8];
    for (size_t i = 0; i < LENGTH(firings); i++) {
      size_t unit = random_below(random, i < 4 ? 3 : UNITS);
      firings[i] = (Firing){.unit = id_of(shape, unit)};
      table->count[unit] += !fired[unit];
      for (size_t at = 0; at < label_count; at++) table->with[unit][labels[at]] += !fired[unit];
      fired[unit] = true;
    }
    must(tally_declare(&tally, labels, label_count) &&
         tally_add(&tally, exposure % THREADS, (size_t)exposure,
                   (Volley){firings, LENGTH(firings)}));
  }
  return tally;
}

static Matrix matrix_of(Shape shape, int exposures, Table *table, Random *random) {
  Tally tally = tally_of(shape, exposures, table, random);
  Matrix matrix;
  must(matrix_merge(&matrix, &(Merge){.shape = shape, .tally = &tally}, JOB));
  tally_free(&tally);
  return matrix;
}

static void must_equal(const Matrix *matrix, const Table *table) {
  size_t rows = 0, synapses = 0, wrong = 0;
  for (size_t unit = 0; unit < UNITS; unit++) {
    uint64_t id = id_of(matrix->shape, unit);
    size_t row = index_find(&matrix->units, id), before = synapses;
    for (uint32_t object = 0; object < OBJECTS; object++) {
      synapses += table->with[unit][object] > 0;
      wrong +=
          (row == NOT_FOUND ? 0 : matrix_count(matrix, row, object)) != table->with[unit][object];
    }
    if (synapses == before) continue;
    wrong += row != rows++ || array_get(&matrix->counts, row) != table->count[unit] ||
             array_get(&matrix->pools, row) != id / matrix->shape.pool_units;
  }
  cr_assert(wrong == 0 && matrix_rows(matrix) == rows && matrix->data.count == synapses);
}

Test(merge, adds_a_tally_to_renumbered_matrices) {
  const Shape shapes[] = {{1, UNITS, OBJECTS}, {3, 1001, OBJECTS}, {32, 1ULL << 48, OBJECTS}};
  uint32_t reversed[OBJECTS];
  for (uint32_t i = 0; i < OBJECTS; i++) reversed[i] = OBJECTS - 1 - i;
  Random random = seeded(1);
  for (size_t i = 0; i < LENGTH(shapes); i++) {
    test_job.threads = 1 + 3 * (int)i;
    static Table all, other;
    all = other = (Table){0};
    Matrix first = matrix_of(shapes[i], 200, &all, &random), merged;
    Matrix second = matrix_of(shapes[i], 100, &other, &random);
    must_equal(&first, &all);
    for (size_t unit = 0; unit < UNITS; unit++) {
      all.count[unit] += other.count[unit];
      for (size_t q = 0; q < OBJECTS; q++) all.with[unit][reversed[q]] += other.with[unit][q];
    }
    Tally tally = tally_of(shapes[i], 300, &all, &random);
    Source sources[] = {{&first, NULL}, {&second, reversed}};
    must(matrix_merge(&merged, &(Merge){shapes[i], sources, 2, &tally}, JOB));
    must_equal(&merged, &all);
    cr_assert(all.count[0] > UINT8_MAX);
    tally_free(&tally), matrix_free(&first), matrix_free(&second), matrix_free(&merged);
  }
}

Test(merge, pruning_removes_weak_synapses_and_keeps_unit_counts) {
  static Table table;
  Shape shape = {2, 5000, OBJECTS};
  Random random = seeded(2);
  Matrix matrix = matrix_of(shape, 1000, &table, &random), pruned;
  must(matrix_merge(&pruned, &(Merge){shape, &(Source){&matrix, NULL}, 1, .pruned = 1}, JOB));
  for (size_t unit = 0; unit < UNITS; unit++)
    for (size_t q = 0; q < OBJECTS; q++) table.with[unit][q] *= table.with[unit][q] > 1;
  must_equal(&pruned, &table);
  cr_assert(matrix_rows(&pruned) > 0 && matrix_rows(&pruned) < matrix_rows(&matrix));
  matrix_free(&matrix), matrix_free(&pruned);
}

Test(merge, decay_rounds_each_count_without_bias) {
  static Table table;
  Shape shape = {2, 5000, OBJECTS};
  Random random = seeded(3);
  Matrix matrix = matrix_of(shape, 3000, &table, &random), left;
  must(matrix_merge(&left, &(Merge){shape, &(Source){&matrix, NULL}, 1, .decay = 0.3}, JOB));
  double before = 0, after = 0;
  size_t wrong = 0;
  for (size_t unit = 0; unit < UNITS; unit++) {
    size_t row = index_find(&left.units, id_of(shape, unit));
    for (uint32_t q = 0; q < OBJECTS; q++) {
      uint64_t count = row == NOT_FOUND ? 0 : matrix_count(&left, row, q);
      before += (double)table.with[unit][q], after += (double)count;
      wrong += !is_near((double)count, 0.7 * (double)table.with[unit][q], 1) ||
               (count && count > array_get(&left.counts, row));
    }
  }
  cr_assert(wrong == 0);
  must_be_near(after / before, 0.7, 0.01);
  matrix_free(&matrix), matrix_free(&left);
}
