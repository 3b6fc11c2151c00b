// The chance that a given unit of a pool of size k fires among N scattered features is
//
//   c = N! / (N - k)!  (1 / A)^(k - f / 2)  +  B / L
//
// where A is the scene's area in the pool's tiles and f the number of dimensions that the frame
// removes (equation 1). The second term is hash collisions: B branches tried, over L units. The
// smallest pool tries every branch that the scene stirs. A larger one tries only the children of
// units that fired in the pool below it.
#include "dendrite/dendrite.h"

#define DENDRITE(member) "dendrite." #member, offsetof(Dendrites, params.member)

static const Param params[] = {
    {DENDRITE(sizes), PARAM_INTEGERS, "4 5 6 7",
     "The numbers of features in a configuration, anchors included, rising. Each has a pool.", 1,
     LARGEST_CONFIGURATION, .structural = true},
    {DENDRITE(tile), PARAM_REAL, "auto",
     "A tile's side, in the data's units, or in pair lengths under `pair-scale`.", 1e-12, 1e12,
     CHOICES("auto"), true},
    {DENDRITE(tile_share), PARAM_REAL, "0.06",
     "An automatic tile is this share of the mean RMS radius of the first views learned.", 1e-4,
     100, .structural = true, .needs = AUTOMATIC_TILE},
    {DENDRITE(scales), PARAM_REALS, "1",
     "Tile sizes used at once, as multiples of the tile, rising. Each has its own pools.", 0.1, 100,
     .structural = true, .needs = TILES},
    {DENDRITE(offsets), PARAM_INTEGER, "1",
     "Tilings at each scale, offset from one another by parts of a tile. Each has its own pools.",
     1, MOST_POOLS, .structural = true, .needs = TILES},
    {DENDRITE(tiling), PARAM_CHOICE, "square",
     "The tiles' shape. `angular` tiles are sectors that ignore distance.",
     .choices = CHOICES("square", "polar", "log-polar", "angular"), .structural = true,
     .needs = TILES},
    {DENDRITE(sectors), PARAM_INTEGER, "64", "Tiles around the circle, unless they are square.", 4,
     4096, .structural = true, .needs = TILES | ROUND_TILES},
    {DENDRITE(orientations), PARAM_INTEGER, "8",
     "Tiles around the circle of a feature's own orientation; 0 ignores it.", 0, 360,
     .structural = true, .needs = TILES | POINTS},
    {DENDRITE(directed), PARAM_FLAG, "true",
     "Whether opposite angles differ. If they do not, as along a line, the tiles for orientation "
     "cover half the circle.",
     .structural = true, .needs = TILES | POINTS},
    {DENDRITE(place), PARAM_REAL, ".inf",
     "Makes a branch respond only where in the scene it was learned, to within this many tiles.", 1,
     INFINITY, .structural = true, .needs = ONE_ANCHOR | EVERY_BRANCH},
    {DENDRITE(edges), PARAM_CHOICE, "gaussian",
     "How tiles respond at recall. Learning is always through the nearest tile.",
     .choices = CHOICES("hard", "gaussian"), .needs = TILES},
    {DENDRITE(sigma), PARAM_REAL, "0.7", "A Gaussian tile's standard deviation, in tiles.", 0.05,
     100, .needs = TILES},
    {DENDRITE(reach), PARAM_REAL, "0.25",
     "How far beyond its edge a Gaussian tile responds, in tiles.", 0, (MOST_TAPS - 1) / 2.0,
     .needs = TILES},
    {DENDRITE(units), PARAM_INTEGER, "281474976710656", "Units in each pool.", 1, 0x1p48,
     .structural = true, .needs = TILES},
    {DENDRITE(noise), PARAM_REAL, "0",
     "The standard deviation of noise in the logarithm of a tile's response.", 0, 10,
     .needs = TILES},
    {0},
};

static const Target targets[] = {
    {"tiles", offsetof(Dendrites, tiles), PARTS_BY_ID, "A dead tile responds to nothing.",
     TILE_IDS},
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
    "its orientation. An anchor's `u` is the pair's length, and `v` its end. A tuned unit's tile "
    "belongs to no one feature, and its `type` is its pool's size.",
    TILE_IDS};

const Probe branch_probe = {"branches", CHOICES("#pool", "#branch", "#unit", "activation"),
                            "Each branch that drives its unit."};

const Probe unit_probe = {"units", CHOICES("#pool", "#unit", "activation"),
                          "Each unit that fires in a trial, with its strongest activation."};

const Stage dendrite_stage = {
    "dendrite", "Pools of units, and the branches that drive them.", .params = params,
    .targets = targets,
    .probes = (const Probe *const[]){&tile_probe, &branch_probe, &unit_probe, NULL}};

Capabilities dendrite_capabilities(const DendriteParams *keys) {
  return (keys->tiling == TILING_SQUARE ? 0 : ROUND_TILES) |
         (isnan(keys->tile) ? AUTOMATIC_TILE : 0);
}

void dendrites_build(Dendrites *dendrites, Frame frame) {
  const Numbers *sizes = &dendrites->params.sizes;
  dendrites->frame = frame;
  dendrites->pool_count = sizes->count * tiling_count(&dendrites->params);
  dendrites->smallest = (int)sizes->at[0];
  dendrites->largest = (int)sizes->at[sizes->count - 1];
  for (int size = 0; size <= LARGEST_CONFIGURATION; size++) dendrites->size_rank[size] = -1;
  for (int rank = 0; rank < sizes->count; rank++) dendrites->size_rank[(int)sizes->at[rank]] = rank;
}

// About how many tiles cover an area, given in square tiles of scale 1.
static double tiles_covering(const DendriteParams *keys, double scale, double area) {
  double sectors = (double)keys->sectors / scale, radius = sqrt(area / M_PI) / scale;
  double per_radian = sectors / (2 * M_PI);
  switch (keys->tiling) {
    case TILING_SQUARE: return area / (scale * scale);
    case TILING_POLAR: return sectors * radius;
    case TILING_LOG_POLAR: return sectors * per_radian * log1p(radius / per_radian);
    default: return sectors;
  }
}

void dendrites_chance(const Dendrites *dendrites, SceneStatistics scene_stats, float *log_chance) {
  const DendriteParams *p = &dendrites->params;
  double overlap = p->edges == EDGES_GAUSSIAN ? (1 + 2 * p->reach) * (1 + 2 * p->reach) : 1;
  double per_unit = dendrites->collides ? 1 / (double)p->units : 0;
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
      log_chance[pool] =
          dendrites->log_chances[pool]
              ?: (float)(log(chance) + (size - dendrites->smallest) * scene_stats.log_strength);
      pool++;
      tried = MIN(tried, 1 + scene_stats.learned_units * chance);
    }
  }
}
