// The chance that a given unit of a pool of size k fires among N scattered features is
//
//   c = N! / (N - k)!  (1 / A)^(k - f / 2)  +  B / L
//
// where A is the scene's area in the pool's tiles and f the number of dimensions that the frame
// removes (equation 1). The second term is hash collisions: B branches tried, over L units. The
// smallest pool tries every branch that the scene stirs. A larger one tries only the children of
// units that fired in the pool below it.
#include "dendrite/dendrite.h"

#include "base/kdtree.h"
#include "dendrite/tiles.h"

#define DENDRITE(member) #member, offsetof(Dendrites, params.member)

static const Param params[] = {
    {DENDRITE(sizes), PARAM_INTEGERS, "4 5 6 7",
     "The numbers of features in a configuration, anchors included, rising. Each has a pool.", 1,
     LARGEST_CONFIGURATION, .structural = true},
    {DENDRITE(tile), PARAM_REAL, "auto",
     "A tile's side, in the data's units, or in pair lengths under `pair-scale`.", 1e-12, 1e12,
     CHOICES("auto"), true},
    {DENDRITE(tile_share), PARAM_REAL, "0.06",
     "An automatic tile is this share of the mean RMS radius of the first views learned.", 1e-4,
     100, .structural = true},
    {DENDRITE(scales), PARAM_REALS, "1",
     "Tile sizes used at once, as multiples of the tile, rising. Each has its own pools.", 0.1, 100,
     .structural = true},
    {DENDRITE(offsets), PARAM_INTEGER, "1",
     "Tilings at each scale, offset from one another by parts of a tile. Each has its own pools.",
     1, MOST_POOLS, .structural = true},
    {DENDRITE(tiling), PARAM_CHOICE, "square",
     "The tiles' shape. `angular` tiles are sectors that ignore distance.",
     .choices = CHOICES("square", "polar", "log-polar", "angular"), .structural = true},
    {DENDRITE(sectors), PARAM_INTEGER, "64", "Tiles around the circle, unless they are square.", 4,
     4096, .structural = true},
    {DENDRITE(orientations), PARAM_INTEGER, "8",
     "Tiles around the circle of a feature's own orientation; 0 ignores it.", 0, 360,
     .structural = true},
    {DENDRITE(directed), PARAM_FLAG, "true",
     "Whether opposite angles differ. If not, as along a line, those tiles go round half the "
     "circle.",
     .structural = true},
    {DENDRITE(place), PARAM_REAL, ".inf",
     "A single anchor's tile says where in the scene the fixation is, to within this many tiles.",
     1, INFINITY, .structural = true},
    {DENDRITE(edges), PARAM_CHOICE, "gaussian",
     "How tiles respond at recall. Learning is always through the nearest tile.",
     .choices = CHOICES("hard", "gaussian")},
    {DENDRITE(sigma), PARAM_REAL, "0.7", "A Gaussian tile's standard deviation, in tiles.", 0.05,
     100},
    {DENDRITE(reach), PARAM_REAL, "0.25",
     "How far beyond its edge a Gaussian tile responds, in tiles.", 0, (MOST_TAPS - 1) / 2.0},
    {DENDRITE(wiring), PARAM_CHOICE, "complete", "Which branches exist.",
     .choices = CHOICES("complete", "random", "kd-tree"), .structural = true},
    {DENDRITE(units), PARAM_INTEGER, "281474976710656", "Units in each pool.", 1, 0x1p48,
     .structural = true},
    {DENDRITE(branches), PARAM_INTEGER, "1", "Random wiring: branches on each unit.", 1, 1e6,
     .structural = true},
    {DENDRITE(field), PARAM_REAL, "16",
     "Random wiring: the radius of the wired part of the shifted map, in tiles.", 1, 1e4,
     .structural = true},
    {DENDRITE(spread), PARAM_REAL, "4",
     "Random wiring: a unit's tiles lie within this many tiles of its home.", 0, 1e4,
     .structural = true},
    {DENDRITE(types), PARAM_INTEGER, "1",
     "Random wiring: the number of feature types wired. Others fold onto them.", 1, 1e4,
     .structural = true},
    {DENDRITE(oriented), PARAM_FLAG, "false",
     "Random wiring: whether tiles are tuned to orientation.", .structural = true},
    {DENDRITE(widths), PARAM_REALS, "8 0.15 0.25",
     "`kd-tree`: the Gaussians' widths along a turn, in degrees, and along the logarithms of a "
     "ratio of inner segments, and of an outer to an inner.",
     1e-3, 360, .structural = true},
    {DENDRITE(neighbours), PARAM_INTEGER, "1000",
     "`kd-tree`: the most centres that respond to one chain.", 1, 1e5},
    {DENDRITE(improbable), PARAM_REAL, "0.0005",
     "`kd-tree`: a unit that is less active than this does not fire.", 0, 1},
    {DENDRITE(noise), PARAM_REAL, "0",
     "The standard deviation of noise in the logarithm of a tile's response.", 0, 10},
    {0},
};

