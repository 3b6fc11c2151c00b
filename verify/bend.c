// Two points lie at the squared distance
//
//   d = |p - q|^2 + TURN sin^2 (the angle between their lines)  (+ STRANGER if their types differ)
//
// A bend moves p to p + sum of w_k f_k(p), where the f are 1, x, y and a grid of Gaussians. It is
// found in rounds, with sigma shrinking. Each pair of points has the affinity
//
//   exp(-(d + SURROUND |their surrounds' difference|^2) / 2 sigma^2)
//
// Every point of either figure shares one vote among the other's, by affinity, and holds it back if
// none is near. The w then minimise the mean of |p - q|^2 over the votes, plus stiffness |w|^2.
#include "verify/bend.h"

#include <string.h>

#include "base/least_squares.h"

enum { ROUNDS = 8, COLUMNS = 2 * LANES };

// Lengths are in the figures' RMS radius.
static const float TURN = 0.12f, STRANGER = 1, SURROUND = 0.25f, ABSTAINING = 0.01f;
static const float FIRST_SIGMA = 0.3f, LAST_SIGMA = 0.15f;
static const float GRID_REACH = 1.2f, BASIS_WIDTH = 0.55f;
static const double LINEAR_STIFFNESS = 2.5, SHIFT_STIFFNESS = 0.05;  // as multiples of a Gaussian's

// What the votes ask of each point: their sum, and their weighted sum of displacements.
typedef struct {
  float weight[MOST_FIGURE_POINTS], x[MOST_FIGURE_POINTS], y[MOST_FIGURE_POINTS];
} Pulls;

static ALWAYS_INLINE float distance_between(const StandardFigure *a, int i, const StandardFigure *b,
                                            int j) {
  float sine = a->along_x[i] * b->along_y[j] - a->along_y[i] * b->along_x[j];
  return squared(a->x[i] - b->x[j], a->y[i] - b->y[j]) + TURN * sine * sine +
         (a->type[i] == b->type[j] ? 0 : STRANGER);
}

// Sums are kept lane by lane and added up in one order, so every vector width rounds alike.
static ALWAYS_INLINE float dot(const float *a, const float *b, int padded) {
  float sums[LANES] = {0};
  for (int first = 0; first < padded; first += LANES)
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) sums[lane] += a[first + lane] * b[first + lane];
#pragma GCC unroll 4
  for (int half = LANES / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; lane++) sums[lane] += sums[lane + half];
  return sums[0];
}

static ALWAYS_INLINE void lay_bases(const StandardFigure *figure, int point, float *bases,
                                    float *slopes) {
  const float step = 2 * GRID_REACH / (BEND_GRID - 1), sharpness = 1 / (BASIS_WIDTH * BASIS_WIDTH);
  float x = figure->x[point], y = figure->y[point];
  float along_x = figure->along_x[point], along_y = figure->along_y[point];
  memcpy(bases, (float[COLUMNS]){1, x, y}, COLUMNS * sizeof *bases);
  memcpy(slopes, (float[COLUMNS]){0, along_x, along_y}, COLUMNS * sizeof *slopes);
  for (int k = 0; k < BEND_GRID * BEND_GRID; k++) {
    int column = k % BEND_GRID, row = k / BEND_GRID;
    float dx = x + GRID_REACH - step * (float)column, dy = y + GRID_REACH - step * (float)row;
    float exponent = sharpness * squared(dx, dy) / 2;
    bases[3 + k] = bell(exponent);
    slopes[3 + k] = sharpness * (dx * along_x + dy * along_y) * bell_slope(exponent);
  }
}

VECTORISED static void prepare(BendScratch *restrict scratch, const StandardFigure *figure,
                               const StandardFigure *target) {
  for (int i = 0; i < figure->count; i++) {
    lay_bases(figure, i, scratch->bases[i], scratch->slopes[i]);
#pragma omp simd
    for (int j = 0; j < target->padded; j++) {
      float sum = 0;
      for (int moment = 0; moment < SURROUND_MOMENTS; moment++) {
        float difference = figure->surround[moment][i] - target->surround[moment][j];
        sum += difference * difference;
      }
      scratch->unlikeness[i][j] = SURROUND * sum;
    }
  }
}

VECTORISED static void vote(BendScratch *restrict scratch, const StandardFigure *figure,
                            const StandardFigure *bent, const StandardFigure *target, float sigma,
                            Pulls *restrict pulls) {
  float sharpness = 1 / (2 * sigma * sigma), theirs[MOST_FIGURE_POINTS] = {0};
  float real[MOST_FIGURE_POINTS] = {0};
  int padded = target->padded;
  for (int j = 0; j < target->count; j++) real[j] = 1;
  for (int i = 0; i < bent->count; i++)
#pragma omp simd
    for (int j = 0; j < padded; j++) {
      float apart = distance_between(bent, i, target, j) + scratch->unlikeness[i][j];
      theirs[j] += scratch->affinity[i][j] = real[j] * bell(sharpness * apart);
    }
  for (int j = 0; j < padded; j++)
    theirs[j] = 0.5f / (float)target->count / (theirs[j] + ABSTAINING);
  for (int i = 0; i < bent->count; i++) {
    float *votes = scratch->affinity[i];
    float own = 0.5f / (float)bent->count / (dot(votes, real, padded) + ABSTAINING);
    for (int j = 0; j < padded; j++) votes[j] *= own + theirs[j];
    pulls->weight[i] = dot(votes, real, padded);
    pulls->x[i] = dot(votes, target->x, padded) - pulls->weight[i] * figure->x[i];
    pulls->y[i] = dot(votes, target->y, padded) - pulls->weight[i] * figure->y[i];
  }
}

