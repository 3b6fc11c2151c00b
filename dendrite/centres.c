#include "dendrite/centres.h"

#include "dendrite/wiring.h"

// A routed chain has its outermost corners first, then its two ends, then its middle corner.
static int routed_place(const ShiftedMap *shifted, int point, bool backwards) {
  int size = shifted->count - 1, along = backwards ? size - point : point;
  return along == 0 ? 2 : along == 1 ? 0 : along == size ? 3 : along == size - 1 ? 1 : 4;
}

static KdPoint vector_of(const DendriteParams *params, int size, const double *turns,
                         const double *log_lengths) {
  const double *widths = params->widths.at;
  KdPoint vector;
  for (int i = 0; i < size - 1; i++) vector.at[i] = (float)(turns[i] / widths[0]);
  if (size == LONGEST_CHAIN) {
    vector.at[3] = (float)((log_lengths[2] - log_lengths[1]) / widths[1]);
  } else {
    vector.at[2] = (float)((log_lengths[0] - log_lengths[1]) / widths[2]);
    vector.at[3] = (float)((log_lengths[2] - log_lengths[1]) / widths[2]);
  }
  return vector;
}

KdPoint chain_vector(const Dendrites *dendrites, const ShiftedMap *shifted, bool backwards) {
  int size = shifted->count - 1;
  double turns[LONGEST_CHAIN] = {0}, log_lengths[LONGEST_CHAIN] = {0};
  float last_x = 0, last_y = 0;
  for (int i = 0; i < size; i++) {
    int from = routed_place(shifted, i, backwards), to = routed_place(shifted, i + 1, backwards);
    float x = shifted->x[to] - shifted->x[from], y = shifted->y[to] - shifted->y[from];
    log_lengths[i] = logf(squared(x, y) + 1e-12f) / 2;
    if (i) turns[i - 1] = 360 * direction_of(last_x * x + last_y * y, last_x * y - last_y * x);
    last_x = x;
    last_y = y;
  }
  return vector_of(&dendrites->params, size, turns, log_lengths);
}

uint64_t chain_unit(const Dendrites *dendrites, const ShiftedMap *shifted, bool backwards) {
  uint64_t key = 0;
  for (int i = 0; i < shifted->count; i++)
    key = scramble_pair(key, shifted->type[routed_place(shifted, i, backwards)]);
  return wiring_id(wiring_hash(dendrites, chain_pool(dendrites, shifted)), key);
}

// Made things have parallel sides, so half of all segments lie along the one before the last.
KdPoint clutter_vector(const Dendrites *dendrites, int pool, Random *random) {
  const double spread_of_lengths = 0.6, spread_of_parallels = 5;
  double turns[LONGEST_CHAIN], log_lengths[LONGEST_CHAIN];
  for (int i = 0; i < LONGEST_CHAIN; i++) {
    log_lengths[i] = spread_of_lengths * random_normal(random);
    turns[i] = random_between(random, -180, 180);
    if (i == 0 || random_below(random, 2)) continue;
    double reversal = random_below(random, 2) ? copysign(180, turns[i - 1]) : 0;
    turns[i] = reversal - turns[i - 1] + spread_of_parallels * random_normal(random);
  }
  return vector_of(&dendrites->params, pool_size(dendrites, pool), turns, log_lengths);
}

static bool plant_pool(Centres *centres, const CentreList *pool, size_t first) {
  KdPoint *vectors = (KdPoint *)centres->vectors.data + first;
  for (size_t i = 0; i < pool->count; i++) vectors[i] = pool->at[i].vector;
  uint32_t *order = calloc(pool->count + 1, sizeof *order);
  bool ok = order && kdtree_order(vectors, pool->count, order);
  for (size_t i = 0; ok && i < pool->count; i++) {
    const Centre *centre = &pool->at[order[i]];
    vectors[i] = centre->vector;
    array_set(&centres->units, first + i, centre->unit);
    ((Origin *)centres->origins.data)[first + i] = centre->origin;
  }
  free(order);
  return ok;
}

bool centres_plant(Centres *centres, const CentreList *pools, int pool_count) {
  size_t count = 0;
  for (int pool = 0; pool < pool_count; pool++) count += pools[pool].count;
  bool ok = array_new(&centres->vectors, KIND_REAL, sizeof(float), count * KD_AXES) &&
            array_new(&centres->units, KIND_UNSIGNED, sizeof(uint64_t), count) &&
            array_new(&centres->origins, KIND_SIGNED, sizeof(int32_t),
                      count * sizeof(Origin) / sizeof(int32_t)) &&
            array_new_integers(&centres->pool_starts, KIND_SIGNED, count, (size_t)pool_count + 1);
  for (size_t pool = 0, first = 0; ok && pool < (size_t)pool_count; first += pools[pool++].count) {
    array_set(&centres->pool_starts, pool + 1, first + pools[pool].count);
    ok = !pools[pool].count || plant_pool(centres, &pools[pool], first);
  }
  return ok;
}

static ActiveUnit *active_unit(Lookup *lookup, uint64_t unit) {
  size_t place = (size_t)max_map_value(&lookup->places, unit);
  if (!place) {
    lookup->active.at[lookup->active.count] = (ActiveUnit){unit};
    place = ++lookup->active.count;
    max_map_raise(&lookup->places, unit, (float)place);
  }
  return &lookup->active.at[place - 1];
}

bool centres_respond(const Dendrites *dendrites, const Array *coefficients,
                     const ShiftedMap *shifted, Lookup *lookup) {
  const Centres *centres = &dendrites->centres;
  Span pool = centres_of_pool(centres, chain_pool(dendrites, shifted));
  const KdPoint *tree = centres_vectors(centres, pool);
  KdPoint vector = chain_vector(dendrites, shifted, false);
  Neighbours *near = &lookup->neighbours;
  lookup->active.count = 0;
  max_map_clear(&lookup->places);
  if (!kdtree_search(tree, pool.end - pool.first, vector, GAUSSIAN_REACH,
                     (size_t)dendrites->params.neighbours, near) ||
      !list_reserve(&lookup->active, near->keys.count) ||
      !max_map_reserve(&lookup->places, near->keys.count))
    return false;
  for (size_t i = 0; i < near->keys.count; i++) {
    size_t centre = pool.first + neighbour_place(near, i);
    float nearness = kd_gaussian(&tree[neighbour_place(near, i)], &vector);
    ActiveUnit *unit = active_unit(lookup, array_get(&centres->units, centre));
    unit->activation += nearness * *(const float *)array_span(coefficients, centre, 1);
    if (nearness < unit->nearness) continue;
    unit->nearness = nearness;
    unit->centre = (uint32_t)centre;
  }
  return true;
}

bool centres_are_whole(const Centres *centres, const Array *coefficients, bool needed) {
  size_t count = centres->units.count;
  return (!needed || (count && centres->pool_starts.count)) &&
         array_holds(&centres->vectors, sizeof(float), count * KD_AXES) &&
         array_holds(&centres->origins, sizeof(int32_t),
                     count * sizeof(Origin) / sizeof(int32_t)) &&
         array_holds(coefficients, sizeof(float), count);
}

void centres_free(Centres *centres) {
  array_free(&centres->vectors);
  array_free(&centres->units);
  array_free(&centres->origins);
  array_free(&centres->pool_starts);
}

void lookup_free(Lookup *lookup) {
  neighbours_free(&lookup->neighbours);
  free(lookup->active.at);
  max_map_free(&lookup->places);
}
