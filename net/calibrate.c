#include "net/calibrate.h"

#include "net/workers.h"
#include "signal/purposes.h"
#include "stimulus/decoys.h"
#include "verify/tails.h"

// Decoys are shown in rounds, until there are enough or their work is spent.
enum { LONGEST_ROUND = 16, FEW_DECOYS = 96, MOST_FIXATIONS = 2000, WORK_PER_FIXATION = 3000 };
static const double SURVEY_WORK = 1e8, THOROUGH_WORK = 1e9;  // roughly in nanoseconds

// A library of fewer views has too few mirror images, and needs the other kinds of decoy too.
enum { FEW_VIEWS = 48 };

typedef struct {
  DecoyKind kind;
  bool thorough;
  Query query;
  size_t tried, count;  // some views give no decoy
  Decoy decoys[MOST_DECOYS];
  // Of the present round.
  Decoy made[LONGEST_ROUND];
  double work[LONGEST_ROUND];  // 0 if there was no decoy
} Sample;

// A prime stride takes every view once before any again.
static size_t view_of_decoy(const Net *net, size_t number) {
  static const uint64_t PRIME = 4294967311;
  uint64_t views = views_count(&net->verifier.views);
  return (scramble_pair((uint64_t)net->seed, FOR_DECOYS) % views + number * (PRIME % views)) %
         views;
}

static bool make_decoy(const Net *net, DecoyKind kind, size_t number, Features *features) {
  FeatureMap view = views_map(&net->verifier.views, view_of_decoy(net, number));
  Random random = random_stream((uint64_t)net->seed, FOR_DECOYS, kind, number);
  double apart = net->shifter.tile / 2;
  if (net_gives(net, ZOOMS)) apart *= 2 * spread_radius(spread_of(view));
  return kind == DECOY_MIRRORED ? decoy_mirror(view, features)
         : kind == DECOY_BENT   ? decoy_bend(view, &random, features)
                                : decoy_recombine(view, apart, &random, features);
}

// A copy of a view is no false alarm, and so is not counted.
static Decoy note_findings(const Activity *activity, size_t mirrored_view) {
  const Views *views = &activity->net->verifier.views;
  Decoy decoy = {0};
  for (size_t i = 0; i < activity->findings.count; i++) {
    const Match *match = &activity->findings.at[i].match;
    if (views_has_label(views, mirrored_view, activity->findings.at[i].object)) {
      memcpy(decoy.own_evidence, match->evidence, sizeof match->evidence);
    } else if (match->view >= 0 && !match->is_copy) {
      Rival *rival = &decoy.rivals[decoy.count++];
      *rival = (Rival){size_class_of(views, match), match->log_false_alarms};
      memcpy(rival->evidence, match->evidence, sizeof match->evidence);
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
  bool ok = make_decoy(net, sample->kind, number, &features) || fail_memory(job);
  sample->work[item] = 0;
  if (ok && features.count) {
    ok = net_recall(activity, (Scene){{features.at, (int)features.count}}, &sample->query,
                    trial_of(net, number), job);
    sample->work[item] =
        (double)activity->matcher->work + WORK_PER_FIXATION * (activity->fixations + 1.0);
    sample->made[item] = note_findings(
        activity, sample->kind == DECOY_MIRRORED ? view_of_decoy(net, number) : SIZE_MAX);
  }
  free(features.at);
  return ok;
}

static bool show_decoys(const Net *net, Sample *sample, bool thorough, Job *job) {
  bool mirrored = sample->kind == DECOY_MIRRORED, ok = true;
  size_t most = thorough && mirrored ? MOST_DECOYS : FEW_DECOYS, top = thorough ? RIVALS : 2;
  if (mirrored) most = MIN(most, views_count(&net->verifier.views));
  double work = thorough ? THOROUGH_WORK : SURVEY_WORK;
  sample->thorough = thorough;
  sample->query = (Query){top, top};
  sample->tried = sample->count = 0;
  Workers workers = {net, &sample->query};
  while (ok && sample->tried < most && work > 0) {
    size_t round = MIN(MIN(most - sample->tried, LONGEST_ROUND), sample->tried + 1);
    ok = workers_run(&workers, (Progress){"learning chance", sample->tried, most}, round,
                     show_decoy, sample, job);
    for (size_t i = 0; ok && i < round; i++) {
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
static bool learn_tails(const Net *net, DecoyKind kind, Sample *sample, Calibration *calibration,
                        Job *job) {
  sample->kind = kind;
  if (!show_decoys(net, sample, false, job)) return false;
  if (!decoys_beat_the_law(sample->decoys, sample->count)) return true;
  if (!show_decoys(net, sample, true, job)) return false;
  tails_fit(sample->decoys, sample->count, calibration->tails[kind]);
  return true;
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
  intact->dendrites.params.noise = 0;
  intact->memory.params.gate = 1;
  intact->memory.params.release = 1;
}

bool net_calibrate(const Net *net, bool exact, Job *job) {
  const Matcher *matcher = net_variant(net, SEAM_MATCHER);
  ChanceCache cache = net_chance(net);
  size_t views = views_count(&net->verifier.views);
  if (!views || (cache.views && (!cache.outdated || (!exact && 4 * views < 5 * cache.views))))
    return true;
  Calibration calibration = {0};
  Net *intact = calloc(1, sizeof *intact);
  Sample *sample = malloc(sizeof *sample);
  bool ok = (intact && sample) || fail_memory(job);
  if (ok) copy_intact(net, intact);
  for (DecoyKind kind = 0; ok && kind < (views < FEW_VIEWS ? DECOY_KINDS : 1); kind++)
    if (matcher->decoys >> kind & 1) ok = learn_tails(intact, kind, sample, &calibration, job);
  if (ok) net_keep_chance(net, &calibration);
  free(intact);
  free(sample);
  return ok;
}