static ALWAYS_INLINE void add_scaled(float *restrict row, float factor, const float *bases) {
#pragma omp simd
  for (int k = 0; k < COLUMNS; k++) row[k] += factor * bases[k];
}

// The rows of the normal equations, and then their two sides.
VECTORISED static void sum_equations(const BendScratch *scratch, int count, const Pulls *pulls,
                                     float rows[restrict BEND_BASES + 2][COLUMNS]) {
  memset(rows, 0, (BEND_BASES + 2) * sizeof *rows);
  for (int i = 0; i < count; i++) {
    const float *bases = scratch->bases[i];
    for (int row = 0; row < BEND_BASES; row++)
      add_scaled(rows[row], pulls->weight[i] * bases[row], bases);
    add_scaled(rows[BEND_BASES], pulls->x[i], bases);
    add_scaled(rows[BEND_BASES + 1], pulls->y[i], bases);
  }
}

// Leaves the weights as they were if the equations cannot be solved.
static void fit(const BendScratch *scratch, int count, const Pulls *pulls, double stiffness,
                float weights[2][COLUMNS]) {
  float rows[BEND_BASES + 2][COLUMNS];
  double normal[BEND_BASES * (BEND_BASES + 1) / 2], sides[2][BEND_BASES];
  sum_equations(scratch, count, pulls, rows);
  for (size_t k = 0; k < BEND_BASES; k++) {
    for (size_t other = 0; other <= k; other++) normal[packed_at(k, other)] = rows[k][other];
    normal[packed_at(k, k)] += stiffness * (k == 0  ? SHIFT_STIFFNESS
                                            : k < 3 ? LINEAR_STIFFNESS
                                                    : 1);
    for (int axis = 0; axis < 2; axis++) sides[axis][k] = rows[BEND_BASES + axis][k];
  }
  if (!least_squares_solve(normal, BEND_BASES, (double *)sides, 2)) return;
  for (int axis = 0; axis < 2; axis++)
    for (int k = 0; k < BEND_BASES; k++) weights[axis][k] = (float)sides[axis][k];
}

VECTORISED static void move(const BendScratch *scratch, const StandardFigure *figure,
                            float weights[2][COLUMNS], StandardFigure *restrict bent) {
  for (int i = 0; i < figure->count; i++) {
    bent->x[i] = figure->x[i] + dot(weights[0], scratch->bases[i], COLUMNS);
    bent->y[i] = figure->y[i] + dot(weights[1], scratch->bases[i], COLUMNS);
    float along_x = figure->along_x[i] + dot(weights[0], scratch->slopes[i], COLUMNS);
    float along_y = figure->along_y[i] + dot(weights[1], scratch->slopes[i], COLUMNS);
    float length = sqrtf(squared(along_x, along_y)) + 1e-9f;
    bent->along_x[i] = along_x / length;
    bent->along_y[i] = along_y / length;
  }
}

void bend_onto(BendScratch *scratch, const StandardFigure *figure, const StandardFigure *target,
               double stiffness, StandardFigure *bent) {
  float weights[2][COLUMNS] = {0};
  Pulls pulls;
  *bent = *figure;
  prepare(scratch, figure, target);
  for (int round = 0; round < ROUNDS; round++) {
    float sigma = FIRST_SIGMA + (LAST_SIGMA - FIRST_SIGMA) * (float)round / (ROUNDS - 1);
    vote(scratch, figure, bent, target, sigma, &pulls);
    fit(scratch, figure->count, &pulls, stiffness, weights);
    move(scratch, figure, weights, bent);
  }
}

VECTORISED static float mean_distance(const StandardFigure *from, const StandardFigure *to) {
  float least[MOST_FIGURE_POINTS], sum = 0;
  for (int i = 0; i < MOST_FIGURE_POINTS; i++) least[i] = INFINITY;
  for (int j = 0; j < to->count; j++)
#pragma omp simd
    for (int i = 0; i < from->padded; i++) {
      float apart = distance_between(from, i, to, j);
      least[i] = MIN(least[i], apart);
    }
  for (int i = 0; i < from->count; i++) sum += least[i];
  return sum / (float)from->count;
}

float figures_misfit(const StandardFigure *a, const StandardFigure *b) {
  return (mean_distance(a, b) + mean_distance(b, a)) / 2;
}

int figure_nearest(const StandardFigure *figure, int point, const StandardFigure *others,
                   float *apart) {
  int nearest = 0;
  *apart = INFINITY;
  for (int j = 0; j < others->count; j++) {
    float distance = distance_between(figure, point, others, j);
    if (distance < *apart) nearest = j;
    *apart = MIN(*apart, distance);
  }
  return nearest;
}
