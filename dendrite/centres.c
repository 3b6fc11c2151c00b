#include "dendrite/centres.h"

#include "signal/purposes.h"

enum { CLUTTER_EXAMPLES = 1 << 15, EARLIER_EXAMPLES = 1 << 13 };

typedef struct {
  KdPoint vector;
  uint64_t unit;
  ChainOrigin origin;
} Centre;

typedef LIST(Centre) CentreList;

typedef struct {
  const Centres *centres;
  CentreList pools[MOST_POOLS];
} Gathering;

// A scene's chain may be read from either end, so a view's is kept both ways.
static bool gather(void *context, size_t view, const Percept *percept, const ShiftedMap *shifted,
                   Volley volley) {
  Gathering *all = context;
  const Chain *chain = &percept->chains[shifted->fixation.anchors[0]];
  for (size_t i = 0; i < volley.count; i++) {
    bool backwards = volley.at[i].unit != chain_unit(all->centres->dendrites, shifted, false);
    Centre centre = {
        chain_vector(all->centres, shifted, backwards), volley.at[i].unit, {(int32_t)view}};
    for (int at = 0, last = 2 * chain->size - 1; at <= last; at++)
      centre.origin.ends[backwards ? last - at : at] = chain->given[at];
    if (!list_push(&all->pools[volley.pool], centre)) return false;
  }
  return true;
}

// Fails only for lack of memory.
static bool add_tree(Centres *centres, const CentreList *list) {
  KdPoint *vectors = calloc(list->count + 1, sizeof *vectors);
  uint32_t *order = calloc(list->count + 1, sizeof *order);
  bool ok = vectors && order;
  for (size_t i = 0; ok && i < list->count; i++) vectors[i] = list->at[i].vector;
  ok = ok && (!list->count || kdtree_order(vectors, list->count, order)) &&
       array_reserve(&centres->pool_starts, centres->units.count + list->count, 1);
  for (size_t i = 0; ok && i < list->count; i++) {
    const Centre *centre = &list->at[order[i]];
    ok = array_append(&centres->vectors, KIND_REAL, sizeof(float), &centre->vector, KD_AXES) &&
         array_append(&centres->units, KIND_UNSIGNED, sizeof(uint64_t), &centre->unit, 1) &&
         array_append(&centres->origins, KIND_SIGNED, sizeof(int32_t), &centre->origin,
                      CHAIN_ORIGIN_NUMBERS) &&
         array_append(&centres->coefficients, KIND_REAL, sizeof(float), &(float){0}, 1);
  }
  if (ok) array_set(&centres->pool_starts, centres->pool_starts.count++, centres->units.count);
  free(vectors);
  free(order);
  return ok;
}

// The vector of a chain of clutter. Made things have parallel sides, so half of all segments lie
// along the one before the last.
static KdPoint clutter_vector(const Centres *centres, int pool, Random *random) {
  const double spread_of_lengths = 0.6, spread_of_parallels = 5;
  double turns[LONGEST_CHAIN], log_lengths[LONGEST_CHAIN];
  for (int i = 0; i < LONGEST_CHAIN; i++) {
    log_lengths[i] = spread_of_lengths * random_normal(random);
    turns[i] = random_between(random, -180, 180);
    if (i == 0 || random_below(random, 2)) continue;
    double reversal = random_below(random, 2) ? copysign(180, turns[i - 1]) : 0;
    turns[i] = reversal - turns[i - 1] + spread_of_parallels * random_normal(random);
  }
  return index_vector(centres, pool_size(centres->dendrites, pool), turns, log_lengths);
}

typedef struct {
  LIST(KdPoint) vectors;
  LIST(float) weights;
  LIST(uint32_t) objects;
} Sample;

static bool add_to_sample(Sample *sample, const Views *views, const Centres *centres, Span span,
                          size_t stride) {
  for (size_t i = span.first; i < span.end; i += stride)
    if (!list_push(&sample->vectors, *centres_vectors(centres, (Span){i, i + 1})) ||
        !list_push(&sample->objects, views_object(views, (size_t)centres_origin(centres, i)->view)))
      return false;
  return true;
}

