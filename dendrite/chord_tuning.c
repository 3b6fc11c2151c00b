#include "dendrite/chord_tuning.h"

#include "base/random.h"

enum {
  GRID = CHORD_GRID,
  STRIDE = CHORD_STRIDE,
  TURNS_APART = CHORD_TURNS,
  TILE_COUNT = CHORD_TILES
};
enum {
  NO_TILE = TILE_COUNT - 1,
  FEWEST_TILES = 8,
  GATE_NEEDS = 6,
  RARITIES = 24,
  GAIN_STEPS = 4096
};

static const float PRESENT = 0.75f, THIRD_OF_A_HALVING = 0.7937005f;
static const float CROWDING = 0.7f;   // what the sheet's fill adds to a tile's chance
static const float COLLINEAR = 0.7f;  // n tiles in a line each count as n to minus this power
static const float LEAST_WEIGHT = 7;  // tiles that count for less in all are a mere arc or corner
// The factor on the likelihoods' logarithm, and what that must reach to fire, and to saturate.
static const float TEMPER = 0.2f, LEAST = 4, STRONGEST = 30;
// An exposure fires a unit only if nearly all its tiles are on.
static const float LEARNED_SHARE = 0.95f;

typedef struct {
  uint16_t cells[STRIDE * STRIDE];  // a bit for each orientation
  union {
    uint8_t on[TILE_COUNT];
    uint64_t eights[TILE_COUNT / 8];
  };
  float weights[STRIDE][2];  // by rarity: of a tile that is off, and on
  const ChordStatistics *statistics;
  bool learning;
} Sheet;

static const float PER_LENGTH = GRID / (2 * CHORD_WINDOW);

static int column_of(int tile) { return tile / TURNS_APART % STRIDE; }
static int row_of(int tile) { return tile / TURNS_APART / STRIDE; }
static int turn_of(int tile) { return tile % TURNS_APART; }

// An orientation as a share of a half turn, from 0 up to 1.
static ALWAYS_INLINE float folded(float turns) {
  return (2 * turns - floorf(2 * turns)) * 0.99999f;
}

// The nearest root if the choice is 0, and the next nearest if it is 1. A chord leaves its contour
// along the normal, or obliquely to one side or the other.
static uint32_t root_of(const RoutedContours *routed, int choice) {
  const float *anchors = routed->anchor_orientations;
  float leaving = folded(anchors[0]), angle = ROOT_ANGLES * folded(anchors[1] - anchors[0]);
  int way = fabsf(leaving - 0.5f) > 0.375f ? 0 : leaving < 0.5f ? 1 : 2, bin = (int)angle;
  return (uint32_t)(way * ROOT_ANGLES +
                    (bin + ROOT_ANGLES + (angle - (float)bin < 0.5f ? -choice : choice)) %
                        ROOT_ANGLES);
}

// The nearest tile of each point, one for each cell, apart from the cells of the anchors.
static int list_tiles(const RoutedContours *routed, uint16_t *tiles) {
  int16_t turns[STRIDE * STRIDE];
  memset(turns, -1, sizeof turns);
  for (size_t i = 0; i < routed->x.count; i++) {
    float u = routed->x.at[i] * PER_LENGTH, v = routed->y.at[i] * PER_LENGTH;
    if (!(MAX(fabsf(u), fabsf(v)) < GRID / 2.0f - 1e-3f) ||
        MAX(fabsf(fabsf(u) - PER_LENGTH / 2), fabsf(v)) < 1)
      continue;
    turns[(int)(v + GRID / 2.0f) * STRIDE + (int)(u + GRID / 2.0f)] =
        (int16_t)((int)(folded(routed->orientation.at[i]) * TURNS_APART + 0.5f) % TURNS_APART);
  }
  int count = 0;
  for (int cell = 0; cell < STRIDE * STRIDE; cell++)
    if (turns[cell] >= 0) tiles[count++] = (uint16_t)(cell * TURNS_APART + turns[cell]);
  return count;
}

