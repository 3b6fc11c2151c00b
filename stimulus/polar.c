#include "stimulus/polar.h"

#include "stimulus/decoys.h"

// The centre is sought from the first few features, and judged by some more.
enum { FEWEST = 6, SEEKERS = 8, JUDGES = 24 };

// The place that is as far from a as from b, and as far from c as from d. It is not finite if the
// two chords are parallel.
static Feature meeting_of_bisectors(Feature a, Feature b, Feature c, Feature d) {
  double x1 = b.x - a.x, y1 = b.y - a.y, x2 = d.x - c.x, y2 = d.y - c.y;
  double along =
      (x2 * (c.x + d.x - a.x - b.x) + y2 * (c.y + d.y - a.y - b.y)) / (2 * (x1 * y2 - y1 * x2));
  return feature_at((a.x + b.x) / 2 - along * y1, (a.y + b.y) / 2 + along * x1);
}

typedef struct {
  Feature centre;
  int count;
  double radii[JUDGES];
} Rings;

static Rings rings_about(Feature centre, FeatureMap view, double within) {
  Rings rings = {centre};
  for (int i = 0; i < view.count; i++) {
    double radius = sqrt(features_squared_distance(&view.at[i], &centre));
    bool is_new = true;
    for (int j = 0; j < rings.count; j++) is_new &= fabs(radius - rings.radii[j]) > within;
    if (is_new) rings.radii[rings.count++] = radius;
  }
  return rings;
}

// Any two pairs of features share rings about some place, and chance adds a few more. So it is
// false unless the rings have two features each, on average.
static bool find_rings(FeatureMap view, Rings *fewest) {
  Spread spread = spread_of(view);
  Feature middle = feature_at(spread.x, spread.y);
  double radius = spread_radius(spread);
  fewest->count = view.count = MIN(view.count, JUDGES);
  const Feature *end = view.at + MIN(view.count, SEEKERS);
  for (const Feature *a = view.at; a < end; a++)
    for (const Feature *b = a + 1; b < end; b++)
      for (const Feature *c = a; c < end; c++)
        for (const Feature *d = c + 1; d < end; d++) {
          Feature centre = meeting_of_bisectors(*a, *b, *c, *d);
          if (!(features_squared_distance(&centre, &middle) < 4 * radius * radius)) continue;
          Rings rings = rings_about(centre, view, 0.005 * radius);
          if (rings.count < fewest->count) *fewest = rings;
        }
  return 2 * fewest->count <= view.count;
}

static double direction_to(const Rings *rings, const Feature *feature) {
  return atan2(feature->y - rings->centre.y, feature->x - rings->centre.x);
}

bool decoy_polar(FeatureMap view, double apart, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  Rings rings = {0};
  decoy->count = 0;
  if (count < FEWEST || count > MOST_RECOMBINED || !find_rings(view, &rings)) return true;
  for (size_t tries = 0; decoy->count < count && tries < TRIES_PER_FEATURE * count; tries++) {
    const Feature *a = &view.at[random_below(random, count)];
    const Feature *b = &view.at[random_below(random, count)];
    const Feature *c = &view.at[random_below(random, count)];
    if (a == c || b == c) continue;
    double angle = direction_to(&rings, a) + direction_to(&rings, b) - direction_to(&rings, c);
    double radius = rings.radii[random_below(random, (uint64_t)rings.count)];
    Feature moved = *a;
    moved.x = rings.centre.x + radius * cos(angle);
    moved.y = rings.centre.y + radius * sin(angle);
    if (decoy_has_room(decoy, moved, apart) && !list_push(decoy, moved)) return false;
  }
  if (decoy->count < count) decoy->count = 0;
  return true;
}
