// Alignment: lays a view over the scene so that it covers a configuration, pairs up the features
// that then coincide, and fits the pose to them by least squares.
#pragma once

#include "signal/scenes.h"
#include "signal/signals.h"
#include "verify/packed_features.h"

// Takes the model's features to the scene's: times the complex number (cos, sin), plus (x, y).
typedef struct {
  float cos, sin, x, y;
} Placement;

// Sums over pairs, with p in the model and q in the scene, from which a fit follows.
typedef struct {
  double count, px, py, qx, qy, pp, qq, dot, cross;
} Moments;

typedef struct {
  Placement placement;
  double residual;  // the sum of squared distances
  double extent;    // the sum of the placed model features' squared distances from their mean
} Fit;

// A range of squared distances.
typedef struct {
  float least, most;
} Band;

enum { BANDS = 4 };

// All zeros will do to start.
typedef struct {
  Heartbeat *beat;
  Frame frame;
  double unit;
  PackedFeatures scene, model;  // the scene's is sorted by x
  Features seen;
  LIST(uint16_t) source, point_of;  // as in a Sight
  bool typed;
  Configuration configuration;
  Band bands[BANDS];  // from its first feature to the next few
  int first, second;  // the model's features last tried as anchors
  uint32_t seconds;   // those still to try in the present block of LANES
  Placement placement;
  DendexPair *pairs;
  size_t pair_count;
  uint64_t *keys, *spare_keys;
  int32_t *claims;  // by the scene's feature: the pair that holds it, or -1
} Aligner;

// These two fail only for lack of memory.
bool aligner_see(Aligner *aligner, Frame frame, Sight sight, double tolerance);
bool aligner_open(Aligner *aligner, FeatureMap model, const Configuration *configuration);

// Finds the next way in which the model covers the configuration, and pairs up the features.
bool aligner_next(Aligner *aligner);
// Fits and pairs again while that finds more, and then puts the closest pairs first.
void aligner_refine(Aligner *aligner);

// Gives the first `count` pairs by their places in the scene.
void aligner_report(const Aligner *aligner, size_t count, DendexPair *pairs);

void moments_add(Moments *moments, const Aligner *aligner, DendexPair pair);
Fit moments_fit(const Moments *moments, const Aligner *aligner);

// The pose that best fits the first `count` pairs.
DendexPose aligner_pose(const Aligner *aligner, size_t count);

// The number of the scene's features within `radius` of a place.
int aligner_crowding(const Aligner *aligner, float x, float y, float radius);

void aligner_free(Aligner *aligner);
