// Early vision for photographs: straight segments.
#pragma once

#include "signal/edges.h"
#include "signal/scenes.h"

// Adds the segments, in the image's pixels, and leaves the edge map that they came from.
bool segments_find(const Image *image, const Vision *vision, Features *features, EdgeMap *edges,
                   Job *job);
