#include "net/calibrate.h"

#include "net/workers.h"
#include "signal/purposes.h"
#include "stimulus/decoys.h"
#include "stimulus/polar.h"
#include "stimulus/reshape.h"
#include "verify/tails.h"

// Decoys are shown in rounds, until there are enough or their work is spent.
enum { LONGEST_ROUND = 8, SURVEYED = 64, FEW_DECOYS = 128, MOST_FIXATIONS = 2000 };
static const double SURVEY_WORK = 5e7, THOROUGH_WORK = 5e8;  // roughly in nanoseconds

// The kinds of at most this many views are looked at.
enum { MOST_SORTED = 2048 };

// A sample of the views that are one kind of pattern.
typedef struct {
  size_t count, objects;
  size_t views[MOST_DECOYS];
  FeatureMap firsts[MOST_DECOYS];  // one view of each object
} Models;

typedef struct {
  Models models[PATTERN_KINDS];
  PatternKind kind;
  DecoyKind decoy;
  bool thorough;
  Query query;
  size_t tried, count;  // some views give no decoy
  Decoy decoys[MOST_DECOYS];
  // Of the present round.
  Decoy made[LONGEST_ROUND];
  double work[LONGEST_ROUND];  // 0 if there was no decoy
} Sample;

// Estimates how many of the views from `first` on are of each kind. `models` may be NULL.
static void sort_views(const Net *net, size_t first, float *counts, Models *models) {
  const Views *views = &net->verifier.views;
  size_t count = views_count(views) - first, sorted = MIN(count, models ? MOST_SORTED : FEW_DECOYS);
  uint64_t start = scramble_pair((uint64_t)net->seed, FOR_DECOYS);
  for (size_t i = 0; i < sorted; i++) {
    size_t view = first + in_strided_sample(start, count, i), at = 0;
    PatternKind kind = pattern_kind_of(views_map(views, view));
    counts[kind] += (float)count / (float)sorted;
    Models *own = models ? &models[kind] : NULL;
    if (!own || own->count == MOST_DECOYS) continue;
    while (at < own->count && views_object(views, own->views[at]) != views_object(views, view))
      at++;
    if (at == own->count) own->firsts[own->objects++] = views_map(views, view);
    own->views[own->count++] = view;
  }
}

static size_t model_of(const Sample *sample, size_t number) {
  const Models *models = &sample->models[sample->kind];
  return models->views[number % models->count];
}

static bool is_bent(const Sample *sample) {
  return sample->decoy == DECOY_ALTERED && sample->kind == PATTERN_OUTLINE;
}

// A few patterns on one layout can fall into several kinds by chance, and leave each too few to
// pool. So a small library is pooled whole.
static bool pool_decoy(const Sample *sample, double apart, Random *random, Features *features) {
  enum { SMALL_LIBRARY = 16 };
  FeatureMap all[SMALL_LIBRARY];
  size_t count = 0;
  for (const Models *own = sample->models; own < sample->models + PATTERN_KINDS; own++)
    for (size_t i = 0; i < own->objects; i++, count++)
      if (count < SMALL_LIBRARY) all[count] = own->firsts[i];
  const Models *own = &sample->models[sample->kind];
  return count <= SMALL_LIBRARY ? decoy_pool(all, count, apart, random, features)
                                : decoy_pool(own->firsts, own->objects, apart, random, features);
}

static bool make_decoy(const Net *net, const Sample *sample, size_t number, Features *features) {
  FeatureMap view = views_map(&net->verifier.views, model_of(sample, number));
  Random random = random_stream((uint64_t)net->seed, FOR_DECOYS, sample->kind, number);
  double apart = net->shifter.tile / 2;
  if (net_gives(net, ZOOMS)) apart *= 2 * spread_radius(spread_of(view));
  if (sample->decoy == DECOY_MIRRORED) return decoy_mirror(view, features);
  if (is_bent(sample)) return decoy_bend(view, &random, features);
  if (sample->decoy == DECOY_ALTERED) return decoy_recombine(view, apart, &random, features);
  if (sample->decoy == DECOY_POOLED) return pool_decoy(sample, apart, &random, features);
  if (sample->decoy == DECOY_POLAR) return decoy_polar(view, apart, &random, features);
  return sample->decoy != DECOY_RESHAPED || decoy_reshape(view, &random, features);
}

