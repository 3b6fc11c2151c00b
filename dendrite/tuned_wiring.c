// How tuned units fire. dendrite/tuned.h says what they are.
#include "base/sort.h"
#include "dendrite/tuned.h"

enum { FETCHED_AHEAD = 16 };
// See screen_for_learning.
enum { FEW_PLACES = 1024, CROWD = 128, NEAREST_ROWS = 256, WIDENING = 4 };

// An exposure's trial number has its view in the low bits.
static size_t exposure_view(Trial trial) { return (uint32_t)trial.number; }

// The first of some rows of a table whose first number is at least this. The rows must be in order.
static size_t first_from(const Array *table, size_t columns, Span rows, uint64_t least) {
  while (rows.first < rows.end) {
    size_t middle = rows.first + (rows.end - rows.first) / 2;
    if (array_get(table, middle * columns) < least)
      rows.first = middle + 1;
    else
      rows.end = middle;
  }
  return rows.first;
}

// Lists the runs of the trunks that respond, and counts their places.
static size_t list_runs(Lookup *lookup, const TunedPool *pool, size_t stirred, size_t *runs) {
  const uint32_t *starts = array_whole(&pool->starts),
                 *ends = headroom_is_open(&pool->headroom) ? pool->headroom.ends.data : starts + 1;
  size_t count = 0, places = 0;
  for (size_t i = 0; i < stirred; i++) {
    __builtin_prefetch(&starts[lookup->trunks[MIN(i + 4 * FETCHED_AHEAD, stirred - 1)]]);
    uint32_t first = starts[lookup->trunks[i]], end = ends[lookup->trunks[i]];
    lookup->runs[count] = (GateRun){NULL, first, end - first};
    count += (first < end) & (end <= pool->units.count);
  }
  for (size_t i = 0; i < count; i++) places += lookup->runs[i].count;
  *runs = count;
  return places;
}

// Leaves only the places of the units in these rows, and counts the runs that are left.
static size_t narrow_runs(Lookup *lookup, const TunedPool *pool, size_t runs, Span rows) {
  size_t kept = 0;
  for (size_t i = 0; i < runs; i++) {
    Span places = {lookup->runs[i].first, lookup->runs[i].first + lookup->runs[i].count};
    places.first = first_from(&pool->units, 1, places, rows.first);
    places.end = first_from(&pool->units, 1, places, rows.end);
    lookup->runs[kept] =
        (GateRun){NULL, (uint32_t)places.first, (uint32_t)(places.end - places.first)};
    kept += places.first < places.end;
  }
  return kept;
}

static size_t screen_runs(Lookup *lookup, int kind, size_t runs) {
  const Tuning *tuning = ((const Tuned *)lookup->state.own)->tunings[kind];
  const TunedPool *pool = &((const Tuned *)lookup->state.own)->pools[kind];
  for (GateRun *run = lookup->runs; run < lookup->runs + runs; run++) {
    run->gates =
        array_span(&pool->gates, run->first * tuning->gate_bytes, run->count * tuning->gate_bytes);
    __builtin_prefetch(run->gates);
  }
  return tuning->screen(lookup->sheets[kind], lookup->runs, runs, lookup->passed.at);
}

// If every example fired the units of all that are like it, their cost would grow as the square of
// their number. So an exposure starts with the units that were recruited at about the same time as
// its own, and goes no further afield once a crowd of them have passed.
static size_t screen_for_learning(Lookup *lookup, int kind, size_t stirred) {
  const TunedPool *pool = &((const Tuned *)lookup->state.own)->pools[kind];
  size_t units = pool->ids.count, view = exposure_view(lookup->state.trial), runs;
  Span own = {first_from(&pool->origins, ORIGIN_NUMBERS, (Span){0, units}, view),
              first_from(&pool->origins, ORIGIN_NUMBERS, (Span){0, units}, view + 1)};
  for (size_t reach = NEAREST_ROWS;; reach *= WIDENING) {
    Span rows = {own.first - MIN(reach, own.first), own.end + reach};
    list_runs(lookup, pool, stirred, &runs);
    size_t passed = screen_runs(lookup, kind, narrow_runs(lookup, pool, runs, rows));
    if (passed >= CROWD || reach >= units) return passed;
  }
}

