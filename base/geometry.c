#include "base/geometry.h"

Spread spread_of(FeatureMap map) {
  Spread spread = {0};
  double share = 1.0 / MAX(map.count, 1);
  for (int i = 0; i < map.count; i++) {
    spread.x += share * map.at[i].x;
    spread.y += share * map.at[i].y;
  }
  for (int i = 0; i < map.count; i++) {
    double x = map.at[i].x - spread.x, y = map.at[i].y - spread.y;
    spread.xx += share * x * x;
    spread.xy += share * x * y;
    spread.yy += share * y * y;
  }
  return spread;
}
