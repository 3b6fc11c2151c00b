// The dendrites: pools of units, whose branches each respond to one configuration (section 8).
#pragma once

#include "base/index.h"
#include "signal/damage.h"
#include "signal/signals.h"
#include "signal/stage.h"
#include "signal/trace.h"

typedef enum { TILING_SQUARE, TILING_POLAR, TILING_LOG_POLAR, TILING_ANGULAR } TilingKind;
typedef enum { EDGES_HARD, EDGES_GAUSSIAN } Edges;

typedef struct {
  Numbers sizes, scales;
  double tile, tile_share;
  TilingKind tiling;
  int64_t offsets, sectors, orientations;
  bool directed;
  double place;
  Edges edges;
  double sigma, reach;
  int64_t units;
  double noise;
} DendriteParams;

// A tap is one of the tiles that a feature stirs along one coordinate.
enum { MOST_BRANCHES = 1 << 16, MOST_TAPS = 5 };

// Pool p holds the units from p * units up, with one pool for each scale, offset and size, in that
// order.
typedef struct {
  DendriteParams params;
  Frame frame;
  int pool_count, smallest, largest;
  int size_rank[LARGEST_CONFIGURATION + 1];  // -1 for a size that has no pool
  // The wiring sets these as it is built.
  bool uses_angles, needs_angles;  // tiles are tuned to orientation; and no others are wired
  uint32_t types;                  // that have tiles, onto which others fold; 0 if all have
  bool collides;                   // unrelated branches may be hashed to one unit
  float log_chances[MOST_POOLS];   // unless it is 0, a pool's chance does not depend on the scene
  Damage tiles, branches, pools, units;
} Dendrites;

extern const Stage dendrite_stage;
extern const Probe tile_probe, branch_probe, unit_probe;

Capabilities dendrite_capabilities(const DendriteParams *params);

// Prepares dendrites whose parameters are set.
void dendrites_build(Dendrites *dendrites, Frame frame);

static inline uint64_t dendrites_unit_count(const Dendrites *dendrites) {
  return (uint64_t)dendrites->pool_count * (uint64_t)dendrites->params.units;
}

static inline int pool_of(const Dendrites *dendrites, uint64_t unit) {
  return (int)(unit / (uint64_t)dendrites->params.units);
}

static inline int pool_size(const Dendrites *dendrites, int pool) {
  return (int)dendrites->params.sizes.at[pool % dendrites->params.sizes.count];
}

static inline int tiling_count(const DendriteParams *params) {
  return params->scales.count * (int)params->offsets;
}

static inline double tiling_scale(const DendriteParams *params, int tiling) {
  return params->scales.at[tiling / params->offsets];
}

static inline double pool_scale(const Dendrites *dendrites, int pool) {
  return tiling_scale(&dendrites->params, pool / dendrites->params.sizes.count);
}

// What a scene offers to chance.
typedef struct {
  int count;
  double area;           // in tiles
  double log_strength;   // the mean
  double learned_units;  // in an average pool
} SceneStatistics;

// For each pool, the logarithm of the chance that a given unit fires by accident.
void dendrites_chance(const Dendrites *dendrites, SceneStatistics scene_stats, float *log_chance);
