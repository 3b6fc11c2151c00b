// Units that are tuned to the contours around a chord.
//
// Tiles are small, and are either on or off. A contour point turns on the two nearest along each of
// x, y and orientation. A branch is a sample of the tiles that recruited it, in which a straight
// contour counts for less, since one line gives all its tiles at once.
//
// If the unit's figure is there, each of its tiles is on with the chance 3/4. If not, it is on with
// a chance p, which grows with how many branches use that tile, and with how full the sheet is. The
// unit's response is the logarithm of the ratio of those two likelihoods:
//
//   sum over the tiles that are on of log(3/4 / p) + sum over the rest of log(1/4 / (1 - p))
//
// Neighbouring tiles are far from independent, so the sum is scaled down.
//
// A trunk is a root, which is the angles at which the chord meets its two contours, and one tile.
// A gate is eight more tiles, of which six must be on. A branch of common tiles can fire only if
// nearly all are on, so its gate is stricter. The constants were chosen on cluttered scenes of
// random outlines and of the glyphs of fonts.
#pragma once

#include "dendrite/tuned.h"

// A tile's number is made of its row, column and orientation. A sheet has a spare row and column.
enum { CHORD_GRID = 31, CHORD_STRIDE = 32, CHORD_TURNS = 16 };
enum { CHORD_TILES = CHORD_STRIDE * CHORD_STRIDE * CHORD_TURNS };
enum { BRANCH_TILES = 30, GATE_TILES = 8 };
// A root is one of three ways to leave a contour, and one of these angles between the two.
enum { ROOT_ANGLES = 30, ROOTS = 3 * ROOT_ANGLES, TRUNKS_PER_ROOT = CHORD_TILES / 4 };

typedef struct {
  uint16_t tiles[BRANCH_TILES];  // any first few are spread over the figure
  uint8_t count, root;
  uint16_t gain;  // in 4,096ths
} ChordBranch;

typedef struct {
  uint16_t tiles[GATE_TILES];
} ChordGate;

// How many more tiles than usual a gate needs in recall. It is kept in its first tile's spare bits.
static inline int gate_strictness(const ChordGate *gate) { return gate->tiles[0] / CHORD_TILES; }

// A tile's rarity is 3 for each halving of the chance that it is on.
typedef struct {
  uint8_t rarities[ROOTS][CHORD_TILES];
} ChordStatistics;
