#include "verify/midlines.h"

float midlines_find(FeatureMap map, const EdgeMap *edges, float widest, Features *middles) {
  middles->count = 0;
  if (!list_append(middles, map.at, (size_t)map.count)) return NAN;
  int moved = 0;
  for (int i = 0; i < map.count; i++) {
    const Edgel *edgel = &edges->edgels.at[i];
    double half = edgel->contrast > 0 ? edges->pixel * line_width_at(edges, edgel, widest) / 2 : 0;
    middles->at[i].x += half * edgel->normal_x;
    middles->at[i].y += half * edgel->normal_y;
    moved += half != 0;
  }
  return (float)moved / (float)MAX(map.count, 1);
}