// Which of the parallel lines of one orientation a tile lies on.
static int line_of(int tile, int turn) {
  static const float cosines[] = {1, 0.981f, 0.924f, 0.831f, 0.707f, 0.556f, 0.383f, 0.195f, 0};
  float cos = turn <= 8 ? cosines[turn] : -cosines[16 - turn], sin = cosines[abs(8 - turn)];
  return (int)(((float)(column_of(tile) - 15) * cos + (float)(row_of(tile) - 15) * sin) / 1.5f +
               16);
}

// Gives each tile a weight by how many are in line with it, and returns their sum.
static float weigh_tiles(const uint16_t *tiles, int count, float *weights) {
  float lines[TURNS_APART][STRIDE] = {0}, total = 0;
  for (int i = 0; i < count; i++)
    for (int side = -1; side <= 1; side++) {
      int turn = (turn_of(tiles[i]) + side + TURNS_APART) % TURNS_APART;
      lines[turn][line_of(tiles[i], turn)] += side ? 0.5f : 1;
    }
  for (int i = 0; i < count; i++) {
    const float *line = &lines[turn_of(tiles[i])][line_of(tiles[i], turn_of(tiles[i]))];
    total += weights[i] = powf(line[-1] + line[0] + line[1], -COLLINEAR);
  }
  return total;
}

static bool tune(const ShiftedMap *shifted, uint64_t unit, void *own) {
  uint16_t tiles[STRIDE * STRIDE], taken[BRANCH_TILES];
  float weights[STRIDE * STRIDE];
  int listed = list_tiles(shifted->contours, tiles), count = 0;
  if (listed < FEWEST_TILES) return false;
  float total = weigh_tiles(tiles, listed, weights), due = (float)bits_to_unit(scramble(unit));
  if (total < LEAST_WEIGHT) return false;
  for (int i = 0; i < listed && count < BRANCH_TILES; i++) {
    if ((due += weights[i] * BRANCH_TILES / total) < 1) continue;
    due = MIN(due - 1, 0.99f);
    taken[count++] = tiles[i];
  }
  if (count < FEWEST_TILES) return false;
  ChordBranch *branch = own;
  // Steps of 13 among 32 places reach each one once, and put tiles from far apart side by side.
  for (uint64_t i = 0, start = scramble(unit) % 32; i < 32; i++)
    if ((start + 13 * i) % 32 < (uint64_t)count)
      branch->tiles[branch->count++] = taken[(start + 13 * i) % 32];
  for (int i = count; i < BRANCH_TILES; i++) branch->tiles[i] = NO_TILE;
  branch->root = (uint8_t)root_of(shifted->contours, 0);
  branch->gain = (uint16_t)MIN(GAIN_STEPS * sqrtf(total / 16) * 32 / (float)count, UINT16_MAX);
  return true;
}

// About this many tiles are on for each that a branch samples. A few imagined branches keep a small
// pool's estimates modest.
static bool survey(const void *own, size_t units, void *statistics) {
  const float on_per_sample = 8, imagined = 200;
  const ChordBranch *branches = own;
  uint32_t(*uses)[TILE_COUNT] = calloc(ROOTS, sizeof *uses), counts[ROOTS] = {0};
  if (!uses) return false;
  for (const ChordBranch *branch = branches; branch < branches + units; branch++) {
    counts[branch->root % ROOTS]++;
    for (int i = 0; i < BRANCH_TILES; i++)
      uses[branch->root % ROOTS][branch->tiles[i] % TILE_COUNT]++;
  }
  for (int root = 0; root < ROOTS; root++) {
    uint8_t *rarities = ((ChordStatistics *)statistics)->rarities[root];
    float per_use = on_per_sample / ((float)counts[root] + imagined);
    for (int tile = 0; tile < TILE_COUNT; tile++)
      rarities[tile] =
          uses[root][tile]
              ? (uint8_t)CLAMP(0.5f - 3 * log2f(per_use * (float)uses[root][tile]), 0, RARITIES - 1)
              : RARITIES - 1;
    rarities[NO_TILE] = RARITIES;
  }
  free(uses);
  return true;
}

