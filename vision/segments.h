// The detector for photographs: straight segments, and the edge map that they were traced through.
#pragma once

#include "vision/front_end.h"

typedef struct {
  double contrast, bridge;
} SegmentKeys;

extern const Detector segment_detector;
