// A network's pools, an object's configurations, and a unit's branches. Complete wiring stores no
// branches, so they are found by showing the stored views again.
#include "api/inspect.h"

#include "api/describe.h"
#include "base/sort.h"
#include "net/calibrate.h"
#include "net/lesion.h"
#include "net/settings.h"

enum { MOST_REPLAYED_VIEWS = 1000 };

typedef struct {
  json_int_t units, synapses, shared, gated, dead;
} Census;

static Census take_census(const Net *net, int pool) {
  const Matrix *matrix = &net->memory.matrix;
  uint64_t units = matrix->shape.pool_units;
  size_t end = index_lower_bound(&matrix->units, (uint64_t)(pool + 1) * units);
  Census census = {0};
  for (size_t row = index_lower_bound(&matrix->units, (uint64_t)pool * units); row < end;
       row++, census.units++) {
    Span synapses = matrix_synapses(matrix, row);
    json_int_t count = (json_int_t)(synapses.end - synapses.first);
    census.synapses += count;
    census.shared += count > 1;
    if (array_get(&matrix->counts, row) < (uint64_t)net->memory.params.gate) census.gated += count;
    if (net->dendrites.units.count)
      census.dead += damage_kills(&net->dendrites.units, array_get(&matrix->units.ids, row));
  }
  return census;
}

// The fraction of learned units that have more than one branch. Under an even hash, a unit's number
// of branches is Poisson, with a mean that follows from the pool's occupancy.
static double collision_share(double occupancy) {
  if (occupancy < 1e-6 || occupancy >= 1) return occupancy < 1 ? occupancy / 2 : 1;
  return 1 + log1p(-occupancy) * (1 - occupancy) / occupancy;
}

static json_t *describe_pool(const Net *net, int pool) {
  const Dendrites *dendrites = &net->dendrites;
  Census census = take_census(net, pool);
  double occupancy = (double)census.units / (double)dendrites->params.units,
         units = (double)MAX(census.units, 1);
  return json_pack("{si si sf sI sI sf sf sf sf sf}", "pool", pool, "size",
                   pool_size(dendrites, pool), "scale", pool_scale(dendrites, pool), "units",
                   census.units, "synapses", census.synapses, "occupancy", occupancy, "collisions",
                   collision_share(occupancy), "shared", (double)census.shared / units, "gated",
                   (double)census.gated / (double)MAX(census.synapses, 1), "dead",
                   (double)census.dead / units);
}

json_t *inspect_net(const Net *net, Job *job) {
  if (!net_calibrate(net, false, job)) return NULL;
  json_t *pools = json_array();
  for (int pool = 0; pool < net->dendrites.pool_count; pool++)
    json_push(&pools, describe_pool(net, pool));
  json_int_t bytes = 0;
  EACH_PART (net, part)
    EACH_SAVED (part->stage, saved) {
      const Array *array = part_member(part, saved->offset);
      bytes += (json_int_t)(array->count * array->width);
    }
  Chance chance = net_chance(net);
  Text config = {0};
  settings_format(net, false, &config);
  const char *settings = text_string(&config);
  json_t *rest =
      json_pack("{sI sI sb so so ss}", "bytes", bytes, "lesions", (json_int_t)net_lesion_count(net),
                "regular", calibration_is_active(&chance.calibration), "tile",
                json_measure(net->dendrites.params.tile), "pools", pools, "config",
                config.failed ? NULL : settings);
  text_free(&config);
  return description_checked(net, json_join(net_totals(net), rest), job);
}

typedef struct {
  Firing firing;
  Exposure exposure;
} Sighting;

// Collects one firing of each unit or, if `unit` is set, every firing of that one.
typedef struct {
  const uint64_t *unit;
  size_t replayed;
  MaxMap seen;
  LIST(Sighting) sightings;
  Activity *activity;
} Survey;

static void note_sightings(Activity *activity, Volley volley) {
  Survey *survey = activity->listener;
  activity->failed |= !max_map_reserve(&survey->seen, volley.count);
  for (const Firing *firing = volley.at; !activity->failed && firing < volley.at + volley.count;
       firing++)
    if (survey->unit ? firing->unit == *survey->unit
                     : max_map_raise(&survey->seen, firing->unit, 1) > 0)
      activity->failed |= !list_push(&survey->sightings, (Sighting){*firing, activity->exposure});
}

