// Tiles: receptive fields over the shifted map, with a set for each type of feature.
//
// A tile has three whole coordinates: u and v for place, and w for orientation. Along each, a
// feature at distance d from the tile's centre gives exp(-d^2 / 2 sigma^2) while |d| <= 1/2 +
// reach. The response is the product of the three, times the feature's strength.
//
// Each tile has a random key, and a branch's key is the sum of its tiles', which ignores their
// order. A pair has no first end, so there each tile also carries the key of the tile that a half
// turn would bring it to.
//
// Offset tilings (Albus's CMAC) cut the same map in different places. The number of them in which
// two configurations share a branch falls off with their distance, so coarse tiles code finely.
#pragma once

#include "dendrite/dendrite.h"

enum { MOST_RESPONSES = MOST_ROUTED * MOST_TAPS * MOST_TAPS * MOST_TAPS };

// An anchor's tile has the pair's length for u, and -1 or 1 for v by the end that it is. A single
// anchor's may have the fixation's place instead.
typedef struct {
  int32_t u, v, w;
  uint32_t type;
} Tile;

// One coordinate of a tiling.
typedef struct {
  int taps;    // the most tiles that respond to one feature
  int period;  // 0 for a line
  float reach, sharpness;
  float offset;  // added to a feature's place, in tiles
} Axis;

typedef struct {
  TilingKind kind;
  bool folded;  // a branch is the same after a half turn, as it is around a pair
  bool measures_pairs, directed;
  bool adjusted;  // it is offset, undirected or tuned to place
  float per_tile;
  float per_place;  // 0 unless it is tuned to the fixation's place
  int half_turn;    // how many tiles a half turn adds to w
  uint32_t types;   // 0: as many as there are
  uint64_t salt;
  Axis u, v, w;
} Tiling;

Tiling tiling_of(const Dendrites *dendrites, int number, bool learning);
// The same tiles, of which only the nearest responds, and as strongly as it would have.
Tiling tiling_narrowed(Tiling tiling);

// The tiles that respond to a shifted map, by feature. LANES readable entries follow the last.
typedef struct {
  int starts[MOST_ROUTED + 1];
  uint32_t vertex_types[2][MOST_ROUTED];  // in a drawing: as they are, and after a half turn
  uint64_t codes[MOST_RESPONSES + LANES];
  uint64_t keys[MOST_RESPONSES + LANES], turned_keys[MOST_RESPONSES + LANES];
  float log_responses[MOST_RESPONSES + LANES];
  uint8_t members[MOST_RESPONSES + LANES];
} Responses;

void tiles_respond(const Tiling *tiling, const ShiftedMap *shifted, Responses *responses);

// Applies lesions and noise, and then records what is left. `trace` may be NULL.
void tiles_disturb(const Dendrites *dendrites, int tiling, const ShiftedMap *shifted, Trial trial,
                   Responses *responses, Trace *trace);

// The tile behind one response.
Tile responses_tile(const Responses *responses, const ShiftedMap *shifted, int response);

// The nearest tile to a place.
Tile tile_at(const Tiling *tiling, float x, float y);

// Adds a tile's key, and that of its half turn, to a branch's.
void tile_add_keys(const Tiling *tiling, Tile tile, bool anchor, uint64_t keys[2]);

// The u coordinate in a response's code.
static inline int response_u(uint64_t code) { return (int)(code & 0xffffff) - 0x800000; }
