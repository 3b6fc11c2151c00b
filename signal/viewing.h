// How solids become flat views.
#pragma once

#include "signal/space.h"
#include "signal/stage.h"

// In degrees. The camera goes round the y axis from -z towards +x, and then rises towards -y.
typedef struct {
  float azimuth, elevation;
} Viewpoint;

typedef enum { LAYOUT_RANDOM, LAYOUT_EVEN, LAYOUT_LISTED } Layout;
typedef enum { LINES_VISIBLE, LINES_ALL } Lines;

typedef struct {
  int64_t count;
  Layout layout;
  Numbers azimuths, elevations;
  Lines lines;
  double noise;
  bool placed;  // derived: views say which edge each segment is, and where on the mesh
} Viewing;

extern const Stage viewing_stage;

// The camera's axes, in the mesh's coordinates.
Axes viewpoint_axes(Viewpoint viewpoint);

// The cosine of the angle between two lines of sight.
double viewpoints_cosine(Viewpoint a, Viewpoint b);