static void replay_object(Survey *survey, uint32_t object) {
  const Views *views = &survey->activity->net->verifier.views;
  Span own = ragged_row(&views->by_object, object);
  for (size_t at = own.first; at < own.end && survey->replayed < MOST_REPLAYED_VIEWS;
       at++, survey->replayed++) {
    size_t view = array_get(&views->by_object.items, at);
    activity_expose_copies(survey->activity, views_map(views, view), view);
  }
}

static json_t *describe_sighting(Survey *survey, const Sighting *sighting) {
  Exposure exposure = sighting->exposure;
  Activity *activity = survey->activity;
  if (exposure.view != activity->exposure.view || exposure.copy != activity->exposure.copy)
    activity_begin_exposure(activity, views_map(&activity->net->verifier.views, exposure.view),
                            exposure);
  if (activity->failed) return NULL;
  return json_join(json_pack("{sI}", "view", (json_int_t)exposure.view),
                   describe_firing(activity, &sighting->firing));
}

static bool survey_open(Survey *survey, const Net *net, Job *job) {
  return (survey->activity = activity_new(net, FIRE_LEARNING, note_sightings, survey, job));
}

static json_t *survey_close(Survey *survey, const Net *net, json_t *described, Job *job) {
  bool ok = activity_check(survey->activity, job);
  activity_free(survey->activity);
  max_map_free(&survey->seen);
  free(survey->sightings.at);
  return ok ? description_checked(net, described, job) : (json_decref(described), NULL);
}

// Sorts keys, each with an entry's number in its low half, and keeps the first `most`.
static bool rank(Keys *ranking, size_t most) {
  if (!keys_sort(ranking)) return false;
  ranking->count = MIN(ranking->count, most);
  return true;
}

// Configurations are ranked by their posterior, then by size, and then by their count.
static json_t *describe_configurations(Survey *survey, uint32_t object, size_t most,
                                       json_int_t *synapses) {
  const Net *net = survey->activity->net;
  const Matrix *matrix = &net->memory.matrix;
  Keys ranking = {0};
  bool ok = true;
  for (uint32_t i = 0; ok && i < survey->sightings.count; i++) {
    const Firing *firing = &survey->sightings.at[i].firing;
    size_t row = index_find(&matrix->units, firing->unit);
    uint64_t count = row == NOT_FOUND ? 0 : matrix_count(matrix, row, object),
             unit_count = count ? array_get(&matrix->counts, row) : 0;
    *synapses += count > 0;
    if (!unit_count || unit_count < (uint64_t)net->memory.params.gate) continue;
    uint64_t merit = MIN(count, unit_count) * 1000 / unit_count << 20 |
                     (uint64_t)__builtin_popcountll(firing->members) << 16 | MIN(count, UINT16_MAX);
    ok = list_push(&ranking, ~merit << 32 | i);
  }
  json_t *described = ok && rank(&ranking, most) ? json_array() : NULL;
  for (size_t i = 0; described && i < ranking.count; i++) {
    const Sighting *sighting = &survey->sightings.at[(uint32_t)ranking.at[i]];
    json_push(&described, json_join(describe_synapse(net, sighting->firing.unit, object),
                                    describe_sighting(survey, sighting)));
  }
  free(ranking.at);
  return described;
}

static json_t *describe_sharers(const Survey *survey, uint32_t object, size_t most) {
  const Net *net = survey->activity->net;
  const Matrix *matrix = &net->memory.matrix;
  uint32_t *shared = calloc(net_object_count(net), sizeof *shared);
  for (size_t i = 0; shared && i < survey->sightings.count; i++) {
    size_t row = index_find(&matrix->units, survey->sightings.at[i].firing.unit);
    Span synapses = row != NOT_FOUND && matrix_count(matrix, row, object)
                        ? matrix_synapses(matrix, row)
                        : (Span){0, 0};
    for (size_t at = synapses.first; at < synapses.end; at++) shared[matrix_object(matrix, at)]++;
  }
  Keys ranking = {0};
  bool ok = shared;
  for (uint32_t other = 0; ok && other < net_object_count(net); other++)
    if (shared[other] && other != object)
      ok = list_push(&ranking, (uint64_t)~shared[other] << 32 | other);
  json_t *described = ok && rank(&ranking, most) ? json_array() : NULL;
  for (size_t i = 0; described && i < ranking.count; i++) {
    uint32_t other = (uint32_t)ranking.at[i];
    json_push(&described, json_pack("{ss sI}", "object", net_object_name(net, other), "units",
                                    (json_int_t)shared[other]));
  }
  free(ranking.at);
  free(shared);
  return described;
}

