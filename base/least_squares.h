// Linear least squares, by the normal equations.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A symmetric matrix is stored as its lower triangle, row by row.
static inline size_t packed_at(size_t row, size_t column) { return row * (row + 1) / 2 + column; }

// Solves normal x = side for each of `side_count` sides, which follow one another and are replaced
// by the solutions. The matrix is overwritten. False unless it is positive definite.
bool least_squares_solve(double *normal, size_t size, double *sides, size_t side_count);
