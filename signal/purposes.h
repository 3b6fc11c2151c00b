// What each stream of random numbers is for. A new purpose goes last, since its number is a key.
#pragma once

#include "base/random.h"

enum {
  FOR_OBJECTS,
  FOR_EXPOSURE = 2,
  FOR_TRIAL,
  FOR_WIRING,
  FOR_LESION,
  FOR_SHIFTER_NOISE,
  FOR_TILE_NOISE,
  FOR_RELEASE,
  FOR_FORGETTING,
  FOR_POPULATION,
  FOR_VALIDATION,
  FOR_VIEWS,
  FOR_WARPS,
  FOR_CLUTTER,
  FOR_DECOYS,
  FOR_SPIKES,
  FOR_PRIORITY,
  FOR_RETINA,
};
