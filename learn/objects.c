#include "learn/objects.h"

#include "base/sort.h"
#include "signal/purposes.h"

enum { READ_AT_ONCE = 128 };

// A unit that is about to be read.
typedef struct {
  const Firing *firing;
  double drive;  // the part of the rule that all its synapses share
  Span synapses;
  size_t row;
  bool repeated;  // it has already fired in this scene, more weakly
} Reading;

// NULL if memory runs out.
static double *balanced_gains(const Memory *memory) {
  const Matrix *matrix = &memory->matrix;
  double *gains = calloc(matrix->shape.objects + 1, sizeof *gains), sum = 0;
  if (!gains) return NULL;
  matrix_sum_objects(matrix, gains);
  for (size_t object = 0; object < matrix->shape.objects; object++) sum += gains[object];
  for (size_t object = 0; object < matrix->shape.objects; object++) {
    double share = sum / (double)matrix->shape.objects / MAX(gains[object], 1);
    gains[object] = memory->params.gain * pow(share, memory->params.balance);
  }
  return gains;
}

static void objects_open(Objects *objects) {
  const Memory *memory = objects->memory;
  objects->slots = calloc(memory->matrix.shape.objects + 1, sizeof(uint32_t));
  objects->failed |= !objects->slots;
  if (objects->failed || memory->params.rule != RULE_SUM || memory->params.balance == 0) return;
  objects->gains = balanced_gains(memory);
  objects->failed |= !objects->gains;
}

void objects_reset(Objects *objects, Trial trial) {
  const Memory *memory = objects->memory;
  if (!objects->slots) objects_open(objects);
  for (size_t i = 0; objects->slots && i < objects->active.count; i++)
    objects->slots[objects->active.at[i].object] = 0;
  objects->active.count = objects->risen.count = objects->waiting = 0;
  max_map_clear(&objects->activations);
  objects->log_floor = -INFINITY;
  objects->top = 0;
  objects->share = 1;
  if (memory->params.release < 1) {
    Random random = random_stream(trial.seed, FOR_RELEASE, trial.number, 0);
    objects->release_seed = random_bits(&random);
  }
}

void learn_drive(Objects *objects, Volley volley) {
  Firings *queue = &objects->queues[volley.pool];
  queue->count = 0;
  if (!volley.count) return;
  objects->failed |= !list_append(queue, volley.at, volley.count);
  objects->waiting |= (uint64_t)1 << volley.pool;
}

static bool transmits(const Objects *objects, uint64_t unit, uint32_t object) {
  const Memory *memory = objects->memory;
  uint64_t synapse = synapse_id(unit, object);
  return !damage_kills(&memory->objects, object) && !damage_kills(&memory->synapses, synapse) &&
         bits_to_unit(scramble_pair(objects->release_seed, synapse)) < memory->params.release;
}

// Gives the prior or 0, and the synapse's posterior.
static float reach(const Objects *objects, uint64_t unit, uint32_t object, double *posterior) {
  const Memory *memory = objects->memory;
  size_t row = index_find(&memory->matrix.units, unit);
  uint64_t unit_count = row == NOT_FOUND ? 0 : array_get(&memory->matrix.counts, row);
  if (unit_count < (uint64_t)memory->params.gate) return 0;
  *posterior = (double)matrix_count(&memory->matrix, row, object) /
               ((double)unit_count + memory->params.pseudocount);
  return *posterior == 0 || !transmits(objects, unit, object) ? 0
         : objects->priors                                    ? objects->priors[object]
                                                              : 1;
}

float objects_access(const Objects *objects, uint64_t unit, uint32_t object) {
  return reach(objects, unit, object, &(double){0});
}

static ALWAYS_INLINE double drive_of(const Objects *objects, int pool, const Firing *firing) {
  return exp((double)firing->log_activation -
             (objects->memory->params.chance ? objects->log_chance[pool] : 0));
}

double objects_input(const Objects *objects, int pool, const Firing *firing, uint32_t object) {
  double posterior = 0;
  float prior = reach(objects, firing->unit, object, &posterior);
  return drive_of(objects, pool, firing) * posterior * prior;
}

static ALWAYS_INLINE ObjectUnit *object_unit_of(Objects *objects, uint32_t object) {
  if (objects->slots[object]) return objects_find(objects, object);
  ObjectUnit *added = &objects->active.at[objects->active.count++];
  objects->slots[object] = (uint32_t)objects->active.count;
  added->object = object;
  added->risen_at = added->heard_at = objects->readings - 1;
  added->total = 0;
  object_unit_silence(added);
  return added;
}