static size_t trunk_count(size_t units) {
  (void)units;
  return (size_t)ROOTS * TRUNKS_PER_ROOT;
}

// Trunks are on the tiles of even rows and columns, since a point turns on at least one of those.
static uint32_t trunk_of(uint32_t root, int tile) {
  return root * TRUNKS_PER_ROOT +
         (uint32_t)((row_of(tile) / 2 * STRIDE / 2 + column_of(tile) / 2) * TURNS_APART +
                    turn_of(tile));
}

static void weigh_rarities(float crowding, float weights[][2]) {
  float usual = 1;
  for (int rarity = 0; rarity < RARITIES; rarity++) {
    float chance = MIN(usual + crowding, 0.95f * PRESENT);
    weights[rarity][0] = logf((1 - PRESENT) / (1 - chance));
    weights[rarity][1] = logf(PRESENT / chance);
    usual *= THIRD_OF_A_HALVING;
  }
}

static float gain_of(const ChordBranch *branch) {
  return TEMPER * (float)branch->gain / GAIN_STEPS;
}

// How many more of a gate's tiles must be on than GATE_NEEDS. It depends on the branch's spare
// share: how much of its weight could be off, on the sheet of a lone figure, with the unit still
// firing. With little to spare the gate needs seven tiles, and with hardly any, all eight. With
// less than none, the unit could not fire even with every tile on. Its gate then needs nine of the
// eight, so that recall never spends time on the branch.
static int strictness_for(const ChordBranch *branch, const uint8_t *rarities) {
  const float lone_crowding = 0.02f, little = 0.34f, hardly_any = 0.2f;
  float weights[STRIDE][2] = {0}, none = 0, all = 0;
  weigh_rarities(lone_crowding, weights);
  for (int i = 0; i < BRANCH_TILES; i++) {
    const float *weight = weights[rarities[branch->tiles[i] % TILE_COUNT] % STRIDE];
    none += weight[0], all += weight[1];
  }
  float spare = (all - LEAST / gain_of(branch)) / (all - none);
  return (spare < little) + (spare < hardly_any) + (spare < 0);
}

// The best tile for a trunk is rare, and near the chord, where an error in the frame moves it
// least. One in an odd row or column is a last resort.
static void attach(TunedContext pool, const void *own, uint32_t *trunks, void *gate) {
  const ChordBranch *branch = own;
  const uint8_t *rarities =
      ((const ChordStatistics *)pool.statistics)->rarities[branch->root % ROOTS];
  int best = 0, count = MIN(branch->count, BRANCH_TILES);
  float most = -INFINITY;
  for (int i = 0; i < count; i++) {
    int tile = branch->tiles[i] % TILE_COUNT, u = column_of(tile), v = row_of(tile);
    float apart = squared((float)u - 15, (float)v - 15) / (PER_LENGTH * PER_LENGTH);
    float merit =
        (float)MIN(rarities[tile], 15) - 16 * apart - 0.25f * (float)i - ((u | v) % 2 ? 200.0f : 0);
    if (merit > most) best = i;
    most = MAX(most, merit);
  }
  trunks[0] = trunk_of(branch->root % ROOTS, branch->tiles[best] % TILE_COUNT);
  for (int i = 0; i < GATE_TILES; i++)
    ((ChordGate *)gate)->tiles[i] = branch->tiles[i + (i >= best)] % TILE_COUNT;
  ((ChordGate *)gate)->tiles[0] += (uint16_t)(strictness_for(branch, rarities) * TILE_COUNT);
}

