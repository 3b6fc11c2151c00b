#include "stimulus/rethread.h"

#include <string.h>

enum { FEWEST = 10, MOST = 256 };

// Orders the features as a path, which grows at whichever end has another feature nearest.
static void thread(Feature *path, size_t count) {
  for (size_t length = 1; length < count; length++) {
    size_t nearest = length, place = length;
    double least = INFINITY;
    for (size_t i = length; i < count; i++)
      for (int back = 0; back < 2; back++) {
        double step = features_distance(&path[i], &path[back ? length - 1 : 0]);
        if (step < least) least = step, nearest = i, place = back ? length : 0;
      }
    Feature next = path[nearest];
    memmove(path + place + 1, path + place, (nearest - place) * sizeof *path);
    path[place] = next;
  }
}

// A curvature is that of the circle through three features in a row. False unless three quarters of
// the turns are under 60 degrees.
static bool measure(const Feature *path, size_t count, double *steps, double *curvatures) {
  size_t gentle = 0;
  for (size_t i = 0; i + 1 < count; i++) steps[i] = features_distance(&path[i], &path[i + 1]);
  for (size_t i = 0; i + 2 < count; i++) {
    const Feature *a = &path[i], *b = a + 1, *c = a + 2;
    double cross = (b->x - a->x) * (c->y - b->y) - (b->y - a->y) * (c->x - b->x),
           dot = (b->x - a->x) * (c->x - b->x) + (b->y - a->y) * (c->y - b->y),
           sides = steps[i] * steps[i + 1] * features_distance(a, c);
    curvatures[i] = sides > 0 ? 2 * cross / sides : 0;
    gentle += 2 * dot > steps[i] * steps[i + 1];
  }
  return 4 * gentle >= 3 * (count - 2);
}

// Whether three quarters of the steps are parallel to one of them.
static bool is_in_rows(const Feature *path, size_t count, const double *steps) {
  for (size_t i = 0; i + 1 < count; i++) {
    double x = path[i + 1].x - path[i].x, y = path[i + 1].y - path[i].y;
    size_t parallel = 0;
    for (size_t j = 0; j + 1 < count; j++)
      parallel += fabs(x * (path[j + 1].y - path[j].y) - y * (path[j + 1].x - path[j].x)) <
                  0.02 * steps[i] * steps[j];
    if (4 * parallel >= 3 * (count - 1)) return true;
  }
  return false;
}

// Takes one of the values that are left, and leaves the others at the start of the list.
static double draw(double *values, size_t left, Random *random) {
  size_t at = random_below(random, left);
  double drawn = values[at];
  values[at] = values[left - 1];
  return drawn;
}

// The angle between a chord of a circle and the tangent at its end.
static double off_tangent(double chord, double curvature) {
  return asin(CLAMP(chord * curvature / 2, -1, 1));
}

bool decoy_rethread(FeatureMap view, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  if (count < FEWEST || count > MOST) return true;
  Feature path[MOST];
  memcpy(path, view.at, count * sizeof *path);
  double steps[MOST], curvatures[MOST], heading = 0, last = 0;
  thread(path, count);
  if (!measure(path, count, steps, curvatures) || is_in_rows(path, count, steps)) return true;
  for (size_t i = 1; i < count; i++) {
    double step = draw(steps, count - i, random);
    if (i > 1) {
      double curvature = draw(curvatures, count - i, random);
      heading += off_tangent(last, curvature) + off_tangent(step, curvature);
    }
    path[i].x = path[i - 1].x + step * cos(heading);
    path[i].y = path[i - 1].y + step * sin(heading);
    last = step;
  }
  return features_copy(decoy, &(FeatureMap){path, view.count});
}
