// The dense network's tiles, branches and units.
#include "dendrite/branches.h"
#include "dendrite/random_wiring.h"
#include "tests/dense.h"
#include "tests/support.h"

enum { FIELD = 24, MOST_STIRRED = 128 };

// One size of tile, at one fixation.
typedef struct {
  Dense *dense;
  const DendriteParams *params;
  const DenseMap *map;
  bool hard;
  int scale, sectors, orientations;
  double size;
  struct {
    int count;
    Tile tiles[MOST_STIRRED];
    double responses[MOST_STIRRED];
  } stirred[DENSE_FEATURES];
  DenseFirings *branches;
} Sheet;

// NULL if the wiring is complete.
static const RandomWiring *random_wiring_of(const Dense *dense) {
  bool random = net_variant(dense->net, SEAM_WIRING) == &random_wiring;
  return random ? net_own(dense->net, SEAM_WIRING) : NULL;
}

static Sheet sheet_of(Dense *dense, int scale) {
  const DendriteParams *params = &dense->net->dendrites.params;
  double size = params->scales.at[scale];
  return (Sheet){.dense = dense,
                 .params = params,
                 .scale = scale,
                 .sectors = (int)((double)params->sectors / size),
                 .orientations = (int)((double)params->orientations / size),
                 .size = size};
}

// How a tile responds along one coordinate, which goes round if it has a period.
static double tuning(const Sheet *sheet, double at, int tile, int period) {
  double apart = fabs(period ? remainder(at - tile, period) : at - tile);
  double reach = sheet->hard ? 0 : sheet->params->reach, sigma = sheet->params->sigma;
  if (!dense_within(sheet->dense, apart, 0.5 + reach)) return 0;
  return sheet->hard ? 1 : exp(-apart * apart / (2 * sigma * sigma));
}

static double ring_at(const Sheet *sheet, double radius) {
  double per_radian = sheet->sectors / (2 * M_PI), tiles = radius / sheet->size;
  return sheet->params->tiling == TILING_LOG_POLAR ? per_radian * log(1 + tiles / per_radian)
                                                   : tiles;
}

static double place_response(const Sheet *sheet, Feature feature, int u, int v) {
  if (sheet->params->tiling == TILING_SQUARE)
    return tuning(sheet, feature.x / sheet->size, u, 0) *
           tuning(sheet, feature.y / sheet->size, v, 0);
  if (v < 0 || v >= sheet->sectors) return 0;
  double sector = atan2(feature.y, feature.x) / (2 * M_PI) * sheet->sectors;
  double radial = sheet->params->tiling == TILING_ANGULAR
                      ? u == 0
                      : tuning(sheet, ring_at(sheet, hypot(feature.x, feature.y)), u, 0);
  return radial * tuning(sheet, sector, v, sheet->sectors);
}

static double span_of(const DenseMap *map) {
  return hypot(map->at[0].x - map->at[1].x, map->at[0].y - map->at[1].y);
}

// The two ends of a pair share the response to its length.
static double anchor_response(const Sheet *sheet, int anchor, int u, int v) {
  Feature at = sheet->map->place;
  double place = sheet->params->place;
  if (isfinite(place)) return place_response(sheet, feature_at(at.x / place, at.y / place), u, v);
  if (v != (sheet->map->anchors == 2 ? 2 * anchor - 1 : 0)) return 0;
  if (sheet->dense->net->shifter.params.frame != FRAME_PAIR ||
      sheet->params->tiling == TILING_ANGULAR)
    return u == 0;
  return sqrt(tuning(sheet, ring_at(sheet, span_of(sheet->map)), u, 0));
}

static void stir(Sheet *sheet, int member, Tile tile, double response) {
  if (response == 0) return;
  int at = sheet->stirred[member].count++;
  sheet->stirred[member].tiles[at] = tile;
  sheet->stirred[member].responses[at] = response;
}

