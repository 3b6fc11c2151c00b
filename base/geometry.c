#include "base/geometry.h"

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
