// The sizes of scenes, and the automatic tile that follows from them.
#pragma once

#include "net/net.h"

// Sizes that differ by this factor are taken to be in different units.
enum { OTHER_UNITS = 10 };

static inline bool net_depends_on_size(const Net *net) {
  return net->shifter.params.frame != FRAME_PAIR_SCALE && !net->shifter.params.standardize;
}

// The length that a tile for this map would be a share of. 0 if it has no extent.
double size_of_map(FeatureMap map);
// The median of that over a sample of the scenes, or of the stored views. 0 if none has an extent.
double size_of_scenes(const Scenes *scenes);
double size_of_views(const Views *views);

// Sets an automatic tile from the first scenes that the network meets.
void net_measure_tile(Net *net, const Scenes *scenes);
// The same for scenes that may be images.
bool net_look_and_measure_tile(Net *net, const Scenes *scenes, Job *job);
