// How images become feature maps.
#pragma once

#include "base/stage.h"

typedef enum { DETECTOR_NONE, DETECTOR_STROKES } Detector;

typedef struct {
  Detector detector;
  double spacing, pen, speck;
} Vision;

extern const Stage vision_stage;
extern const Probe feature_probe;
