#include "verify/cloud.h"

#include <stdlib.h>

static bool cloud_reserve(Cloud *cloud, int count) {
  size_t room = (size_t)count + LANES;
  if (room <= cloud->room) return true;
  float *block = reallocarray(cloud->x, room, 3 * sizeof(float));
  if (!block) return false;
  *cloud =
      (Cloud){.x = block, .y = block + room, .type = (uint32_t *)(block + 2 * room), .room = room};
  return true;
}

VECTORISED static void cloud_fill(Cloud *cloud, FeatureMap map, double unit) {
  cloud->map = map;
  cloud->count = map.count;
  Spread spread = cloud->spread = spread_of(map);
  double per_unit = 1 / unit;
  for (int i = 0; i < map.count; i++) {
    float x = (float)((map.at[i].x - spread.x) * per_unit),
          y = (float)((map.at[i].y - spread.y) * per_unit);
    cloud->x[i] = map.at[i].strength > 0 ? CLAMP(x, -FURTHEST, FURTHEST) : FAR_AWAY;
    cloud->y[i] = CLAMP(y, -FURTHEST, FURTHEST);
    cloud->type[i] = map.at[i].type;
  }
  for (int i = map.count; i < map.count + LANES; i++) {
    cloud->x[i] = FAR_AWAY;
    cloud->y[i] = 0;
    cloud->type[i] = 0;
  }
}

bool cloud_set(Cloud *cloud, FeatureMap map, double unit) {
  if (!cloud_reserve(cloud, map.count)) return false;
  cloud_fill(cloud, map, unit);
  return true;
}