// Lists the units whose trunk and gate pass, each once. Fails only for lack of memory.
static bool find_units(Lookup *lookup, int kind) {
  const Tuning *tuning = ((const Tuned *)lookup->state.own)->tunings[kind];
  const TunedPool *pool = &((const Tuned *)lookup->state.own)->pools[kind];
  TunedContext context = pool_context(pool, lookup->state.mode == FIRE_LEARNING);
  if (!lookup->sheets[kind] && !(lookup->sheets[kind] = calloc(1, tuning->sheet_bytes)))
    return false;
  size_t stirred = tuning->sense(context, &lookup->state, lookup->sheets[kind], lookup->trunks),
         runs, places = list_runs(lookup, pool, stirred, &runs), kept = 0;
  if (!list_reserve(&lookup->passed, places + LANES)) return false;
  size_t count = context.learning && places > FEW_PLACES
                     ? screen_for_learning(lookup, kind, stirred)
                     : screen_runs(lookup, kind, runs);
  if (!list_resize(&lookup->order, count)) return false;
  for (size_t i = 0; i < count; i++)
    lookup->order.at[i] = MIN(array_get(&pool->units, lookup->passed.at[i]), pool->ids.count - 1);
  if (tuning->trunks_each == 1) return true;
  if (!keys_sort(&lookup->order)) return false;
  for (size_t i = 0; i < count; i++)
    if (!i || lookup->order.at[i] != lookup->order.at[kept - 1])
      lookup->order.at[kept++] = lookup->order.at[i];
  lookup->order.count = kept;
  return true;
}

static void fire_units(Lookup *lookup, int kind, int number) {
  DendriteState *state = &lookup->state;
  const Tuning *tuning = ((const Tuned *)lookup->state.own)->tunings[kind];
  const TunedPool *pool = &((const Tuned *)state->own)->pools[kind];
  const ShiftedMap *shifted = state->shifted;
  const uint64_t *units = lookup->order.at;
  size_t count = lookup->order.count;
  for (size_t i = 0; i < MIN(count, (size_t)FETCHED_AHEAD); i++)
    array_prefetch(&pool->branches, units[i] * tuning->branch_bytes);
  for (size_t i = 0; i < count; i++) {
    if (i + FETCHED_AHEAD < count)
      array_prefetch(&pool->branches, units[i + FETCHED_AHEAD] * tuning->branch_bytes);
    float response = tuning->respond(
        lookup->sheets[kind],
        array_span(&pool->branches, units[i] * tuning->branch_bytes, tuning->branch_bytes));
    if (isinf(response)) continue;
    uint64_t id = array_get(&pool->ids, units[i]);
    Firing firing = {
        id, ((uint64_t)1 << shifted->count) - 1,
        response + (shifted->contours ? shifted->contours->log_strength : shifted->log_strength[0]),
        shifted->fixation};
    if (pool_of(state->dendrites, id) == number && dendrites_fire(state, number, id, firing))
      lookup->origins.at[state->fired.count - 1] =
          array_span(&pool->origins, units[i] * ORIGIN_NUMBERS, ORIGIN_NUMBERS);
  }
}

bool tuned_fire(DendriteState *state, Volley *volley) {
  Lookup *lookup = (Lookup *)state;
  int kind = tuning_for(state->own, state->shifted->count),
      pool = state->dendrites->size_rank[state->shifted->count];
  if (state->volleys || !((const Tuned *)state->own)->pools[kind].ids.count) return false;
  state->failed |=
      !find_units(lookup, kind) || !list_reserve(&lookup->origins, lookup->order.count);
  if (!state->failed) fire_units(lookup, kind, pool);
  *volley = dendrites_volley(state, pool);
  volley->origins = lookup->origins.at;
  return true;
}

void tuned_free_scratch(void *scratch) {
  Lookup *lookup = scratch;
  for (int kind = 0; kind < TUNINGS; kind++) free(lookup->sheets[kind]);
  free(lookup->passed.at);
  free(lookup->order.at);
  free(lookup->origins.at);
}

static bool check(const Dendrites *dendrites, const void *own, Job *job) {
  (void)own;
  for (int i = 0; i < dendrites->params.sizes.count; i++)
    if (dendrites->params.sizes.at[i] > CHORD_ANCHORS)
      return fail(
          job,
          "dendrite.sizes: tuned units have the sizes 1, for the whole figure, and 2, for chords");
  return true;
}

