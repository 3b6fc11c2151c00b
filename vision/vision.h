// How images become feature maps.
#pragma once

#include "base/stage.h"

typedef enum { DETECTOR_NONE, DETECTOR_STROKES, DETECTOR_SEGMENTS } Detector;

typedef struct {
  Detector detector;
  double spacing, pen, speck;
  double contrast, bridge;
} Vision;

extern const Stage vision_stage;
extern const Probe feature_probe;
