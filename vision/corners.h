// Corners: where the lines of two segments cross, near an end of each.
#pragma once

#include "base/sort.h"
#include "signal/scenes.h"

typedef struct {
  uint16_t ends[2];
  uint16_t point;  // its place among the points, or 0 until a chain passes it
  float x, y;      // in pixels from its first end
  float strength;
} Corner;

enum { CORNERS_AT_AN_END = 6 };

typedef struct {
  int count;
  uint32_t at[CORNERS_AT_AN_END + 1];  // the strongest first
} EndCorners;

// All zeros will do to start.
typedef struct {
  Features points;        // the segments' ends, those of spliced segments, and then corners
  LIST(uint16_t) copied;  // for each end: the segments' own that it is
  LIST(Corner) all;
  LIST(EndCorners) by_end;
  Keys keys;  // scratch space
} Corners;

typedef struct {
  double pixel;     // in the scene's units
  double reach;     // in pixels: how far from a corner its segments may end
  size_t most;      // chains
  bool splice;      // two segments that run on, almost straight, also count as one
  uint32_t sizes;   // a bit for each number of segments wanted in a chain
  Heartbeat *beat;  // may be NULL
} Chaining;

// Fails only for lack of memory.
bool corners_find(Corners *corners, FeatureMap segments, Chaining how);
void corners_free(Corners *corners);
