// The detector and the front end for photographs of learned objects.
#pragma once

#include "signal/patch.h"
#include "vision/blobs.h"
#include "vision/front_end.h"

typedef struct {
  int64_t keypoints, learned;
} KeypointKeys;

extern const Detector keypoint_detector;
extern const FrontEnd keypoint_front_end;
