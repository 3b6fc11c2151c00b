#include "verify/packed_features.h"

#include <stdlib.h>

static bool packed_reserve(PackedFeatures *packed, int count) {
  size_t room = (size_t)count + LANES;
  if (room <= packed->room) return true;
  float *block = reallocarray(packed->x, room, 3 * sizeof(float));
  if (!block) return false;
  *packed = (PackedFeatures){
      .x = block, .y = block + room, .type = (uint32_t *)(block + 2 * room), .room = room};
  return true;
}

VECTORISED static void packed_fill(PackedFeatures *packed, FeatureMap map, double unit) {
  packed->map = map;
  packed->count = map.count;
  Spread spread = packed->spread = spread_of(map);
  double per_unit = 1 / unit;
  for (int i = 0; i < map.count; i++) {
    float x = (float)((map.at[i].x - spread.x) * per_unit),
          y = (float)((map.at[i].y - spread.y) * per_unit);
    packed->x[i] = map.at[i].strength > 0 ? CLAMP(x, -FURTHEST, FURTHEST) : FAR_AWAY;
    packed->y[i] = CLAMP(y, -FURTHEST, FURTHEST);
    packed->type[i] = map.at[i].type;
  }
  for (int i = map.count; i < map.count + LANES; i++) {
    packed->x[i] = FAR_AWAY;
    packed->y[i] = 0;
    packed->type[i] = 0;
  }
}

bool packed_set(PackedFeatures *packed, FeatureMap map, double unit) {
  if (!packed_reserve(packed, map.count)) return false;
  packed_fill(packed, map, unit);
  return true;
}