// Marks the lower corner of each point's 2 x 2 cells, and then spreads the marks.
VECTORISED static void mark_cells(const RoutedContours *routed, uint16_t *restrict cells) {
  enum { OUTSIDE = STRIDE * (STRIDE + 2), BATCH = 256 };
  uint16_t corners[OUTSIDE + 1] = {0};
  for (size_t first = 0; first < routed->x.count; first += BATCH) {
    int places[BATCH], bits[BATCH], count = (int)MIN(routed->x.count - first, (size_t)BATCH);
    const float *xs = routed->x.at + first, *ys = routed->y.at + first,
                *turns = routed->orientation.at + first;
#pragma omp simd
    for (int i = 0; i < count; i++) {
      float u = xs[i] * PER_LENGTH + STRIDE / 2.0f, v = ys[i] * PER_LENGTH + STRIDE / 2.0f;
      bool inside = (u >= 0) & (v >= 0) & (u < STRIDE) & (v < STRIDE);
      int place = (int)CLAMP(v, 0, STRIDE) * STRIDE + (int)CLAMP(u, 0, STRIDE),
          pair = 3 << (int)(folded(turns[i]) * TURNS_APART);
      places[i] = inside ? place : OUTSIDE;
      bits[i] = pair | pair >> TURNS_APART;
    }
    for (int i = 0; i < count; i++) corners[places[i]] |= (uint16_t)bits[i];
  }
#pragma omp simd
  for (int cell = 0; cell < GRID * STRIDE; cell++)
    cells[cell] =
        corners[cell] | corners[cell + 1] | corners[cell + STRIDE] | corners[cell + STRIDE + 1];
  for (int row = 0; row < GRID; row++) cells[row * STRIDE + GRID] = 0;
}

// Spreads the bits into bytes, and counts them.
VECTORISED static int turn_on(Sheet *restrict sheet) {
  const uint8_t *bits = (const uint8_t *)sheet->cells;
  uint64_t words[sizeof sheet->cells / 8];
  int count = 0;
#pragma omp simd
  for (int i = 0; i < TILE_COUNT / 8; i++) {
    uint64_t spread = bits[i];
    spread = (spread | spread << 28) & 0x0000000f0000000f;
    spread = (spread | spread << 14) & 0x0003000300030003;
    sheet->eights[i] = (spread | spread << 7) & 0x0101010101010101;
  }
  memcpy(words, sheet->cells, sizeof words);
  for (size_t i = 0; i < LENGTH(words); i++) count += __builtin_popcountll(words[i]);
  return count;
}

static void visit_tiles(const DendriteState *state, uint16_t *cells) {
  for (int cell = 0; cell < GRID * STRIDE; cell++)
    for (unsigned left = cells[cell]; left; left &= left - 1) {
      int turn = __builtin_ctz(left), tile = cell * TURNS_APART + turn;
      if (tuned_tile_is_dead(state, CHORD_ANCHORS, tile,
                             (int[]){column_of(tile) - GRID / 2, row_of(tile) - GRID / 2, turn}, 1))
        cells[cell] ^= (uint16_t)(1 << turn);
    }
}

static size_t sense(TunedContext pool, const DendriteState *state, void *own, uint32_t *trunks) {
  Sheet *sheet = own;
  const RoutedContours *routed = state->shifted->contours;
  mark_cells(routed, sheet->cells);
  if (state->tile_trace || state->dendrites->tiles.count) visit_tiles(state, sheet->cells);
  weigh_rarities(CROWDING * (float)turn_on(sheet) / (GRID * GRID * TURNS_APART), sheet->weights);
  sheet->statistics = pool.statistics;
  sheet->learning = pool.learning;
  size_t count = 0;
  uint32_t root = root_of(routed, 0), other = root_of(routed, 1);
  // Four of the even cells make a word, whose bits are in the order of their trunks.
  for (uint32_t first = 0; first < TRUNKS_PER_ROOT; first += 64) {
    const uint16_t *cells = sheet->cells + first / 256 * 2 * STRIDE + first % 256 / 8;
    uint64_t word =
        cells[0] | (uint64_t)cells[2] << 16 | (uint64_t)cells[4] << 32 | (uint64_t)cells[6] << 48;
    for (; word; word &= word - 1)
      trunks[count++] = root * TRUNKS_PER_ROOT + first + (uint32_t)__builtin_ctzll(word);
  }
  if (pool.learning) return count;
  for (size_t i = 0; i < count; i++)
    trunks[count + i] = trunks[i] + (other - root) * TRUNKS_PER_ROOT;
  return 2 * count;
}