static bool is_whole(const TunedPool *pool, const Tuning *tuning) {
  size_t units = pool->ids.count, places = units * (size_t)tuning->trunks_each;
  return array_holds(&pool->ids, sizeof(uint64_t), units) &&
         array_holds(&pool->branches, 1, units * tuning->branch_bytes) &&
         array_holds(&pool->origins, sizeof(int32_t), units * ORIGIN_NUMBERS) &&
         array_holds(&pool->statistics, 1, units ? tuning->statistics_bytes : 0) &&
         array_holds(&pool->starts, sizeof(uint32_t), units ? tuning->trunk_count(units) + 1 : 0) &&
         array_holds(&pool->units, sizeof(uint32_t), places) &&
         array_holds(&pool->gates, 1, places * tuning->gate_bytes);
}

bool tuned_build(Dendrites *dendrites, Tuned *tuned, const Views *views,
                 const Tuning *const *tunings, Job *job) {
  tuned->dendrites = dendrites;
  tuned->views = views;
  dendrites->uses_angles = dendrites->needs_angles = true;
  for (int kind = 0; kind < TUNINGS && (tuned->tunings[kind] = tunings[kind]); kind++) {
    int pool = dendrites->size_rank[tunings[kind]->anchors];
    if (pool >= 0) dendrites->log_chances[pool] = tunings[kind]->log_chance;
    if (!is_whole(&tuned->pools[kind], tunings[kind]))
      return fail(job, "its arrays do not fit together");
  }
  return true;
}

static bool build(Dendrites *dendrites, void *own, const Views *views, uint64_t seed, Job *job) {
  (void)seed;
  return tuned_build(dendrites, own, views, (const Tuning *[]){&figure_tuning, &chord_tuning}, job);
}

// A tuned unit has one branch, which goes by the unit's id. Inspection is rare, so ids have no
// index.
static json_t *describe_branch(const Dendrites *dendrites, const Tuned *tuned, uint64_t unit) {
  int kind = tuning_for(tuned, pool_size(dendrites, pool_of(dendrites, unit)));
  const TunedPool *pool = &tuned->pools[kind];
  size_t at = 0, bytes = tuned->tunings[kind]->branch_bytes;
  while (at < pool->ids.count && array_get(&pool->ids, at) != unit) at++;
  if (at == pool->ids.count) return json_pack("{sI s[]}", "branch", (json_int_t)unit, "tiles");
  const Origin *origin = array_span(&pool->origins, at * ORIGIN_NUMBERS, ORIGIN_NUMBERS);
  return json_pack("{sI si so}", "branch", (json_int_t)unit, "recruited_by", origin->view, "tiles",
                   tuned->tunings[kind]->describe(array_span(&pool->branches, at * bytes, bytes)));
}

json_t *tuned_describe_firing(const DendriteState *state, const ShiftedMap *shifted,
                              const Firing *firing) {
  const RoutedContours *routed = shifted->contours;
  if (!routed) return describe_branch(state->dendrites, state->own, firing->unit);
  float reach = shifted->count == CHORD_ANCHORS ? CHORD_WINDOW : 3;
  json_t *points = json_array();
  for (size_t i = 0; i < routed->x.count; i++)
    if (MAX(fabsf(routed->x.at[i]), fabsf(routed->y.at[i])) < reach)
      json_push(&points, json_pack("[ff]", routed->x.at[i], routed->y.at[i]));
  return json_join(describe_branch(state->dendrites, state->own, firing->unit),
                   json_pack("{so}", "contours", points));
}

static const Saved saved[] = {TUNED_ARRAYS(0, "figure"), TUNED_ARRAYS(1, "chord"), {0}};

const Wiring tuned_wiring = {
    {"tuned",
     "An exposure recruits a unit at each fixation, which responds by degrees to patterns like "
     "that one.",
     CONTOURS, ORIGINS | RECRUITING | TILE_IDS, .saved = saved, .size = sizeof(Tuned),
     .scratch_size = sizeof(Lookup), .free_scratch = tuned_free_scratch, TUNED_CALLS},
    check,
    build,
    tuned_fire,
    tuned_describe_firing};
