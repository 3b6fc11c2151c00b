// The dense network's counts and decision rules.
#include "tests/dense.h"

static DenseRow *row_of(const Dense *dense, const DenseUnit *unit, size_t rows) {
  return rows ? bsearch(unit, dense->rows.at, rows, sizeof(DenseRow), dense_compare_units) : NULL;
}

void dense_learn(Dense *dense, const DenseFirings *fired, unsigned objects) {
  size_t sorted = dense->rows.count;
  if (!list_reserve(&dense->rows, sorted + fired->count + 1)) abort();
  for (size_t i = 0; i < fired->count; i++) {
    DenseRow *row = row_of(dense, &fired->at[i].unit, sorted);
    if (!row) *(row = &dense->rows.at[dense->rows.count++]) = (DenseRow){fired->at[i].unit};
    row->count++;
    for (int object = 0; object < DENSE_OBJECTS; object++)
      if (objects >> object & 1) row->with[object]++;
  }
  qsort(dense->rows.at, dense->rows.count, sizeof(DenseRow), dense_compare_units);
}

static SceneStatistics statistics_of(const Dense *dense, FeatureMap given) {
  DensePercept scene = dense_perceive(dense, given);
  double radius = scene.radius / dense_grain(dense, scene.radius);
  SceneStatistics statistics = {scene.count, 2 * M_PI * radius * radius};
  for (int i = 0; i < scene.count; i++)
    statistics.log_strength += log((double)scene.at[i].strength) / scene.count;
  return statistics;
}

static double balance_of(const Dense *dense, int object) {
  double own = 0, all = 0;
  for (const DenseRow *row = dense->rows.at; row < dense->rows.at + dense->rows.count; row++) {
    own += row->with[object];
    for (int other = 0; other < DENSE_OBJECTS; other++) all += row->with[other];
  }
  return pow(all / DENSE_OBJECTS / own, dense->net->memory.params.balance);
}

static double with_input(const Dense *dense, double output, const DenseRow *row, int object,
                         double activation, double chance, double balance) {
  const LearnParams *params = &dense->net->memory.params;
  const Dendrites *dendrites = &dense->net->dendrites;
  double together = row->with[object], alone = row->count;
  switch (params->rule) {
    case RULE_MAX_POSTERIOR:
      return fmax(output, together / alone * activation / (params->chance ? chance : 1));
    case RULE_SUM:
      return output +
             activation * log(1 + params->gain * balance * together / (alone + params->smoothing));
    case RULE_VOTES: return output + 1;
    default:
      return fmax(output,
                  pool_scale(dendrites, 0) / pool_scale(dendrites, (int)row->unit.branch.pool));
  }
}

void dense_outputs(const Dense *dense, FeatureMap scene, const DenseFirings *fired,
                   double outputs[DENSE_OBJECTS]) {
  float log_chance[MOST_POOLS];
  dendrites_chance(&dense->net->dendrites, statistics_of(dense, scene), log_chance);
  double balances[DENSE_OBJECTS];
  for (int object = 0; object < DENSE_OBJECTS; object++) {
    outputs[object] = 0;
    balances[object] = balance_of(dense, object);
  }
  for (size_t i = 0; i < fired->count; i++) {
    const DenseRow *row = row_of(dense, &fired->at[i].unit, dense->rows.count);
    if (!row || row->count < dense->net->memory.params.gate) continue;
    for (int object = 0; object < DENSE_OBJECTS; object++)
      if (row->with[object])
        outputs[object] =
            with_input(dense, outputs[object], row, object, fired->at[i].activation,
                       exp((double)log_chance[row->unit.branch.pool]), balances[object]);
  }
}
