#include "base/geometry.h"

#include "base/sort.h"

// Measuring from the first feature keeps one pass accurate, however far out the features lie.
Spread spread_of(FeatureMap map) {
  Spread sums = {0};
  if (!map.count) return sums;
  double x0 = map.at[0].x, y0 = map.at[0].y, share = 1.0 / map.count;
  for (int i = 1; i < map.count; i++) {
    double x = map.at[i].x - x0, y = map.at[i].y - y0;
    sums = (Spread){sums.x + x, sums.y + y, sums.xx + x * x, sums.xy + x * y, sums.yy + y * y};
  }
  double x = sums.x * share, y = sums.y * share;
  return (Spread){x0 + x, y0 + y, MAX(sums.xx * share - x * x, 0), sums.xy * share - x * y,
                  MAX(sums.yy * share - y * y, 0)};
}

double spacing_of(FeatureMap map) {
  enum { SAMPLES = 31 };
  uint64_t nearest[SAMPLES], spare[SAMPLES];
  double distances[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) {
    const Feature *from = &map.at[sample * map.count / SAMPLES];
    double least = INFINITY;
    for (const Feature *to = map.at; to < map.at + map.count; to++) {
      double apart = (to->x - from->x) * (to->x - from->x) + (to->y - from->y) * (to->y - from->y);
      if (apart > 0) least = MIN(least, apart);
    }
    distances[sample] = sqrt(least);
    nearest[sample] = sort_key((float)distances[sample], (uint32_t)sample);
  }
  sort_keys(nearest, SAMPLES, spare);
  return distances[(uint32_t)nearest[SAMPLES / 2]];
}
