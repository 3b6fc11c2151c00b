#include "signal/geometry.h"

#include "base/sort.h"

enum { SAMPLES = 31, FEWEST_WITH_A_WILD_ONE = 5 };

// Of the features within `reach` of one place, but for those with the coordinate `skipped`.
// Measuring from there keeps one pass accurate, however far out they lie. Gives the furthest one's
// squared distance too.
static ALWAYS_INLINE Spread spread_around(FeatureMap map, Feature place, double reach,
                                          double skipped, double *furthest) {
  Spread sums = {0};
  int count = 0;
  for (int i = 0; i < map.count; i++) {
    double x = map.at[i].x - place.x, y = map.at[i].y - place.y;
    *furthest = MAX(*furthest, x * x + y * y);
    if (x * x + y * y > reach * reach || map.at[i].x == skipped || map.at[i].y == skipped) continue;
    sums = (Spread){sums.x + x, sums.y + y, sums.xx + x * x, sums.xy + x * y, sums.yy + y * y};
    count++;
  }
  double share = 1.0 / count, x = sums.x * share, y = sums.y * share;
  return (Spread){place.x + x,
                  place.y + y,
                  MAX(sums.xx * share - x * x, 0),
                  sums.xy * share - x * y,
                  MAX(sums.yy * share - y * y, 0),
                  count < map.count ? reach : INFINITY};
}

// With a wild feature, half of any pairing of the features is far closer than the furthest is from
// the first. That is rare without one, and much quicker to test than a median is to find.
static bool may_hold_wild_features(FeatureMap map, double furthest) {
  const double closer = (WILD_RADII - 1) / 2.0;
  int pairs = map.count / 2, close = 0;
  for (int i = 0; i < pairs; i++)
    close +=
        features_squared_distance(&map.at[i], &map.at[pairs + i]) * (closer * closer) < furthest;
  return map.count >= FEWEST_WITH_A_WILD_ONE && 2 * close >= pairs;
}

static Spread spread_of_the_bulk(FeatureMap map) {
  int count = MIN(map.count, SAMPLES);
  double xs[SAMPLES] = {0}, ys[SAMPLES] = {0}, distances[SAMPLES] = {0}, furthest = 0;
  for (int i = 0; i < count; i++) {
    xs[i] = map.at[i * map.count / count].x;
    ys[i] = map.at[i * map.count / count].y;
  }
  Feature median = feature_at(quantile(xs, count, 0.5), quantile(ys, count, 0.5));
  for (int i = 0; i < count; i++)
    distances[i] = features_squared_distance(&map.at[i * map.count / count], &median);
  double radius = sqrt(quantile(distances, count, 0.75));
  return spread_around(map, median, radius > 0 ? WILD_RADII * radius : INFINITY, NAN, &furthest);
}

Spread spread_of(FeatureMap map) {
  if (!map.count) return (Spread){.reach = INFINITY};
  double furthest = 0;
  Spread all = spread_around(map, map.at[0], INFINITY, NAN, &furthest);
  if (!may_hold_wild_features(map, furthest)) return all;
  Spread bulk = spread_of_the_bulk(map);
  return isinf(bulk.reach) ? all : bulk;
}

Spread spread_without(FeatureMap map, double coordinate) {
  double furthest = 0;
  for (const Feature *at = map.at; at < map.at + map.count; at++)
    if (at->x != coordinate && at->y != coordinate)
      return spread_around(map, *at, INFINITY, coordinate, &furthest);
  return (Spread){0};
}

double spacing_of(FeatureMap map) {
  double distances[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) {
    const Feature *from = &map.at[sample * map.count / SAMPLES];
    double least = INFINITY;
    for (const Feature *to = map.at; to < map.at + map.count; to++)
      if (features_squared_distance(from, to) > 0)
        least = MIN(least, features_squared_distance(from, to));
    distances[sample] = sqrt(least);
  }
  return quantile(distances, SAMPLES, 0.5);
}

bool features_have_trait(const Feature *features, size_t count, Trait trait) {
  for (size_t i = 0; i < count; i++)
    if (trait == TRAIT_TYPE ? features[i].type != 0 : !isnan(features[i].angle)) return true;
  return false;
}

bool features_copy(Features *copy, FeatureMap *map) {
  copy->count = 0;
  bool ok = list_append(copy, map->at, (size_t)map->count);
  *map = (FeatureMap){copy->at, (int)copy->count};
  return ok;
}