static int compare_tiles(const void *a, const void *b) { return memcmp(a, b, sizeof(Tile)); }

static int nearest_whole(const Sheet *sheet, double at) {
  dense_within(sheet->dense, fabs(remainder(at, 1)), 0.5);
  return (int)lrint(at);
}

static Tile nearest_tile(const Sheet *sheet, double x, double y) {
  if (sheet->params->tiling == TILING_SQUARE)
    return (Tile){nearest_whole(sheet, x / sheet->size), nearest_whole(sheet, y / sheet->size), -1};
  int sector = nearest_whole(sheet, (1 + atan2(y, x) / (2 * M_PI)) * sheet->sectors);
  bool ringed = sheet->params->tiling != TILING_ANGULAR;
  return (Tile){ringed ? nearest_whole(sheet, ring_at(sheet, hypot(x, y))) : 0,
                sector % sheet->sectors, -1};
}

static uint32_t type_of_spokes(Dense *dense, DenseSpokes spokes) {
  qsort(spokes.tiles, (size_t)spokes.count, sizeof(Tile), compare_tiles);
  uint32_t type = 0;
  while (type < dense->vertex_types.count &&
         memcmp(&dense->vertex_types.at[type], &spokes, sizeof spokes) != 0)
    type++;
  if (type == dense->vertex_types.count && !list_push(&dense->vertex_types, spokes)) abort();
  return type;
}

static uint32_t type_of_vertex(const Sheet *sheet, Feature vertex) {
  DenseSpokes spokes = {0};
  for (int other = 0; other < DENSE_FEATURES; other++)
    if (vertex.type >> other & 1)
      spokes.tiles[spokes.count++] = nearest_tile(sheet, sheet->map->scene[other].x - vertex.x,
                                                  sheet->map->scene[other].y - vertex.y);
  return type_of_spokes(sheet->dense, spokes);
}

static void ask_every_tile(Sheet *sheet, int member) {
  Feature feature = sheet->map->at[member];
  uint32_t type =
      net_gives(sheet->dense->net, VERTICES) ? type_of_vertex(sheet, feature) : feature.type;
  if (random_wiring_of(sheet->dense)) type %= (uint32_t)random_wiring_of(sheet->dense)->types;
  int orientations = isnan(feature.angle) ? 0 : sheet->orientations;
  double orientation = feature.angle / (sheet->params->directed ? 360.0 : 180.0) * orientations;
  for (int u = -FIELD; u <= FIELD; u++)
    for (int v = -FIELD; v <= FIELD; v++) {
      double response = member < sheet->map->anchors ? anchor_response(sheet, member, u, v)
                                                     : place_response(sheet, feature, u, v);
      response *= feature.strength;
      if (!orientations) stir(sheet, member, (Tile){u, v, -1, type}, response);
      for (int w = 0; response > 0 && w < orientations; w++)
        stir(sheet, member, (Tile){u, v, w, type},
             response * tuning(sheet, orientation, w, orientations));
    }
}

static void half_turn_place(const Sheet *sheet, Tile *tile) {
  if (sheet->params->tiling == TILING_SQUARE)
    tile->u = -tile->u, tile->v = -tile->v;
  else
    tile->v = (tile->v + sheet->sectors / 2) % sheet->sectors;
}

static uint32_t half_turned_type(const Sheet *sheet, uint32_t type) {
  if (!net_gives(sheet->dense->net, VERTICES)) return type;
  DenseSpokes spokes = sheet->dense->vertex_types.at[type];
  for (int i = 0; i < spokes.count; i++) half_turn_place(sheet, &spokes.tiles[i]);
  return type_of_spokes(sheet->dense, spokes);
}

static DenseBranch half_turned(const Sheet *sheet, DenseBranch branch, int size) {
  for (int i = 0; i < size; i++) {
    Tile *tile = &branch.tiles[i];
    if (tile->w >= 0 && sheet->params->directed)
      tile->w = (tile->w + sheet->orientations / 2) % sheet->orientations;
    tile->type = half_turned_type(sheet, tile->type);
    if (i < 2)
      tile->v = -tile->v;
    else
      half_turn_place(sheet, tile);
  }
  SWAP(branch.tiles[0], branch.tiles[1]);
  return branch;
}

