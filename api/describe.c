#include "api/describe.h"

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

json_t *describe_firing(Activity *activity, const Firing *firing) {
  const Net *net = activity->net;
  const Wiring *wiring = net_variant(net, SEAM_WIRING);
  const Group *group =
      activity->percept.grouped ? &activity->percept.groups[firing->fixation.anchors[0]] : NULL;
  ShiftedMap shifted = {0};
  shifter_route(&net->shifter, &activity->attention, firing->fixation, activity->trial, &shifted,
                NULL);
  json_t *features = json_array(), *places = json_array();
  // A branch that joins several fixations has members that this one does not route.
  for (int i = 0; i < shifted.count; i++) {
    if (!(firing->members >> i & 1)) continue;
    json_push(&features, json_integer(group ? group->given[i] : shifted.source[i]));
    json_push(&places, json_pack("[ff]", shifted.x[i] * net->shifter.tile,
                                 shifted.y[i] * net->shifter.tile));
  }
  return json_join(
      wiring->describe_firing(activity->dendrites, &shifted, firing),
      json_pack("{sf si so so}", "activation", fmin(exp((double)firing->log_activation), 1e300),
                "anchors", shifted.anchors, "features", features, "shifted", places));
}
