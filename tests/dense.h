// A slow, dense network in double precision, for the tuned one to be held to.
//
// It takes every fixation, steps through every relay stage, asks every tile, and tries every subset
// of the features. A branch is a sorted list of tiles. It borrows a tuned network's parameters and
// branch table, and uses dendex's hash only where a pool is so small that collisions matter.
#pragma once

#include <string.h>

#include "dendrite/tiles.h"
#include "net/net.h"

enum { DENSE_FEATURES = 12, DENSE_SIZE = 4, DENSE_OBJECTS = 4, DENSE_DEGREE = 3 };

// Its anchors' tiles, and then the others in order. The rest are zeros.
typedef struct {
  int64_t pool;
  Tile tiles[DENSE_SIZE];
} DenseBranch;

// A unit is named by its branch if it has only one, and otherwise by its pool and its id plus one.
typedef struct {
  DenseBranch branch;
  uint64_t id;
} DenseUnit;

typedef struct {
  DenseUnit unit;
  double activation;
} DenseFiring;

typedef LIST(DenseFiring) DenseFirings;

typedef struct {
  DenseUnit unit;
  int count, with[DENSE_OBJECTS];
} DenseRow;

// The tiles, centred on a vertex, in which its edges end. They are in order, and the rest are
// zeros.
typedef struct {
  int count;
  Tile tiles[DENSE_DEGREE];
} DenseSpokes;

typedef struct {
  const Net *net;
  LIST(DenseRow) rows;
  LIST(DenseSpokes) vertex_types;  // a vertex's tile has its place in this list for a type
  // Something lay so near a threshold that single precision could fall on the other side.
  bool close_call;
} Dense;

// Notes a close call, and says whether the value is within the limit.
static inline bool dense_within(Dense *dense, double value, double limit) {
  dense->close_call |= fabs(value - limit) < 2e-4;
  return value <= limit;
}

// ---- The shifter

// A fixation's features, anchors first, in its frame. Places are in tiles.
typedef struct {
  int anchors, count;
  Feature at[DENSE_FEATURES];
  Feature place;                  // where the fixation is in the scene
  Feature scene[DENSE_FEATURES];  // every feature, routed or not, in the same frame
} DenseMap;

typedef LIST(DenseMap) DenseMaps;

typedef struct {
  int count;
  Feature at[DENSE_FEATURES];
  double radius;  // the scene's RMS radius
} DensePercept;

// The features that attention takes. In a drawing they are its vertices, and each has for its type
// a bit for every vertex that an edge joins it to.
DensePercept dense_perceive(const Dense *dense, FeatureMap scene);
// The length in the scene that becomes one tile.
double dense_grain(const Dense *dense, double radius);
DenseMaps dense_fixations(Dense *dense, FeatureMap given, bool learning);

// ---- The dendrites

// Each unit that fires, once, with the activation of its strongest branch.
DenseFirings dense_fire(Dense *dense, FeatureMap scene, bool learning);
// The id by which the tuned network knows a unit.
uint64_t dense_unit_id(const Dense *dense, const DenseUnit *unit);

static inline int dense_compare_units(const void *a, const void *b) {
  return memcmp(a, b, sizeof(DenseUnit));
}

// ---- The matrix and the object units

// `objects` has a bit for each that is present.
void dense_learn(Dense *dense, const DenseFirings *fired, unsigned objects);
void dense_outputs(const Dense *dense, FeatureMap scene, const DenseFirings *fired,
                   double outputs[DENSE_OBJECTS]);
