#include "net/record.h"

#include <strings.h>

#include "net/variants.h"
#include "signal/purposes.h"

// Beyond this many units, a random one all but never fires.
static const int64_t LARGEST_SAMPLED_POOL = 1 << 24;

const Probe *probe_find(const Net *net, const char *name, Job *job) {
  Nearest nearest = {.wanted = name};
  EACH_PROBE (net, part, probe) {
    if (strcasecmp((*probe)->name, name) == 0)
      return check_acts(net, part, (*probe)->needs, "probe", name, job) ? *probe : NULL;
    nearest_offer(&nearest, (*probe)->name);
  }
  nearest_refuse(&nearest, "probe", job);
  return NULL;
}

static bool add_probe(Watch *watch, const Probe *probe) {
  for (size_t i = 0; i < watch->probe_count; i++)
    if (watch->probes[i] == probe) return true;
  return (watch->probes[watch->probe_count++] = probe);
}

static bool draw_population(Watch *watch, const Net *net, size_t count, Job *job) {
  const Matrix *matrix = &net->memory.matrix;
  bool learned = net->dendrites.params.units > LARGEST_SAMPLED_POOL && matrix_rows(matrix);
  uint64_t among = learned ? matrix_rows(matrix) : dendrites_unit_count(&net->dendrites);
  if (count > among)
    return fail(job, "a population of %zu is more than the %zu units", count, (size_t)among);
  // One unit from each of `count` equal runs gives distinct units, in order.
  Random random = random_stream((uint64_t)net->seed, FOR_POPULATION, 0, 0);
  for (size_t i = 0; i < count; i++) {
    uint64_t first = (uint64_t)((__uint128_t)among * i / count),
             end = (uint64_t)((__uint128_t)among * (i + 1) / count);
    uint64_t drawn = first + random_below(&random, end - first);
    if (!list_push(&watch->population, learned ? array_get(&matrix->units.ids, drawn) : drawn))
      return fail_memory(job);
  }
  return true;
}

bool watch_choose(Watch *watch, const Net *net, Words probes, Words units, size_t drawn, Job *job) {
  Param id = {"units", 0, PARAM_INTEGER,
              .most = (double)(dendrites_unit_count(&net->dendrites) - 1)};
  for (size_t i = 0; i < probes.count; i++)
    if (!add_probe(watch, probe_find(net, probes.at[i], job))) return false;
  for (size_t i = 0; i < units.count; i++) {
    int64_t unit;
    if (!param_parse(&id, &unit, (Words){1, &units.at[i]}, job)) return false;
    if (!list_push(&watch->population, (uint64_t)unit)) return fail_memory(job);
  }
  return draw_population(watch, net, drawn, job);
}

void watch_probe_synapses(const Watch *watch, const Net *net, Trace *trace) {
  const Matrix *matrix = &net->memory.matrix;
  size_t chosen = watch->population.count;
  for (size_t i = 0; i < (chosen ? chosen : matrix_rows(matrix)); i++) {
    size_t row = chosen ? index_find(&matrix->units, watch->population.at[i]) : i;
    if (row == NOT_FOUND) continue;
    uint64_t unit = array_get(&matrix->units.ids, row);
    Span synapses = matrix_synapses(matrix, row);
    for (size_t at = synapses.first; at < synapses.end; at++) {
      uint32_t object = matrix_object(matrix, at);
      trace_row(trace, (double)unit, object, (double)synapse_id(unit, object),
                (double)array_get(&matrix->data, at), (double)array_get(&matrix->counts, row));
    }
  }
}

Recorder *recorder_new(const Watch *watch) {
  Recorder *recorder = calloc(1, sizeof *recorder);
  if (recorder) *recorder = (Recorder){watch, {watch->probes, watch->probe_count}};
  return recorder;
}

void recorder_free(Recorder *recorder) {
  if (!recorder) return;
  for (size_t i = 0; i < MOST_PROBES; i++) free(recorder->traces.at[i].values.at);
  free(recorder->path.at);
  free(recorder->responses.at);
  max_map_free(&recorder->units);

  free(recorder);
}

bool recorder_failed(const Recorder *recorder) {
  if (!recorder) return false;
  for (size_t i = 0; i < MOST_PROBES; i++)
    if (recorder->traces.at[i].failed) return true;
  return recorder->failed;
}

void recorder_restart(Recorder *recorder, size_t trial) {
  for (size_t i = 0; i < MOST_PROBES; i++) {
    recorder->traces.at[i].values.count = 0;
    recorder->traces.at[i].prefix[0] = (double)trial;
  }
  recorder->responses.count = 0;
  max_map_clear(&recorder->units);
}

static void recorder_at_fixation(Recorder *recorder, int fixation) {
  for (size_t i = 0; i < MOST_PROBES; i++) recorder->traces.at[i].prefix[1] = fixation;
}

void recorder_fixate(Recorder *recorder, int number, Fixation fixation) {
  recorder_at_fixation(recorder, number);
  recorder->failed |= !list_push(&recorder->path, fixation);
}

void recorder_see_features(Recorder *recorder, FeatureMap scene) {
  recorder->path.count = 0;
  recorder_at_fixation(recorder, -1);
  Trace *trace = traces_find(&recorder->traces, &feature_probe);
  for (int i = 0; trace && i < scene.count; i++)
    trace_row(trace, i, scene.at[i].x, scene.at[i].y, scene.at[i].angle, scene.at[i].length);
}

void recorder_hear(Recorder *recorder, Volley volley) {
  recorder->failed |= !max_map_reserve(&recorder->units, volley.count);
  for (size_t i = 0; !recorder->failed && i < volley.count; i++)
    max_map_raise(&recorder->units, volley.at[i].unit, expf(volley.at[i].log_activation));
}

void recorder_see_objects(Recorder *recorder, const Objects *objects) {
  Trace *trace = traces_find(&recorder->traces, &object_probe);
  for (size_t i = 0; trace && i < objects->risen.count; i++) {
    const ObjectUnit *risen = &objects->active.at[objects->risen.at[i]];
    trace_row(trace, risen->object, risen->output);
  }
}

void recorder_end_trial(Recorder *recorder, const Dendrites *dendrites) {
  recorder_at_fixation(recorder, -1);
  Trace *trace = traces_find(&recorder->traces, &unit_probe);
  for (size_t i = 0; trace && i < recorder->units.seen.count; i++) {
    MaxEntry unit = recorder->units.seen.at[i];
    trace_row(trace, pool_of(dendrites, unit.id), (double)unit.id, unit.value);
  }
  const Watch *watch = recorder->watch;
  for (size_t i = 0; i < watch->population.count; i++)
    recorder->failed |=
        !list_push(&recorder->responses, max_map_value(&recorder->units, watch->population.at[i]));
}

uint64_t recorder_code(const Recorder *recorder) {
  uint64_t sum = 0;
  for (size_t i = 0; i < recorder->units.seen.count; i++)
    sum += scramble(recorder->units.seen.at[i].id);
  return sum >> 11;
}

double recorder_sparseness(const Recorder *recorder, const Matrix *matrix) {
  double sum = 0, squares = 0;
  for (size_t i = 0; i < recorder->units.seen.count; i++) {
    MaxEntry unit = recorder->units.seen.at[i];
    if (index_find(&matrix->units, unit.id) == NOT_FOUND) continue;
    sum += unit.value;
    squares += (double)unit.value * unit.value;
  }
  return squares > 0 ? 1 - sum * sum / ((double)matrix_rows(matrix) * squares) : NAN;
}