// A copy of a view is no false alarm, and so is not counted.
static Decoy note_findings(const Activity *activity, const Sample *sample, size_t number) {
  const Views *views = &activity->net->verifier.views;
  Decoy decoy = {.keeps_shape =
                     sample->decoy == DECOY_MIRRORED ||
                     (is_bent(sample) && sample->models[sample->kind].objects >= MANY_OBJECTS)};
  for (size_t i = 0; i < activity->findings.count; i++) {
    const Match *match = &activity->findings.at[i].match;
    if (decoy.keeps_shape &&
        views_has_label(views, model_of(sample, number), activity->findings.at[i].object)) {
      memcpy(decoy.own_evidence, match->evidence, sizeof match->evidence);
    } else if (match->view >= 0 && !match->is_copy) {
      FeatureMap view = views_map(views, (size_t)match->view);
      Rival *rival = &decoy.rivals[decoy.count++];
      *rival = (Rival){size_class_of(view), 3 * match->pair_count >= 2 * (size_t)view.count,
                       match->log_false_alarms};
      // Past the first, an outline's evidence means something else than any other view's.
      bool comparable = pattern_is_outline(view) == (sample->kind == PATTERN_OUTLINE);
      memcpy(rival->evidence, match->evidence,
             (comparable ? RESOLUTIONS : 1) * sizeof *match->evidence);
    }
  }
  return decoy;
}

// Nothing is detected, so that MATCH tries every view of an object.
static bool show_decoy(void *context, size_t item, Activity *activity, Job *job) {
  Sample *sample = context;
  const Net *net = activity->net;
  size_t number = sample->tried + item;
  activity->matcher->regular = sample->thorough;
  activity->matcher->log_limit = -INFINITY;
  Features features = {0};
  bool ok = make_decoy(net, sample, number, &features) || fail_memory(job);
  sample->work[item] = 0;
  if (ok && features.count) {
    ok = net_recall(activity, (Scene){{features.at, (int)features.count}}, &sample->query,
                    trial_of(net, number), job);
    sample->work[item] = recall_work(activity);
    sample->made[item] = note_findings(activity, sample, number);
  }
  free(features.at);
  return ok;
}

static bool show_decoys(const Net *net, Sample *sample, bool thorough, Job *job) {
  bool mirrored = sample->decoy == DECOY_MIRRORED, ok = true;
  size_t most = !thorough  ? SURVEYED
                : mirrored ? MOST_DECOYS
                           : FEW_DECOYS,
         top = thorough ? RIVALS : 2;
  if (mirrored) most = MIN(most, sample->models[sample->kind].count);
  double work = thorough ? THOROUGH_WORK : SURVEY_WORK;
  sample->thorough = thorough;
  sample->query = (Query){top, top};
  sample->tried = sample->count = 0;
  Workers workers = {net, &sample->query};
  while (ok && sample->tried < most && work > 0) {
    size_t round = MIN(MIN(most - sample->tried, LONGEST_ROUND), sample->tried + 1);
    ok = workers_run(&workers, (Progress){"learning chance", sample->tried, most}, round,
                     show_decoy, sample, job);
    for (size_t i = 0; ok && i < round && work > 0; i++) {
      work -= sample->work[i];
      if (sample->work[i]) sample->decoys[sample->count++] = sample->made[i];
    }
    sample->tried += round;
  }
  workers_free(&workers);
  return ok;
}

// A quick survey says whether the law is enough. If it is not, MATCH tries as hard on the decoys as
// it then will on scenes.
static bool learn_tails(const Net *net, Sample *sample, Calibration *calibration, Job *job) {
  const Matcher *matcher = net_variant(net, SEAM_MATCHER);
  const Models *models = &sample->models[sample->kind];
  if (!matcher->takes_decoys[sample->decoy] || !models->count) return true;
  if (!show_decoys(net, sample, false, job)) return false;
  if (!decoys_beat_the_law(sample->decoys, sample->count)) return true;
  if (!show_decoys(net, sample, true, job)) return false;
  tails_fit(sample->decoys, sample->count, sample->kind,
            calibration->tails[sample->kind][sample->decoy]);
  return true;
}

// Among many scattered views, a few pass for outlines by accident. Bent copies of them would match
// their own objects, and make the whole library regular for nothing.
static bool are_outlines_accidents(const Net *net, const Models *outlines, const float *kinds) {
  const double caution = 14;
  double rarity = 0;
  for (size_t i = 0; i < outlines->count; i++)
    rarity += pattern_outline_rarity(views_map(&net->verifier.views, outlines->views[i])) /
              (double)outlines->count;
  return rarity * kinds[PATTERN_OUTLINE] < caution * kinds[PATTERN_SCATTERED];
}