// What a synapse makes of its unit's drive. This is where the rules differ.
static ALWAYS_INLINE double synapse_weight(const Objects *objects, size_t synapse, uint32_t object,
                                           double unit_count) {
  const Memory *memory = objects->memory;
  const LearnParams *params = &memory->params;
  if (params->rule == RULE_VOTES || params->rule == RULE_STRICT) return 1;
  double count = (double)array_get(&memory->matrix.data, synapse);
  if (params->rule == RULE_MAX_POSTERIOR) return count / (unit_count + params->pseudocount);
  double gain = objects->gains ? objects->gains[object] : params->gain;
  return log1p(gain * count / (unit_count + params->smoothing));
}

static ALWAYS_INLINE void receive(Objects *objects, uint32_t object, double input, int pool,
                                  const Reading *reading) {
  Rule rule = objects->memory->params.rule;
  ObjectUnit *receiver = object_unit_of(objects, object);
  receiver->agreeing = receiver->heard_at == objects->readings ? receiver->agreeing + 1 : 0;
  receiver->heard_at = objects->readings;
  receiver->total += input * (receiver->agreeing + 1);
  float log_input = rule == RULE_SUM ? logf((float)input) : reading->firing->log_activation;
  // Units that agree at one fixation are seldom there by chance, so they make the better witness.
  float log_weight = log_input - objects->log_chance[pool] + (float)receiver->agreeing;
  uint32_t size = (uint32_t)__builtin_popcountll(reading->firing->members);
  bool rises = rule_adds_up(rule) || input > receiver->output;
  if (rule == RULE_MAX_POSTERIOR ? rises : log_weight > receiver->log_weight) {
    receiver->witness = *reading->firing;
    receiver->log_weight = log_weight;
  }
  if (!rises) return;
  receiver->output = rule_adds_up(rule) ? receiver->output + input : input;
  receiver->support = rule_adds_up(rule) ? MAX(size, receiver->support + !reading->repeated) : size;
  if (receiver->risen_at != objects->readings)
    objects->risen.at[objects->risen.count++] = (uint32_t)(receiver - objects->active.at);
  receiver->risen_at = objects->readings;
}

static ALWAYS_INLINE void read_synapses(Objects *objects, int pool, const Reading *reading,
                                        bool counted) {
  const Memory *memory = objects->memory;
  uint64_t unit_count = counted ? array_get(&memory->matrix.counts, reading->row) : 1;
  if (unit_count < (uint64_t)memory->params.gate) return;
  bool fallible = memory->objects.count || memory->synapses.count || memory->params.release < 1;
  for (size_t synapse = reading->synapses.first; synapse < reading->synapses.end; synapse++) {
    uint32_t object = matrix_object(&memory->matrix, synapse);
    if (fallible && !transmits(objects, reading->firing->unit, object)) continue;
    double input = reading->drive * synapse_weight(objects, synapse, object, (double)unit_count);
    if (objects->priors) input *= objects->priors[object];
    if (input > 0) receive(objects, object, input, pool, reading);
  }
}

// Each step asks for what the next will need, for all the units at once.
VECTORISED static void read_units(Objects *objects, int pool, Reading *readings, size_t count) {
  const Memory *memory = objects->memory;
  const Matrix *matrix = &memory->matrix;
  bool weighed = memory->params.rule <= RULE_SUM, counted = weighed || memory->params.gate > 1;
  uint64_t units[READ_AT_ONCE];
  if (!count) return;
  size_t rows[READ_AT_ONCE], found = 0, synapses = 0;
  for (size_t i = 0; i < count; i++) units[i] = readings[i].firing->unit;
  index_find_all(&matrix->units, units, count, &matrix->indptr, rows);
  for (size_t i = 0; i < count; i++) {
    readings[found] = readings[i];
    readings[found].row = rows[i];
    found += rows[i] != NOT_FOUND;
  }
  for (size_t i = 0; i < found; i++) {
    array_prefetch(&matrix->indptr, readings[i].row);
    if (counted) array_prefetch(&matrix->counts, readings[i].row);
  }
  for (size_t i = 0; i < found; i++) {
    Span span = readings[i].synapses = matrix_synapses(matrix, readings[i].row);
    array_prefetch(&matrix->indices, span.first);
    if (weighed) array_prefetch(&matrix->data, span.first);
    synapses += span.end - span.first;
  }
  for (size_t i = 0; synapses && i < found; i++)
    __builtin_prefetch(&objects->slots[matrix_object(
        matrix, MIN(readings[i].synapses.first, matrix->indices.count - 1))]);
  size_t most = MIN(objects->active.count + synapses, matrix->shape.objects);
  objects->failed |= !list_reserve(&objects->active, most) || !list_reserve(&objects->risen, most);
  for (size_t i = 0; !objects->failed && i < found; i++)
    read_synapses(objects, pool, &readings[i], counted);
}

