// The sizes of scenes, and the automatic tile that follows from them.
#pragma once

#include "net/net.h"

// Sizes that differ by this factor are taken to be in different units.
enum { OTHER_UNITS = 10 };

static inline bool net_depends_on_size(const Net *net) {
  return net->shifter.params.frame != FRAME_PAIR_SCALE && !net->shifter.params.standardize;
}

static inline bool are_in_other_units(double size, double other) {
  return size > 0 && other > 0 && fmax(size / other, other / size) >= OTHER_UNITS;
}

// The RMS radius. 0 if the map has no extent.
static inline double size_of_map(FeatureMap map) { return spread_radius(spread_of(map)); }
// The median of that over a sample of the scenes, or of the stored views. 0 if none has an extent,
// or if a sentinel distorts the scenes.
double size_of_scenes(const Scenes *scenes);
double size_of_views(const Views *views);

// Sets an automatic tile from the first scenes that the network meets.
void net_measure_tile(Net *net, const Scenes *scenes);
// The same for scenes that may be images.
bool net_look_and_measure_tile(Net *net, const Scenes *scenes, Job *job);
