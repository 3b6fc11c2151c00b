// Wiring: which unit a branch is on. A unit fires as its strongest branch, which is the paper's
// hash.
//
// Complete wiring hashes a branch's key straight to a unit. Random wiring hashes it to an id, and
// looks that up in a table of the branches that were drawn.
//
// The table lists branches by pool, then unit, then branch. Each has one tile for each feature of
// its pool's size, anchors first, and each tile is four numbers: u, v, w and type.
#pragma once

#include "dendrite/dendrite.h"

// Spreads keys evenly over a run of ids.
typedef struct {
  int64_t first;
  double per_key;
} Hash;

static const uint64_t RANDOM_IDS = (uint64_t)1 << 52;

static inline Hash wiring_hash(const Dendrites *dendrites, int pool) {
  int64_t units = dendrites->params.units;
  if (dendrites->params.wiring == WIRING_RANDOM) return (Hash){0, 1};
  return (Hash){pool * units, (double)units * 0x1p-52};
}

// Doubles hold these exactly and, unlike 128-bit products, fit in vectors.
static ALWAYS_INLINE uint64_t wiring_id(Hash hash, uint64_t key) {
  return (uint64_t)(hash.first + (int64_t)((double)(int64_t)(key >> 12) * hash.per_key));
}

// Under random wiring, draws the table unless a checkpoint has given it, and indexes it.
bool wiring_build(Dendrites *dendrites, uint64_t seed, Job *job);

// Where in `table->units` the units that drew a branch are.
Span wiring_lookup(const BranchTable *table, uint64_t id);

// The first of a unit's numbers in the table.
size_t wiring_table_start(const Dendrites *dendrites, uint64_t unit);

void wiring_free(Dendrites *dendrites);
