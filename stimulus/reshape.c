#include "stimulus/reshape.h"

#include <string.h>

#include "signal/pattern_kind.h"
#include "stimulus/decoys.h"

enum { FEWEST = 10 };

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

// Gives the length of the path.
static double measure_steps(const Feature *path, size_t count, double *steps) {
  double length = 0;
  for (size_t i = 0; i + 1 < count; i++)
    length += steps[i] = features_distance(&path[i], &path[i + 1]);
  return length;
}

// Whether three quarters of the turns are under 60 degrees or, as in a polygon with few features a
// side, half are under 10.
static bool is_curve(const Feature *path, size_t count, const double *steps) {
  size_t gentle = 0, straight = 0;
  for (size_t i = 0; i + 2 < count; i++) {
    const Feature *a = &path[i], *b = a + 1, *c = a + 2;
    double dot = (b->x - a->x) * (c->x - b->x) + (b->y - a->y) * (c->y - b->y);
    gentle += dot > cos(radians(60)) * steps[i] * steps[i + 1];
    straight += dot > cos(radians(10)) * steps[i] * steps[i + 1];
  }
  return 4 * gentle >= 3 * (count - 2) || 2 * straight >= count - 2;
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

// Before the path's start or past its end, it carries straight on.
static Feature place_along(const Feature *path, size_t count, const double *steps, double along) {
  size_t at = 0;
  while (at + 2 < count && along > steps[at]) along -= steps[at++];
  double share = steps[at] > 0 ? along / steps[at] : 0;
  Feature placed = path[at];
  placed.x += share * (path[at + 1].x - path[at].x);
  placed.y += share * (path[at + 1].y - path[at].y);
  return placed;
}

// Resizes the path, and stretches it in some direction by at least `least`.
static void stretch(Feature *path, size_t count, double least, Random *random) {
  double size = random_between(random, 0.8, 1.2), strain = random_between(random, least, 0.3),
         turn = random_between(random, 0, 2 * M_PI), c = strain * cos(turn), s = strain * sin(turn);
  for (Feature *at = path; at < path + count; at++) {
    double x = at->x, y = at->y;
    at->x = size * (x + c * x + s * y);
    at->y = size * (y + s * x - c * y);
  }
}

bool decoy_reshape(FeatureMap view, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  decoy->count = 0;
  if (count < FEWEST || count > MOST_REARRANGED) return true;
  Feature path[MOST_REARRANGED];
  memcpy(path, view.at, count * sizeof *path);
  thread(path, count);
  double steps[MOST_REARRANGED] = {0}, new_steps[MOST_REARRANGED];
  double length = measure_steps(path, count, steps);
  if (!is_curve(path, count, steps) || is_in_rows(path, count, steps)) return true;
  // New steps would not keep a regular polygon from being a near-copy of itself.
  stretch(path, count, pattern_is_symmetric(view) ? 0.06 : 0, random);
  double growth = measure_steps(path, count, new_steps) / length;
  // The features start up to half a step from where they did.
  double along = random_between(random, -0.5, 0.5) * length / (double)count;
  for (size_t left = count; left--;) {
    if (!list_push(decoy, place_along(path, count, new_steps, growth * along))) return false;
    if (left) along += draw(steps, left, random);
  }
  return true;
}