// Whether a gate can pass, to judge by its first few tiles.
static ALWAYS_INLINE bool may_pass(const Sheet *sheet, const ChordGate *gate, int few,
                                   bool learning) {
  int on = GATE_TILES - few;
#pragma GCC unroll 8
  for (int i = 0; i < few; i++) on += sheet->on[gate->tiles[i] % TILE_COUNT];
  return on >= (learning ? GATE_TILES - 1 : GATE_NEEDS + gate_strictness(gate));
}

// Runs are short and uneven, so a loop over each would mispredict its end. Their places are listed
// in whole vectors instead, and the surplus is written over.
VECTORISED static size_t list_places(const GateRun *runs, size_t count, uint32_t *restrict places) {
  size_t total = 0;
  for (const GateRun *run = runs; run < runs + count; total += run++->count)
    for (uint32_t start = 0; start < run->count; start += LANES)
#pragma omp simd
      for (uint32_t i = 0; i < LANES; i++) places[total + start + i] = run->first + start + i;
  return total;
}

// Most gates are ruled out by their first half. The wait is mainly for memory, so later ones are
// asked for ahead of time.
static size_t screen(void *own, const GateRun *runs, size_t count, uint32_t *passed) {
  enum { HALF = GATE_TILES / 2, AHEAD = 96 };
  const Sheet *sheet = own;
  if (!count) return 0;
  size_t places = list_places(runs, count, passed), hopeful = 0, total = 0;
  bool learning = sheet->learning;
  const ChordGate *gates = (const ChordGate *)runs->gates - runs->first;
  for (size_t i = 0; i < places; i++) {
    __builtin_prefetch(&gates[passed[MIN(i + AHEAD, places - 1)]]);
    uint32_t place = passed[hopeful] = passed[i];
    hopeful += may_pass(sheet, &gates[place], HALF, learning);
  }
  for (size_t i = 0; i < hopeful; i++) {
    uint32_t place = passed[total] = passed[i];
    total += may_pass(sheet, &gates[place], GATE_TILES, learning);
  }
  return total;
}

static float respond(const void *own, const void *pattern) {
  const Sheet *sheet = own;
  const ChordBranch *branch = pattern;
  const uint8_t *rarities = sheet->statistics->rarities[branch->root % ROOTS];
  float sums[2] = {0};
  int on = 0;
#pragma GCC unroll 30
  for (int i = 0; i < BRANCH_TILES; i++) {
    int tile = branch->tiles[i] % TILE_COUNT;
    on += sheet->on[tile];
    sums[i % 2] += sheet->weights[rarities[tile] % STRIDE][sheet->on[tile]];
  }
  float evidence = (sums[0] + sums[1]) * gain_of(branch);
  bool fires =
      sheet->learning ? (float)on >= LEARNED_SHARE * (float)branch->count : evidence >= LEAST;
  return fires ? MIN(evidence - STRONGEST, 0) : -INFINITY;
}

static json_t *describe(const void *own) {
  const ChordBranch *branch = own;
  json_t *described = json_array();
  for (int i = 0; i < MIN(branch->count, BRANCH_TILES); i++) {
    int tile = branch->tiles[i] % TILE_COUNT,
        place[] = {column_of(tile) - GRID / 2, row_of(tile) - GRID / 2, turn_of(tile)};
    json_push(&described,
              describe_tuned_tile(place, (float)place[0] / PER_LENGTH, (float)place[1] / PER_LENGTH,
                                  1 / PER_LENGTH, 0.5 * place[2] / TURNS_APART, 1));
  }
  return described;
}

const Tuning chord_tuning = {.anchors = CHORD_ANCHORS,
                             .branch_bytes = sizeof(ChordBranch),
                             .gate_bytes = sizeof(ChordGate),
                             .statistics_bytes = sizeof(ChordStatistics),
                             .sheet_bytes = sizeof(Sheet),
                             .trunks_each = 1,
                             .log_chance = -STRONGEST,
                             tune,
                             survey,
                             trunk_count,
                             attach,
                             sense,
                             screen,
                             respond,
                             describe};
