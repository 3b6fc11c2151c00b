#include "api/describe.h"

#include <xxhash.h>

#include "dendrite/anatomy.h"

json_t *description_checked(const Net *net, json_t *description, Job *job) {
  if (store_check(net->store, job) && (description || fail_memory(job))) return description;
  json_decref(description);
  return NULL;
}

json_t *describe_features(FeatureMap map) {
  json_t *features = json_array();
  for (const Feature *at = map.at; at < map.at + map.count; at++)
    json_push(&features, json_pack("{sf sf so sf sf sI}", "x", at->x, "y", at->y, "angle",
                                   json_measure(at->angle), "length", at->length, "strength",
                                   at->strength, "type", (json_int_t)at->type));
  return features;
}

json_t *describe_unit(const Net *net, uint64_t unit) {
  const Matrix *matrix = &net->memory.matrix;
  size_t row = index_find(&matrix->units, unit);
  int pool = pool_of(&net->dendrites, unit);
  return json_pack("{sI si si sI}", "unit", (json_int_t)unit, "pool", pool, "size",
                   pool_size(&net->dendrites, pool), "unit_count",
                   (json_int_t)(row == NOT_FOUND ? 0 : array_get(&matrix->counts, row)));
}

json_t *describe_synapse(const Net *net, uint64_t unit, uint32_t object) {
  const Matrix *matrix = &net->memory.matrix;
  size_t row = index_find(&matrix->units, unit);
  uint64_t count = row == NOT_FOUND ? 0 : matrix_count(matrix, row, object);
  double posterior = count ? (double)count / (double)MAX(array_get(&matrix->counts, row), 1) : 0;
  return json_join(describe_unit(net, unit),
                   json_pack("{sI sI sf}", "synapse", (json_int_t)synapse_id(unit, object), "count",
                             (json_int_t)count, "posterior", posterior));
}

json_t *describe_tiles(const Net *net, int pool, const Tile *tiles) {
  const Dendrites *dendrites = &net->dendrites;
  Tiling tiling = tiling_of(dendrites, pool / dendrites->params.sizes.count, true);
  json_t *described = json_array();
  for (int i = 0; i < pool_size(dendrites, pool); i++) {
    bool anchor = i < frame_anchors(dendrites->frame);
    // A scaled pair is 1 long, whatever the field.
    bool scaled = anchor && dendrites->frame == FRAME_PAIR_SCALE;
    float radius = (float)(scaled ? 0.5 / net->shifter.tile : dendrites->params.field);
    float corners[MOST_OUTLINE_POINTS][2];
    json_t *outline = json_array();
    for (int at = 0, count = tile_outline(&tiling, tiles[i], anchor, radius, corners); at < count;
         at++)
      json_push(&outline, json_pack("[ff]", corners[at][0] * net->shifter.tile,
                                    corners[at][1] * net->shifter.tile));
    json_push(&described,
              json_pack("{si si si sI sb so}", "u", tiles[i].u, "v", tiles[i].v, "w", tiles[i].w,
                        "type", (json_int_t)tiles[i].type, "anchor", anchor, "outline", outline));
  }
  return described;
}

// A corner goes by the end at which the chain goes on from it.
static int chain_feature(const Activity *activity, Fixation fixation, uint16_t point) {
  const Chain *chain = attention_chain(&activity->attention, fixation);
  for (int i = 0; i < chain->size; i++)
    if (chain->points[i] == point) return activity->chains.corners.copied.at[chain->ends[i]];
  return activity->chains.corners.copied.at[point];
}

// A chain's branch is a Gaussian, which has no tiles. It goes by its index vector.
static json_t *describe_chain(const Activity *activity, const ShiftedMap *shifted,
                              const Firing *firing) {
  const Dendrites *dendrites = &activity->net->dendrites;
  bool backwards = activity->branches->mode == FIRE_LEARNING &&
                   firing->unit != chain_unit(dendrites, shifted, false);
  KdPoint vector = chain_vector(dendrites, shifted, backwards);
  return json_pack("{sI s[] s[ffff]}", "branch",
                   (json_int_t)(XXH3_64bits(&vector, sizeof vector) >> 11), "tiles", "vector",
                   vector.at[0], vector.at[1], vector.at[2], vector.at[3]);
}

static json_t *describe_branch(const Activity *activity, const ShiftedMap *shifted,
                               const Firing *firing) {
  const Net *net = activity->net;
  if (activity->attention.chains) return describe_chain(activity, shifted, firing);
  Tile tiles[LARGEST_CONFIGURATION] = {0};
  uint64_t branch = 0;
  if (!firing_tiles(&net->dendrites, shifted, firing, activity->branches->mode == FIRE_LEARNING,
                    tiles, &branch))
    return NULL;
  return json_pack("{sI so}", "branch", (json_int_t)branch, "tiles",
                   describe_tiles(net, pool_of(&net->dendrites, firing->unit), tiles));
}

json_t *describe_firing(Activity *activity, const Firing *firing) {
  const Net *net = activity->net;
  ShiftedMap shifted = {0};
  shifter_route(&net->shifter, &activity->attention, firing->fixation, activity->trial, &shifted,
                NULL);
  json_t *features = json_array(), *places = json_array();
  for (uint64_t members = firing->members; members; members &= members - 1) {
    int i = __builtin_ctzll(members);
    json_push(&features,
              json_integer(activity->attention.chains
                               ? chain_feature(activity, firing->fixation, shifted.source[i])
                               : shifted.source[i]));
    json_push(&places, json_pack("[ff]", shifted.x[i] * net->shifter.tile,
                                 shifted.y[i] * net->shifter.tile));
  }
  return json_join(
      describe_branch(activity, &shifted, firing),
      json_pack("{sf si so so}", "activation", fmin(exp((double)firing->log_activation), 1e300),
                "anchors", shifted.anchors, "features", features, "shifted", places));
}