// The features of the object's first view, and of those that the configurations come from.
static json_t *describe_views(const Net *net, uint32_t object, const json_t *configurations) {
  const Views *views = &net->verifier.views;
  Span own = ragged_row(&views->by_object, object);
  json_t *described = json_array();
  for (size_t at = own.first; at < MIN(own.end, own.first + MOST_REPLAYED_VIEWS); at++) {
    json_int_t view = (json_int_t)array_get(&views->by_object.items, at);
    bool wanted = at == own.first;
    for (size_t i = 0; i < json_array_size(configurations); i++)
      wanted |=
          json_integer_value(json_object_get(json_array_get(configurations, i), "view")) == view;
    if (wanted)
      json_push(&described, json_pack("{sI so}", "view", view, "features",
                                      describe_features(views_map(views, (size_t)view))));
  }
  return described;
}

json_t *inspect_object(const Net *net, const char *name, size_t most, Job *job) {
  uint32_t object;
  Survey survey = {0};
  if (!net_find_object(net, name, &object, job)) return NULL;
  if (!survey_open(&survey, net, job)) return description_checked(net, NULL, job);
  replay_object(&survey, object);
  Span own = ragged_row(&net->verifier.views.by_object, object);
  size_t exposures = (own.end - own.first) * exposures_per_view(net);
  json_int_t synapses = 0;
  json_t *configurations = describe_configurations(&survey, object, most, &synapses),
         *views = describe_views(net, object, configurations);
  json_t *described =
      json_pack("{ss sI sI so so so}", "object", name, "exposures", (json_int_t)exposures,
                "synapses", synapses, "configurations", configurations, "shares",
                describe_sharers(&survey, object, most), "views", views);
  return survey_close(&survey, net, described, job);
}

static json_t *describe_learned_branches(Survey *survey, size_t most) {
  json_t *described = json_array();
  for (size_t i = 0; described && i < survey->sightings.count && json_array_size(described) < most;
       i++) {
    json_t *branch = describe_sighting(survey, &survey->sightings.at[i]);
    if (!branch || !max_map_reserve(&survey->seen, 1)) {
      json_decref(branch);
      json_decref(described);
      return NULL;
    }
    if (max_map_raise(&survey->seen,
                      (uint64_t)json_integer_value(json_object_get(branch, "branch")), 1) > 0)
      json_push(&described, branch);
    else
      json_decref(branch);
  }
  return described;
}

json_t *inspect_unit(const Net *net, uint64_t unit, size_t most, Job *job) {
  const Matrix *matrix = &net->memory.matrix;
  if (unit >= dendrites_unit_count(&net->dendrites))
    return fail_null(job, "there is no such unit; ids run from 0 to %llu",
                     (unsigned long long)dendrites_unit_count(&net->dendrites) - 1);
  const Wiring *wiring = net_variant(net, SEAM_WIRING);
  size_t row = index_find(&matrix->units, unit);
  Span synapses = row == NOT_FOUND ? (Span){0, 0} : matrix_synapses(matrix, row);
  Survey survey = {.unit = &unit};
  Keys ranking = {0};
  bool ok = survey_open(&survey, net, job);
  for (size_t at = synapses.first; ok && at < synapses.end; at++)
    ok = list_push(&ranking, ~array_get(&matrix->data, at) << 32 | matrix_object(matrix, at));
  json_t *objects = ok && rank(&ranking, most) ? json_array() : NULL;
  for (size_t i = 0; objects && i < ranking.count; i++) {
    uint32_t object = (uint32_t)ranking.at[i];
    json_push(&objects, json_join(json_pack("{ss}", "object", net_object_name(net, object)),
                                  describe_synapse(net, unit, object)));
    if (!wiring->describe_unit) replay_object(&survey, object);
  }
  free(ranking.at);
  json_t *branches =
      wiring->describe_unit
          ? wiring->describe_unit(&net->dendrites, net_own(net, SEAM_WIRING), unit, most)
          : describe_learned_branches(&survey, most);
  json_t *rest = json_pack("{sb so so}", "dead", damage_kills(&net->dendrites.units, unit),
                           "objects", objects, "branches", branches);
  return survey_close(&survey, net, json_join(describe_unit(net, unit), rest), job);
}
