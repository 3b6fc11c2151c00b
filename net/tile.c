#include "net/tile.h"

#include "base/sort.h"
#include "signal/wild.h"

enum { SAMPLES = 31 };

// Branches are local, so where features are dense, tiles must be fine enough to tell their
// neighbourhoods apart.
static double tiled_length(FeatureMap map, double radius) {
  enum { SPARSE = 40, SPACINGS = 4, DENSEST = 16 };
  if (map.count <= SPARSE) return radius;
  double local = SPACINGS * spacing_of(map);
  return CLAMP(local, radius / DENSEST, radius);
}

// Of the scenes or, if they are NULL, of the views.
static double median_size(const Scenes *scenes, const Views *views, size_t count) {
  double sizes[SAMPLES] = {0};
  int measured = 0;
  for (size_t i = 0, samples = MIN(count, (size_t)SAMPLES); i < samples; i++) {
    size_t at = i * count / samples;
    sizes[measured] = size_of_map(scenes ? scenes_map(scenes, at) : views_map(views, at));
    measured += sizes[measured] > 0;
  }
  return measured ? quantile(sizes, measured, 0.5) : 0;
}

double size_of_scenes(const Scenes *scenes) {
  return scenes_find_sentinel(scenes, 0).feature ? 0
                                                 : median_size(scenes, NULL, scenes_count(scenes));
}

double size_of_views(const Views *views) { return median_size(NULL, views, views_count(views)); }

void net_measure_tile(Net *net, const Scenes *scenes) {
  DendriteParams *dendrite = &net->dendrites.params;
  if (!isnan(dendrite->tile)) return;
  double sum = 0, measured = 0,
         largest = OTHER_UNITS * (median_size(scenes, NULL, scenes_count(scenes)) ?: INFINITY);
  for (size_t i = 0; i < scenes_count(scenes); i++) {
    double size = size_of_map(scenes_map(scenes, i));
    if (!(size > 0 && size < largest)) continue;
    sum += tiled_length(scenes_map(scenes, i), size);
    measured++;
  }
  if (!measured) return;
  // Three digits are easy to type again, as a network that is to be merged with this one needs.
  double tile = CLAMP(dendrite->tile_share * sum / measured, 1e-12, 1e12),
         decimals = 2 - floor(log10(tile));
  double scale = pow(10, fabs(decimals));
  dendrite->tile = decimals > 0 ? rint(tile * scale) / scale : rint(tile / scale) * scale;
  net_configure(net);
}

bool net_look_and_measure_tile(Net *net, const Scenes *scenes, Job *job) {
  bool looking = scenes->pictures.count && isnan(net->dendrites.params.tile);
  Scenes seen = {0};
  bool ok = !looking || scenes_add_seen(&seen, scenes, net_vision(net), job);
  if (ok) net_measure_tile(net, looking ? &seen : scenes);
  scenes_free(&seen);
  return ok;
}