// Polar and reshaped decoys make up for a kind that has few mirror images. A curve that is smooth
// enough to be an outline is bent, and so need not be reshaped.
static bool is_needed(const Net *net, const Sample *sample, const Chance *chance) {
  const Models *models = &sample->models[sample->kind];
  bool are_few = models->objects < MANY_OBJECTS;
  if (is_bent(sample)) return !are_outlines_accidents(net, models, chance->kinds);
  if (sample->decoy == DECOY_POLAR) return are_few;
  return sample->decoy != DECOY_RESHAPED || (are_few && sample->kind != PATTERN_OUTLINE);
}

// A handful of views among very many of another kind are mostly strays from it. They are too few
// for a tail of their own, and take that kind's if it has one.
static void adopt_strays(Chance *chance) {
  enum { HANDFUL = 4, VERY_MANY = 40 };
  PatternKind commonest = 0;
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    if (chance->kinds[kind] > chance->kinds[commonest]) commonest = kind;
  if (chance->kinds[commonest] < VERY_MANY) return;
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    for (int size = 0; size < SIZE_CLASSES; size++) {
      const Tail *theirs = chance->calibration.tails[commonest][DECOY_MIRRORED][size];
      Tail *own = chance->calibration.tails[kind][DECOY_MIRRORED][size];
      if (!(chance->kinds[kind] > 0 && chance->kinds[kind] <= HANDFUL && theirs->rate > 0))
        continue;
      bool comparable = kind != PATTERN_OUTLINE && commonest != PATTERN_OUTLINE;
      for (int i = 0; i < RESOLUTIONS; i++) own[i] = comparable || i == 0 ? theirs[i] : (Tail){0};
    }
}

// Lesions, noise and the gate come and go, so chance is learned without them. The copy borrows
// everything from the network.
static void copy_intact(const Net *net, Net *intact) {
  memcpy(intact, net, offsetof(Net, chance));
  memcpy(&intact->store, &net->store, sizeof *net - offsetof(Net, store));
  EACH_TARGET (net, part, target) {
    size_t offset = (uintptr_t)part_member(part, target->offset) - (uintptr_t)net;
    if (offset < sizeof *net) *(Damage *)((char *)intact + offset) = (Damage){0};
  }
  intact->fixations = MOST_FIXATIONS;
  intact->shifter.params.noise = intact->shifter.params.turn_noise = 0;
  intact->shifter.fovea.doubling = INFINITY;
  intact->dendrites.params.noise = 0;
  intact->memory.params.gate = 1;
  intact->memory.params.release = 1;
}

// Whether the views of some kind have grown by a quarter.
static bool has_outgrown(const Net *net, Chance *chance) {
  size_t unsorted = chance->views + chance->sorted;
  chance->sorted = views_count(&net->verifier.views) - chance->views;
  sort_views(net, unsorted, chance->added, NULL);
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    if (4 * chance->added[kind] > chance->kinds[kind]) return true;
  net_keep_chance(net, chance);
  return false;
}

// Whether any views were new.
static bool measure_views(const Views *views, Chance *chance) {
  size_t first = chance->measured;
  for (; chance->measured < views_count(views); chance->measured++) {
    Span features = ragged_row(&views->features, chance->measured);
    chance->largest = MAX(chance->largest, features.end - features.first);
  }
  return chance->measured > first;
}

bool net_calibrate(const Net *net, bool exact, Job *job) {
  const Matcher *matcher = net_variant(net, SEAM_MATCHER);
  Chance chance = net_chance(net);
  if (!matcher->takes_decoys[DECOY_MIRRORED] && !calibration_is_active(&chance.calibration))
    return true;
  if (chance.views && (!chance.outdated || (!exact && !has_outgrown(net, &chance)))) {
    if (measure_views(&net->verifier.views, &chance)) net_keep_chance(net, &chance);
    return true;
  }
  chance = (Chance){.views = views_count(&net->verifier.views)};
  measure_views(&net->verifier.views, &chance);
  Net *intact = calloc(1, sizeof *intact);
  Sample *sample = calloc(1, sizeof *sample);
  bool ok = (intact && sample) || fail_memory(job);
  if (ok) copy_intact(net, intact);
  if (ok && matcher->takes_decoys[DECOY_MIRRORED]) sort_views(net, 0, chance.kinds, sample->models);
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    for (DecoyKind decoy = 0; ok && decoy < DECOY_KINDS; decoy++) {
      sample->kind = kind, sample->decoy = decoy;
      if (is_needed(net, sample, &chance))
        ok = learn_tails(intact, sample, &chance.calibration, job);
    }
  if (ok) adopt_strays(&chance);
  if (ok) net_keep_chance(net, &chance);
  free(intact);
  free(sample);
  return ok;
}