static const Saved saved[] = {
    {"wiring/tiles", offsetof(Dendrites, table.tiles), KIND_SIGNED,
     "Random wiring's branch-to-tile table; empty under any other.", 4},
    {"wiring/centres", offsetof(Dendrites, centres.vectors), KIND_REAL,
     "Only under `kd-tree` wiring, like the next three: the index vectors, each pool's in the "
     "order of its tree.",
     KD_AXES, true},
    {"wiring/centre_units", offsetof(Dendrites, centres.units), KIND_UNSIGNED,
     "Each centre's unit.", .optional = true},
    {"wiring/centre_origins", offsetof(Dendrites, centres.origins), KIND_SIGNED,
     "Its view, and the features at which its chain enters and leaves each segment.",
     1 + 2 * LONGEST_CHAIN, true},
    {"wiring/pool_starts", offsetof(Dendrites, centres.pool_starts), KIND_SIGNED,
     "Where each pool's centres start.", .optional = true},
    {0},
};

static const Target targets[] = {
    {"tiles", offsetof(Dendrites, tiles), PARTS_BY_ID, "A dead tile responds to nothing."},
    {"branches", offsetof(Dendrites, branches), PARTS_BY_ID,
     "A dead branch no longer drives its unit."},
    {"pools", offsetof(Dendrites, pools), PARTS_BY_ID, "Silences every unit of a pool."},
    {"units", offsetof(Dendrites, units), PARTS_BY_UNIT,
     "A dead unit neither fires nor learns. Branches grown from its branches still work."},
    {0},
};

const Probe tile_probe = {
    "tiles", CHOICES("scale", "#feature", "#tile", "#u", "#v", "#w", "#type", "response"),
    "Each tile that responds. `u` and `v` are its column and row, or its ring and sector, and `w` "
    "its orientation. An anchor's `u` is the pair's length, and `v` its end."};

const Probe branch_probe = {"branches", CHOICES("#pool", "#branch", "#unit", "activation"),
                            "Each branch that drives its unit."};

const Probe unit_probe = {"units", CHOICES("#pool", "#unit", "activation"),
                          "Each unit that fires in a trial, with its strongest activation."};

const Stage dendrite_stage = {
    "dendrite", params, saved, targets,
    (const Probe *const[]){&tile_probe, &branch_probe, &unit_probe, NULL}};

void dendrites_build(Dendrites *dendrites, Frame frame) {
  const Numbers *sizes = &dendrites->params.sizes;
  dendrites->frame = frame;
  dendrites->pool_count = sizes->count * tiling_count(&dendrites->params);
  dendrites->smallest = (int)sizes->at[0];
  dendrites->largest = (int)sizes->at[sizes->count - 1];
  for (int size = 0; size <= LARGEST_CONFIGURATION; size++) dendrites->size_rank[size] = -1;
  for (int rank = 0; rank < sizes->count; rank++) dendrites->size_rank[(int)sizes->at[rank]] = rank;
}

void dendrites_chance(const Dendrites *dendrites, SceneStatistics scene_stats, float *log_chance) {
  const DendriteParams *p = &dendrites->params;
  double overlap = p->edges == EDGES_GAUSSIAN ? (1 + 2 * p->reach) * (1 + 2 * p->reach) : 1;
  double per_unit = p->wiring == WIRING_RANDOM ? 0 : 1 / (double)p->units;
  for (int tiling = 0, pool = 0; tiling < tiling_count(p); tiling++) {
    // However crowded the scene, a larger configuration is never the likelier one.
    double tiles =
        MAX(tiles_covering(p, tiling_scale(p, tiling), scene_stats.area), 2.0 * scene_stats.count);
    double geometric = 1, tried = 1 / overlap, root = sqrt(tiles);
    for (int i = 0; i < frame_dimensions(dendrites->frame); i++) geometric *= root;
    for (int size = 1; size <= dendrites->largest; size++) {
      double choices = MAX(scene_stats.count - size + 1, 1);
      geometric *= choices / tiles;
      tried *= choices * overlap / size;
      if (dendrites->size_rank[size] < 0) continue;
      double chance = geometric + tried * per_unit;
      // Faint scenes would otherwise favour the pools that multiply the fewest strengths.
      log_chance[pool++] =
          (float)(log(chance) + (size - dendrites->smallest) * scene_stats.log_strength);
      tried = MIN(tried, 1 + scene_stats.learned_units * chance);
    }
  }
}