// Every object is taken to be met as often, however many chains it has.
static bool weigh_sample(Sample *sample, const Views *views) {
  size_t *counts = calloc(views->by_object.starts.count, sizeof *counts);
  bool ok = counts && list_resize(&sample->weights, sample->objects.count);
  for (size_t i = 0; ok && i < sample->objects.count; i++) counts[sample->objects.at[i]]++;
  for (size_t i = 0; ok && i < sample->objects.count; i++)
    sample->weights.at[i] = 1 / (float)counts[sample->objects.at[i]];
  free(counts);
  return ok;
}

// What a tree's units must not respond to, besides each other's chains: a sample of those in the
// pool's earlier trees, and clutter.
static bool gather_others(Sample *others, const Centres *centres, int pool, size_t own_tree,
                          const Replay *replay) {
  size_t stride = centres->units.count / EARLIER_EXAMPLES + 1;
  bool ok = true;
  EACH_TREE (centres, pool, tree)
    if (ok && tree < own_tree)
      ok = add_to_sample(others, replay->views, centres, centres_of_tree(centres, tree), stride);
  ok = ok && weigh_sample(others, replay->views);
  Random random = random_stream(replay->seed, FOR_CLUTTER, (uint64_t)pool, 0);
  for (size_t i = 0; ok && centres->clutter > 0 && i < CLUTTER_EXAMPLES; i++)
    ok = list_push(&others->vectors, clutter_vector(centres, pool, &random)) &&
         list_push(&others->weights, (float)(centres->clutter / CLUTTER_EXAMPLES));
  return ok;
}

static void sample_free(Sample *sample) {
  free(sample->vectors.at);
  free(sample->weights.at);
  free(sample->objects.at);
}

static bool fit_last_tree(Centres *centres, int pool, const Replay *replay, Job *job) {
  size_t tree = centres->pool_starts.count - 2;
  Span span = centres_of_tree(centres, tree);
  size_t count = span.end - span.first;
  Sample own = {0}, others = {0};
  bool ok =
      !count || (((add_to_sample(&own, replay->views, centres, span, 1) &&
                   weigh_sample(&own, replay->views) &&
                   gather_others(&others, centres, pool, tree, replay)) ||
                  fail_memory(job)) &&
                 coefficients_fit(
                     (Examples){own.vectors.at, array_span(&centres->units, span.first, count),
                                own.weights.at, count},
                     (Examples){others.vectors.at, NULL, others.weights.at, others.vectors.count},
                     (float *)centres->coefficients.data + span.first, job));
  sample_free(&own);
  sample_free(&others);
  return ok;
}

bool centres_extend(void *own, const Replay *replay, size_t first, Job *job) {
  Centres *centres = own;
  Gathering all = {centres};
  bool ok = replay->show(replay, first, (Observer){&all, .hear = gather}, job);
  for (int pool = 0; pool < centres->dendrites->pool_count; pool++) {
    ok = ok && (add_tree(centres, &all.pools[pool]) || fail_memory(job)) &&
         fit_last_tree(centres, pool, replay, job);
    free(all.pools[pool].at);
  }
  return ok;
}

bool centres_derive(void *own, const void *before, const Replay *replay, Job *job) {
  (void)before;
  return (array_new_integers(&((Centres *)own)->pool_starts, KIND_SIGNED, 0, 1) ||
          fail_memory(job)) &&
         centres_extend(own, replay, 0, job);
}

// The trees that are left end with the last that has an earlier view's centres, and with any empty
// ones that complete its lesson.
void centres_retract(void *own, size_t first) {
  Centres *centres = own;
  size_t pools = (size_t)MAX(centres->dendrites->pool_count, 1),
         trees = centres->pool_starts.count - 1;
  for (; trees > pools; trees--) {
    Span last = centres_of_tree(centres, trees - 1);
    if (last.first < last.end && (size_t)centres_origin(centres, last.first)->view < first) break;
  }
  trees = (trees + pools - 1) / pools * pools;
  centres->pool_starts.count = trees + 1;
  size_t count = centres->units.count = array_peek(&centres->pool_starts, trees);
  centres->coefficients.count = count;
  centres->vectors.count = count * KD_AXES;
  centres->origins.count = count * CHAIN_ORIGIN_NUMBERS;
}
