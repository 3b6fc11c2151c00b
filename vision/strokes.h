// The detector for line drawings and silhouettes.
//
// It finds points along the middle of each line, and around each filled shape. Their angles run
// along the line, from 0 up to 180 degrees. A blank image has none.
#pragma once

#include "vision/front_end.h"

// More lines than this many features would cover are sampled more sparsely.
enum { MOST_STROKE_FEATURES = 256 };

typedef struct {
  double spacing, pen, speck;
} StrokeKeys;

extern const Detector stroke_detector;
