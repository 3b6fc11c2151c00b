// Displays of a world of images, painted as pixels and then given to early vision.
#pragma once

#include "stimulus/world.h"

// One object's part in a display.
typedef struct {
  uint32_t object;
  Similarity pose;
  Random occlusion, clutter;
} Placement;

// The numbers are a display's factors, and `area` its parameter.
typedef struct {
  Placement *placements;
  int count;
  double size, contrast, noise, occlusion, deletion, clutter, area;
  bool mirror, absent;
} Painting;

// Adds the features that early vision finds, in the display's own coordinates. Fails only for lack
// of memory.
bool painting_show(const World *world, const Painting *painting, Random *noise, Features *features);
