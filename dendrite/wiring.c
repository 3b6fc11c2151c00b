#include "dendrite/wiring.h"

#include "base/budget.h"
#include "base/random.h"
#include "dendrite/branches.h"

enum { TILE_NUMBERS = sizeof(Tile) / sizeof(int32_t) };

typedef struct {
  uint64_t id, unit;
} Wire;

typedef struct {
  Dendrites *dendrites;
  uint64_t seed;
  bool drawing;
  Wire *wires;
} WiringTask;

size_t wiring_table_start(const Dendrites *dendrites, uint64_t unit) {
  size_t units = (size_t)dendrites->params.units, tiles = 0;
  int pool = pool_of(dendrites, unit);
  for (int earlier = 0; earlier < pool; earlier++)
    tiles += units * (size_t)pool_size(dendrites, earlier);
  if (pool < dendrites->pool_count) tiles += unit % units * (size_t)pool_size(dendrites, pool);
  return tiles * (size_t)dendrites->params.branches * TILE_NUMBERS;
}

// Draws a branch's tiles from around its unit's home. A pair's length is drawn last, from those
// whose lens holds the other tiles, since no other length could ever fire.
static void draw_branch(const Dendrites *dendrites, const Tiling *tiling, const double home[2],
                        int size, Random *random, Tile *tiles) {
  const DendriteParams *params = &dendrites->params;
  int anchors = frame_anchors(dendrites->frame);
  double shortest = 1;
  for (int i = anchors; i < size; i++) {
    double x, y;
    random_in_disc(random, params->spread, &x, &y);
    x += home[0];
    y += home[1];
    tiles[i] = tile_at(tiling, (float)x, (float)y);
    shortest = fmax(shortest, (2 * fabs(x) + sqrt(16 * x * x + 12 * y * y)) / 3);
  }
  double length = random_between(random, shortest, fmax(shortest, 2 * params->field));
  int u = tiling->measures_pairs ? tile_at(tiling, (float)length, 0).u : 0;
  for (int i = 0; i < anchors; i++) tiles[i] = (Tile){u, anchors == 2 ? 2 * i - 1 : 0, -1, 0};
  for (int i = 0; i < size; i++) {
    tiles[i].type = (uint32_t)random_below(random, (uint64_t)params->types);
    if (tiling->w.period) tiles[i].w = (int)random_below(random, (uint64_t)tiling->w.period);
  }
  if (dendrites->frame == FRAME_ORIENT && tiling->w.period) tiles[0].w = 0;
}

static bool wire_unit(void *context, size_t unit, int thread, Job *job) {
  (void)thread;
  (void)job;
  const WiringTask *task = context;
  const Dendrites *dendrites = task->dendrites;
  int pool = pool_of(dendrites, unit), size = pool_size(dendrites, pool);
  Tiling tiling = tiling_of(dendrites, pool / dendrites->params.sizes.count, true);
  Tile *tiles =
      (Tile *)((int32_t *)dendrites->table.tiles.data + wiring_table_start(dendrites, unit));
  Random random = random_stream(task->seed, FOR_WIRING, unit, 0);
  double home[2];
  random_in_disc(&random, fmax(dendrites->params.field - dendrites->params.spread, 0), &home[0],
                 &home[1]);
  size_t branches = (size_t)dendrites->params.branches;
  for (size_t branch = 0; branch < branches; branch++, tiles += size) {
    if (task->drawing) draw_branch(dendrites, &tiling, home, size, &random, tiles);
    uint64_t keys[2] = {TRUNK.keys[0], TRUNK.keys[1]};
    for (int i = 0; i < size; i++)
      tile_add_keys(&tiling, tiles[i], i < frame_anchors(dendrites->frame), keys);
    uint64_t id = wiring_id(wiring_hash(dendrites, pool), branch_key(keys[0], keys[1]));
    task->wires[unit * branches + branch] = (Wire){id, unit};
  }
  return true;
}

// Once the user has asked to stop, all wires are equal, which ends the sort soon.
static int compare_wires(const void *a, const void *b, void *beat) {
  if (!heartbeat(beat, 10)) return 0;
  const Wire *first = a, *second = b;
  if (first->id != second->id) return first->id < second->id ? -1 : 1;
  return (first->unit > second->unit) - (first->unit < second->unit);
}

static bool index_wires(BranchTable *table, Wire *wires, size_t count, uint64_t units, Job *job) {
  Heartbeat beat = {job};
  qsort_r(wires, count, sizeof *wires, compare_wires, &beat);
  if (beat.stopped) return false;
  if (!array_new_integers(&table->keys.ids, KIND_UNSIGNED, RANDOM_IDS, count) ||
      !array_new_integers(&table->units, KIND_UNSIGNED, units, count))
    return fail_memory(job);
  for (size_t i = 0; i < count; i++) {
    array_set(&table->keys.ids, i, wires[i].id);
    array_set(&table->units, i, wires[i].unit);
  }
  return index_build(&table->keys, RANDOM_IDS, job);
}

bool wiring_build(Dendrites *dendrites, uint64_t seed, Job *job) {
  BranchTable *table = &dendrites->table;
  bool random = dendrites->params.wiring == WIRING_RANDOM, drawing = !table->tiles.count;
  uint64_t units = dendrites_unit_count(dendrites);
  size_t numbers = random ? wiring_table_start(dendrites, units) : 0;
  size_t count = random ? units * (size_t)dendrites->params.branches : 0;
  // Sorting the wires takes a second copy of them.
  size_t bytes = (drawing ? numbers * sizeof(int32_t) : 0) + 2 * count * sizeof(Wire);
  if (!budget_admit((double)bytes, "random wiring", "lower dendrite.units or dendrite.branches",
                    job))
    return false;
  if (drawing) {
    array_free(&table->tiles);
    if (!array_new(&table->tiles, KIND_SIGNED, sizeof(int32_t), numbers)) return fail_memory(job);
  }
  if (table->tiles.count != numbers || table->tiles.width != sizeof(int32_t))
    return fail(job, "the branch table does not fit the parameters");
  if (!random) return true;
  array_whole(&table->tiles);
  WiringTask task = {dendrites, seed, drawing, reallocarray(NULL, count, sizeof(Wire))};
  bool ok = (task.wires || fail_memory(job)) &&
            job_spread(job, "wiring", units, wire_unit, &task) &&
            index_wires(table, task.wires, count, units, job);
  free(task.wires);
  return ok;
}

Span wiring_lookup(const BranchTable *table, uint64_t id) {
  return (Span){index_lower_bound(&table->keys, id), index_lower_bound(&table->keys, id + 1)};
}

void wiring_free(Dendrites *dendrites) {
  centres_free(&dendrites->centres);
  array_free(&dendrites->table.tiles);
  index_free(&dendrites->table.keys);
  array_free(&dendrites->table.units);
}
