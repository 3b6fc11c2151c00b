#include "stimulus/polar.h"

#include "signal/pattern_kind.h"
#include "stimulus/decoys.h"

// The centre is sought from the first few features, and judged by some more.
enum { FEWEST = 6, MOST_PAIRED = 8, MOST_CHECKED = 24 };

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
  double radii[MOST_CHECKED];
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
  view.count = MIN(view.count, MOST_CHECKED);
  fewest->count = view.count;
  const Feature *end = view.at + MIN(view.count, MOST_PAIRED);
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

static Feature draw_site(FeatureMap view, const Rings *rings, Random *random) {
  uint64_t count = (uint64_t)view.count, c = random_below(random, count);
  const Feature *a = &view.at[(c + 1 + random_below(random, count - 1)) % count];
  const Feature *b = &view.at[(c + 1 + random_below(random, count - 1)) % count];
  double angle = direction_to(rings, a) + direction_to(rings, b) - direction_to(rings, &view.at[c]);
  double radius = rings->radii[random_below(random, (uint64_t)rings->count)];
  Feature site = *a;
  site.x = rings->centre.x + radius * cos(angle);
  site.y = rings->centre.y + radius * sin(angle);
  return site;
}

// A figure such as a pinwheel has so many of its grid's sites that any decoy would be a near-copy.
static bool fills_its_grid(FeatureMap view, const Rings *rings, double apart, Random *random) {
  enum { DRAWN = 200 };
  int own = 0;
  for (int i = 0; i < DRAWN; i++) own += !map_has_room(view, draw_site(view, rings, random), apart);
  return own > 0.4 * DRAWN;
}

bool decoy_polar(FeatureMap view, double apart, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  Rings rings = {0};
  decoy->count = 0;
  if (count < FEWEST || count > MOST_REARRANGED || !find_rings(view, &rings)) return true;
  // A feature and its mirror image share a ring about any place on the axis.
  if (rings.count > 1 && pattern_is_symmetric(view)) return true;
  if (fills_its_grid(view, &rings, apart, random)) return true;
  for (size_t tries = 0; decoy->count < count && tries < TRIES_PER_FEATURE * count; tries++) {
    Feature site = draw_site(view, &rings, random);
    if (decoy_has_room(decoy, site, apart) && !list_push(decoy, site)) return false;
  }
  if (decoy->count < count) decoy->count = 0;
  return true;
}