// A branch's tiles have no order, and a pair has no first end.
static DenseBranch canonical(const Sheet *sheet, DenseBranch branch, int size) {
  int anchors = frame_anchors(sheet->dense->net->shifter.params.frame);
  DenseBranch turned = anchors == 2 ? half_turned(sheet, branch, size) : branch;
  qsort(branch.tiles + anchors, (size_t)(size - anchors), sizeof(Tile), compare_tiles);
  qsort(turned.tiles + anchors, (size_t)(size - anchors), sizeof(Tile), compare_tiles);
  return memcmp(&branch, &turned, sizeof branch) < 0 ? branch : turned;
}

// Gives the members from `depth` on each of their tiles in turn.
static void choose_tiles(Sheet *sheet, const int *members, int size, int depth, DenseBranch branch,
                         double activation) {
  if (depth == size || depth == DENSE_SIZE) {
    if (sheet->map->anchors == 2 && branch.tiles[0].u != branch.tiles[1].u) return;
    DenseFiring firing = {{canonical(sheet, branch, size)}, activation};
    if (!list_push(sheet->branches, firing)) abort();
    return;
  }
  for (int i = 0; i < sheet->stirred[members[depth]].count; i++) {
    branch.tiles[depth] = sheet->stirred[members[depth]].tiles[i];
    choose_tiles(sheet, members, size, depth + 1, branch,
                 activation * sheet->stirred[members[depth]].responses[i]);
  }
}

// A pair owns the configurations in which, but for some slack, it is the longest.
static bool is_owned(const Sheet *sheet, const int *members, int size) {
  const DenseMap *map = sheet->map;
  bool owned = true;
  for (int i = 2; map->anchors == 2 && i < size; i++)
    for (int j = 2; j < i; j++) {
      Feature a = map->at[members[i]], b = map->at[members[j]];
      owned &= dense_within(sheet->dense, hypot(a.x - b.x, a.y - b.y) - span_of(map),
                            sheet->dense->net->shifter.params.slack);
    }
  return owned;
}

static void try_every_subset(Sheet *sheet) {
  const Numbers *sizes = &sheet->params->sizes;
  unsigned anchors = (1U << sheet->map->anchors) - 1;
  for (unsigned subset = 0; subset < 1U << sheet->map->count; subset++) {
    int members[DENSE_FEATURES], size = 0;
    for (int i = 0; i < sheet->map->count; i++)
      if (subset >> i & 1) members[size++] = i;
    for (int rank = 0; rank < sizes->count; rank++)
      if (sizes->at[rank] == size && (subset & anchors) == anchors &&
          is_owned(sheet, members, size))
        choose_tiles(sheet, members, size, 0, (DenseBranch){sheet->scale * sizes->count + rank}, 1);
  }
}

static void keep_the_strongest(DenseFirings *firings) {
  if (!firings->count) return;
  qsort(firings->at, firings->count, sizeof *firings->at, dense_compare_units);
  DenseFiring *last = firings->at;
  for (const DenseFiring *next = last + 1; next < firings->at + firings->count; next++)
    if (dense_compare_units(last, next) == 0)
      last->activation = fmax(last->activation, next->activation);
    else
      *++last = *next;
  firings->count = (size_t)(last + 1 - firings->at);
}

