// Pairs a view's keypoints with the scene's, where a homography expects them.
#pragma once

#include "signal/patch.h"
#include "verify/homography.h"
#include "verify/matcher.h"

enum { GRID_SIDE = 48 };

// All zeros will do to start.
typedef struct {
  FeatureMap scene;
  const Pyramid *pyramid;
  const bool *aside;
  double pixel, right, bottom;  // the finest detail, and the furthest keypoints
  bool wired;
  Subunits subunits;
  LIST(Code) codes;  // zeros until they are needed
  // Keypoints by the cell that they are in.
  double per_cell;
  uint16_t starts[GRID_SIDE * GRID_SIDE + 2];
  LIST(uint16_t) by_cell;
  LIST(int32_t)
  claims;  // by the scene's keypoint: its pair; -1 if it has none, or less if it is lesioned

  FeatureMap view;
  LIST(Correspondence) pairs;
  LIST(int) mismatches;  // of each pair
  size_t explained;      // pairs that were left out, since an earlier answer has their keypoints
} Pairing;

// These two fail only for lack of memory.
bool pairing_see(Pairing *pairing, const Percept *percept, Sight sight);
bool pairing_open(Pairing *pairing, FeatureMap view);

Code pairing_code(Pairing *pairing, int keypoint);

// Where a fit can be trusted: around a place in the view, and less so further away.
typedef struct {
  double x, y, radius;
  double reach;                  // keypoints beyond it are not paired
  double near_error, far_error;  // for each unit of distance from the place, and from the radius
} Trust;

// Replaces the pairs. Each of the view's keypoints takes the most like of those that are near
// enough in place, size and angle, and each of the scene's keeps its best claim.
void pairing_find(Pairing *pairing, const Homography *by, Trust trust);

void pairing_free(Pairing *pairing);
