// The dendrites: pools of units, whose branches each respond to one configuration (section 8).
#pragma once

#include "base/damage.h"
#include "base/index.h"
#include "base/stage.h"
#include "base/trace.h"
#include "signal/signals.h"

typedef enum { TILING_SQUARE, TILING_POLAR, TILING_LOG_POLAR, TILING_ANGULAR } TilingKind;
typedef enum { EDGES_HARD, EDGES_GAUSSIAN } Edges;
typedef enum { WIRING_COMPLETE, WIRING_RANDOM, WIRING_KD_TREE } Wiring;

typedef struct {
  Numbers sizes, scales;
  double tile, tile_share;
  TilingKind tiling;
  int64_t offsets, sectors, orientations;
  bool directed;
  double place;
  Edges edges;
  double sigma, reach;
  Wiring wiring;
  int64_t units, branches, types;
  double field, spread;
  bool oriented;
  Numbers widths;
  int64_t neighbours;
  double improbable;
  double noise;
} DendriteParams;

enum { MOST_BRANCHES = 1 << 16 };

// Random wiring's table, and an index from the branches' keys to their units.
typedef struct {
  Array tiles;  // see wiring.h
  Index keys;
  Array units;
} BranchTable;

// The kd-tree wiring's Gaussians, pool by pool, in the order of each pool's tree. See centres.h.
typedef struct {
  Array vectors, units, origins;
  Array pool_starts;
} Centres;

// Pool p holds the units from p * units up, with one pool for each scale, offset and size, in that
// order.
typedef struct {
  DendriteParams params;
  Frame frame;
  int pool_count, smallest, largest;
  int size_rank[LARGEST_CONFIGURATION + 1];  // -1 for a size that has no pool
  BranchTable table;
  Centres centres;
  Damage tiles, branches, pools, units;
} Dendrites;

extern const Stage dendrite_stage;
extern const Probe tile_probe, branch_probe, unit_probe;

// Prepares dendrites whose parameters are set.
void dendrites_build(Dendrites *dendrites, Frame frame);

static inline bool dendrites_use_angles(const DendriteParams *params) {
  return params->orientations && (params->wiring == WIRING_COMPLETE || params->oriented);
}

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