static DenseFirings branches_of(Dense *dense, FeatureMap scene, bool learning) {
  DenseMaps maps = dense_fixations(dense, scene, learning);
  DenseFirings branches = {0};
  for (size_t fixation = 0; fixation < maps.count; fixation++)
    for (int scale = 0; scale < dense->net->dendrites.params.scales.count; scale++) {
      Sheet sheet = sheet_of(dense, scale);
      sheet.map = &maps.at[fixation];
      sheet.hard = learning || sheet.params->edges == EDGES_HARD;
      sheet.branches = &branches;
      for (int member = 0; member < sheet.map->count; member++) ask_every_tile(&sheet, member);
      try_every_subset(&sheet);
    }
  free(maps.at);
  keep_the_strongest(&branches);
  return branches;
}

// The tuned network's number for a type, as it is (0) or after a half turn (1).
static uint32_t tuned_type(const Dense *dense, Tiling tiling, uint32_t type, int turned) {
  if (!net_gives(dense->net, VERTICES)) return type;
  const DenseSpokes *spokes = &dense->vertex_types.at[type];
  uint64_t sums[2] = {0};
  tiling.salt = 0;
  for (int i = 0; i < spokes->count; i++) tile_add_keys(&tiling, spokes->tiles[i], false, sums);
  return (uint32_t)sums[turned];
}

uint64_t dense_unit_id(const Dense *dense, const DenseUnit *unit) {
  const Dendrites *dendrites = &dense->net->dendrites;
  if (unit->id) return unit->id - 1;
  int pool = (int)unit->branch.pool;
  Tiling tiling = tiling_of(dendrites, pool / dendrites->params.sizes.count, true);
  uint64_t keys[] = {TRUNK.keys[0], TRUNK.keys[1]};
  for (int i = 0; i < pool_size(dendrites, pool); i++)
    for (int turned = 0; turned < 2; turned++) {
      Tile tile = unit->branch.tiles[i];
      uint64_t own[2] = {0};
      tile.type = tuned_type(dense, tiling, tile.type, turned);
      tile_add_keys(&tiling, tile, i < frame_anchors(dendrites->frame), own);
      keys[turned] += own[turned];
    }
  return hash_id(pool_hash(dendrites, pool), branch_key(keys[0], keys[1]));
}

static DenseUnit unit_numbered(int64_t pool, uint64_t id) { return (DenseUnit){{pool}, id + 1}; }

// Asks every branch of every unit in the table.
static DenseFirings fire_wired_units(Dense *dense, const DenseFirings *branches) {
  const Dendrites *dendrites = &dense->net->dendrites;
  const RandomWiring *wiring = random_wiring_of(dense);
  const Tile *tiles = wiring->tiles.data;
  DenseFirings units = {0};
  for (int pool = 0; branches->count && pool < dendrites->pool_count; pool++) {
    Sheet sheet = sheet_of(dense, pool / dendrites->params.sizes.count);
    int size = pool_size(dendrites, pool);
    for (int64_t i = 0; i < dendrites->params.units * wiring->branches; i++) {
      DenseUnit wired = {{pool}};
      for (int at = 0; at < size; at++) wired.branch.tiles[at] = *tiles++;
      wired.branch = canonical(&sheet, wired.branch, size);
      const DenseFiring *found =
          bsearch(&wired, branches->at, branches->count, sizeof *found, dense_compare_units);
      uint64_t id = (uint64_t)(pool * dendrites->params.units + i / wiring->branches);
      if (found && !list_push(&units, (DenseFiring){unit_numbered(pool, id), found->activation}))
        abort();
    }
  }
  return units;
}

DenseFirings dense_fire(Dense *dense, FeatureMap scene, bool learning) {
  const DendriteParams *params = &dense->net->dendrites.params;
  DenseFirings fired = branches_of(dense, scene, learning);
  if (random_wiring_of(dense)) {
    DenseFirings units = fire_wired_units(dense, &fired);
    free(fired.at);
    fired = units;
  } else if (params->units < (int64_t)1 << 40) {
    for (DenseFiring *at = fired.at; at < fired.at + fired.count; at++)
      at->unit = unit_numbered(at->unit.branch.pool, dense_unit_id(dense, &at->unit));
  }
  keep_the_strongest(&fired);
  return fired;
}
