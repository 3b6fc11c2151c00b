#include "verify/regularity.h"

#include "verify/chance.h"

// The prior, and in a regular scene the chances that a step is repeated, that a line is continued,
// and that a feature does neither.
static const double PRIOR = 0.25, REPEATS = 0.4, CONTINUES = 0.2, NEITHER = 0.4;
// A match of more features is far beyond chance in any case, and so many are enough to tell a row.
enum { MOST_SWEPT = 64 };

typedef struct {
  float x, y, from_start;
  float step_x, step_y;
} Swept;

// From the feature that is furthest from the first, which is at one end of the match.
static void sweep(const Aligner *aligner, size_t count, Swept *swept) {
  const PackedFeatures *model = &aligner->model;
  Placement by = aligner->placement;
  float size = sqrtf(squared(by.cos, by.sin)), furthest = -1, x = 0, y = 0;
  for (size_t i = 0; i < count; i++) {
    int own = aligner->pairs[i].view, first = aligner->pairs[0].view;
    float apart = squared(model->x[own] - model->x[first], model->y[own] - model->y[first]);
    if (apart > furthest) furthest = apart, x = model->x[own], y = model->y[own];
  }
  for (size_t i = 0; i < count; i++) {
    int own = aligner->pairs[i].view;
    Swept next = {size * (model->x[own] - x), size * (model->y[own] - y)};
    next.from_start = squared(next.x, next.y);
    keep_best(swept, i, SIZE_MAX, next, next.from_start < other.from_start);
  }
}

static const Swept *nearest_before(const Swept *first, const Swept *own) {
  const Swept *nearest = first;
  for (const Swept *other = first; other < own; other++)
    if (squared(other->x - own->x, other->y - own->y) <
        squared(nearest->x - own->x, nearest->y - own->y))
      nearest = other;
  return nearest;
}

// 1 for no distance, and falling as the errors of a match do.
static double closeness(double squared_distance, double error) {
  double squared_errors = squared_distance / (error * error);
  return squared_errors < 16 ? exp(-squared_errors / 2) : 0;
}

double regularity_of_match(const Aligner *aligner, size_t count, double error) {
  Swept swept[MOST_SWEPT + 1];
  count = MIN(count, MOST_SWEPT);
  sweep(aligner, count, swept);
  double scattered =
      aligner->scene.count / room_around(aligner, LEAST_ERROR).area * M_PI * M_E * error * error;
  double ratio = 1;
  for (Swept *own = swept + 1; own < swept + count; own++) {
    const Swept *before = nearest_before(swept, own);
    float x = own->step_x = own->x - before->x, y = own->step_y = own->y - before->y;
    if (own == swept + 1) continue;
    double repeats = 0, continues = 0;
    for (const Swept *other = swept + 1; other < own; other++)
      repeats += closeness(MIN(squared(other->step_x - x, other->step_y - y),
                               squared(other->step_x + x, other->step_y + y)),
                           error);
    // A feature on the line must still be met at the right place along it.
    float longer = MAX(squared(x, y), squared(before->step_x, before->step_y));
    float cross = x * before->step_y - y * before->step_x;
    if (before != swept && longer > 0)
      continues = closeness(cross * cross / longer, error) * fmin(2 * error / sqrtf(longer), 1);
    double regular = REPEATS * repeats / (double)(own - swept - 1) + CONTINUES * continues;
    ratio = fmin(ratio * (NEITHER + regular / scattered), 1e200);
  }
  return log1p(PRIOR * ratio);
}
