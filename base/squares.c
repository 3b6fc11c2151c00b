#include "base/squares.h"

#include <lapacke.h>

// By columns, LAPACK's upper triangle is the lower one by rows. That layout needs no copy.
bool squares_solve(double *normal, size_t size, double *sides, size_t side_count) {
  return !size || LAPACKE_dppsv_work(LAPACK_COL_MAJOR, 'U', (int)size, (int)side_count, normal,
                                     sides, (int)size) == 0;
}
