#include "net/centres.h"

#include "dendrite/centres.h"
#include "dendrite/coefficients.h"
#include "net/activity.h"

enum { CLUTTER_EXAMPLES = 1 << 15 };

typedef struct {
  size_t view;
  CentreList pools[MOST_POOLS];
} Harvest;

// A scene's chain may be read from either end, so a view's is kept both ways.
static void gather_centres(Activity *activity, Volley volley) {
  Harvest *harvest = activity->listener;
  const Chain *chain = attention_chain(&activity->attention, activity->shifted.fixation);
  for (size_t i = 0; i < volley.count; i++) {
    const Dendrites *dendrites = &activity->net->dendrites;
    bool backwards = volley.at[i].unit != chain_unit(dendrites, &activity->shifted, false);
    Centre centre = {chain_vector(dendrites, &activity->shifted, backwards),
                     volley.at[i].unit,
                     {(int32_t)harvest->view}};
    for (int at = 0, last = 2 * chain->size - 1; at <= last; at++)
      centre.origin.ends[backwards ? last - at : at] =
          activity->chains.corners.copied.at[chain->ends[at / 2] ^ at % 2];
    activity->failed |= !list_push(&harvest->pools[volley.pool], centre);
  }
}

// Lesions are masks, and must not cost an earlier view its centres.
static bool replay_views(const Net *net, const Views *views, Harvest *harvest, Job *job) {
  Net intact = *net;
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    for (const Target *target = part->stage->targets; target->name; target++)
      *(Damage *)net_member(&intact, part, target->offset) = (Damage){0};
  Activity *activity = activity_new(&intact, NULL, FIRE_LEARNING, gather_centres, harvest);
  if (activity) activity->beat.job = job;
  for (; activity && harvest->view < views_count(views); harvest->view++) {
    activity_begin_exposure(activity, views_map(views, harvest->view), (Exposure){harvest->view});
    while (activity_fixate(activity)) {
    }
  }
  bool ok = activity_check(activity, job);
  activity_free(activity);
  return ok;
}

// Every object is taken to be met as often, however many chains it has.
static bool weigh_centres(const Views *views, const Centres *centres, Span pool, float *weights) {
  size_t *counts = calloc(views->by_object.starts.count, sizeof *counts);
  if (!counts) return false;
  for (size_t i = pool.first; i < pool.end; i++)
    counts[views_object(views, (size_t)centres_origin(centres, i).view)]++;
  for (size_t i = pool.first; i < pool.end; i++)
    *weights++ = 1 / (float)counts[views_object(views, (size_t)centres_origin(centres, i).view)];
  free(counts);
  return true;
}

static bool fit_pool(const Net *net, const Views *views, const Centres *centres, int pool,
                     Array *coefficients, Job *job) {
  Span span = centres_of_pool(centres, pool);
  size_t count = span.end - span.first,
         strays = net->memory.params.clutter > 0 ? CLUTTER_EXAMPLES : 0;
  if (!count) return true;
  KdPoint *clutter = calloc(CLUTTER_EXAMPLES, sizeof *clutter);
  float *weights = calloc(CLUTTER_EXAMPLES + count, sizeof *weights);
  bool ok =
      (clutter && weights && weigh_centres(views, centres, span, weights + CLUTTER_EXAMPLES)) ||
      fail_memory(job);
  Random random = random_stream((uint64_t)net->seed, FOR_CLUTTER, (uint64_t)pool, 0);
  for (size_t i = 0; ok && i < strays; i++) {
    clutter[i] = clutter_vector(&net->dendrites, pool, &random);
    weights[i] = (float)(net->memory.params.clutter / CLUTTER_EXAMPLES);
  }
  ok = ok && coefficients_fit((Examples){centres_vectors(centres, span),
                                         array_span(&centres->units, span.first, count),
                                         weights + CLUTTER_EXAMPLES, count},
                              (Examples){clutter, NULL, weights, strays},
                              (float *)coefficients->data + span.first, job);
  free(clutter);
  free(weights);
  return ok;
}

bool net_find_centres(const Net *net, const Views *views, Centres *centres, Array *coefficients,
                      Job *job) {
  Harvest harvest = {0};
  int pools = net->dendrites.pool_count;
  bool ok = replay_views(net, views, &harvest, job) &&
            ((centres_plant(centres, harvest.pools, pools) &&
              array_new(coefficients, KIND_REAL, sizeof(float), centres->units.count)) ||
             fail_memory(job));
  for (int pool = 0; pool < pools; pool++) free(harvest.pools[pool].at);
  for (int pool = 0; ok && pool < pools; pool++)
    ok = fit_pool(net, views, centres, pool, coefficients, job);
  return ok;
}