static ALWAYS_INLINE Reading reading_of(Objects *objects, int pool, const Firing *firing) {
  const LearnParams *params = &objects->memory->params;
  Reading reading = {.firing = firing, .drive = objects->fineness[pool]};
  if (params->rule == RULE_MAX_POSTERIOR) reading.drive = drive_of(objects, pool, firing);
  if (rule_adds_up(params->rule)) {
    float activation = params->rule == RULE_SUM ? expf(firing->log_activation) : 1;
    reading.drive = max_map_raise(&objects->activations, firing->unit, activation);
    reading.repeated = reading.drive < activation;
  }
  return reading;
}

static void raise_floor(Objects *objects) {
  const float rounding = 1e-3f;
  if (!objects->top || objects->active.count < objects->top || !objects->risen.count) return;
  objects_rank(objects, objects->top);
  if (objects->ranking.count == objects->top)
    objects->log_floor =
        (float)log(objects->share *
                   objects->active.at[objects->ranking.at[objects->top - 1]].output) -
        rounding;
}

static void read_pool(Objects *objects, int pool) {
  Firings *queue = &objects->queues[pool];
  float faintest = objects_faintest(objects, pool);
  if (rule_adds_up(objects->memory->params.rule))
    objects->failed |= !max_map_reserve(&objects->activations, queue->count);
  Reading readings[READ_AT_ONCE];
  size_t count = 0;
  for (size_t i = 0; !objects->failed && i < queue->count; i++) {
    if (queue->at[i].log_activation < faintest) continue;
    index_expect(&objects->memory->matrix.units, queue->at[i].unit);
    readings[count] = reading_of(objects, pool, &queue->at[i]);
    count += readings[count].drive > 0;
    if (count < READ_AT_ONCE) continue;
    read_units(objects, pool, readings, count);
    count = 0;
  }
  read_units(objects, pool, readings, count);

  raise_floor(objects);
}

bool learn_read(Objects *objects) {
  if (!objects->waiting || objects->failed) return false;
  int loudest = __builtin_ctzll(objects->waiting);
  for (uint64_t others = objects->waiting; others; others &= others - 1)
    if (objects->log_chance[__builtin_ctzll(others)] < objects->log_chance[loudest])
      loudest = __builtin_ctzll(others);
  objects->waiting ^= (uint64_t)1 << loudest;
  objects->risen.count = 0;
  objects->readings++;
  read_pool(objects, loudest);
  return true;
}

static int compare_places(const void *a, const void *b, void *active) {
  const ObjectUnit *units = active;
  return object_unit_leads(&units[*(const uint32_t *)a], &units[*(const uint32_t *)b]) ? -1 : 1;
}

// A short ranking is kept in order as the units go by, and a long one is sorted.
void objects_rank(Objects *objects, size_t count) {
  enum { SHORT = 64 };
  const ObjectUnit *active = objects->active.at;
  size_t ranked = objects->ranking.count = 0;
  objects->failed |= !list_reserve(&objects->ranking, objects->active.count + 1);
  if (objects->failed) return;
  uint32_t *ranking = objects->ranking.at;
  for (uint32_t place = 0; place < objects->active.count; place++) {
    if (active[place].output <= 0) continue;
    ranked = keep_best(ranking, ranked, count > SHORT ? SIZE_MAX : count, place,
                       count <= SHORT && object_unit_leads(&active[place], &active[other]));
  }
  if (count > SHORT) qsort_r(ranking, ranked, sizeof *ranking, compare_places, objects->active.at);
  objects->ranking.count = MIN(ranked, count);
}

void objects_free(Objects *objects) {
  for (size_t pool = 0; pool < MOST_POOLS; pool++) free(objects->queues[pool].at);
  free(objects->active.at);
  free(objects->slots);
  free(objects->gains);
  free(objects->risen.at);
  free(objects->ranking.at);
  max_map_free(&objects->activations);
}
