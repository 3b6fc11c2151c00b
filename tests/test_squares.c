#include "base/least_squares.h"
#include "signal/purposes.h"
#include "tests/support.h"

SUITE(squares);

enum { LARGEST = 23, SIDES = 2 };

Test(squares, the_solution_gives_back_each_side) {
  for (size_t size = 1; size <= LARGEST; size++) {
    Random random = random_stream(1, FOR_TRIAL, size, 0);
    double normal[LARGEST * LARGEST] = {0}, sides[SIDES * LARGEST] = {0}, wanted[SIDES * LARGEST];
    for (size_t i = 0; i < SIDES * size; i++) wanted[i] = random_normal(&random);
    for (size_t equation = 0; equation < 3 * size; equation++) {
      double row[LARGEST], values[SIDES] = {0};
      for (size_t i = 0; i < size; i++) row[i] = random_normal(&random);
      for (size_t i = 0; i < SIDES * size; i++) values[i / size] += row[i % size] * wanted[i];
      for (size_t i = 0; i < SIDES * size; i++) sides[i] += row[i % size] * values[i / size];
      for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) normal[packed_at(i, j)] += row[i] * row[j];
    }
    cr_assert(least_squares_solve(normal, size, sides, SIDES));
    for (size_t i = 0; i < SIDES * size; i++) must_be_near(sides[i], wanted[i], 1e-9);
  }
}

Test(squares, a_matrix_that_is_not_positive_definite_is_refused) {
  cr_assert(!least_squares_solve((double[]){1, 2, 1}, 2, (double[]){1, 1}, 1));
  cr_assert(!least_squares_solve((double[]){1, 1, 1}, 2, (double[]){1, 1}, 1));
  cr_assert(!least_squares_solve((double[]){NAN}, 1, (double[]){1}, 1));
}
