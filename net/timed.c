// The timed search: fixations follow one another at a steady pace, their units spike, and the
// object units race to a bound (net/spiking.h). MATCH takes no part in the decision.
//
// The winner names what is at the attended place. If that is not all that was asked for, or is not
// the cued object, the features that drove it are inhibited, and attention goes on. A fixation that
// ends with the cued object ahead, but short of the bound, lasts as long again. The search ends
// when attention has nothing left to offer, or the scene has gone.
//
// The clock is that of the units. A scene reaches them after the latencies of the stages before.
#include "base/sort.h"
#include "net/guidance.h"
#include "net/search.h"
#include "net/spiking.h"

typedef struct {
  SpikingParams spiking;
  double fixation;
  struct {
    double vision, shifter, dendrite, response;
  } latency;
  Compartments compartments;
} TimedKeys;

typedef struct {
  Spiking spiking;
  Firings firings;  // of the present fixation
  double offset;    // when the scene's end reaches the units
  bool waiting;     // for its onset to reach them
  bool masked, ended;
  FeatureMap scene;  // that the mask has hidden
  size_t verified;   // findings that MATCH has heard, or has no witness for
} Timed;

static const Probe decision_probe = {
    "decisions", CHOICES("#object", "time"),
    "Each time that an object unit reaches the bound, in ms from the scene's onset."};

static double arrival_of(const TimedKeys *keys) {
  return keys->latency.vision + keys->latency.shifter + keys->latency.dendrite;
}

static void begin(Activity *activity) {
  const TimedKeys *keys = search_own(activity);
  const Query *query = activity->query;
  Timed *timed = search_state(activity);
  timed->offset = query->duration ? arrival_of(keys) + query->duration : INFINITY;
  timed->waiting = true;
  timed->masked = timed->ended = false;
  timed->verified = 0;
  // Early vision takes its latency to build the feature map, so a briefer scene leaves a weaker
  // one.
  Afterimage afterimage = {query->mask.count ? INFINITY : timed->offset,
                           fmin(query->duration / keys->latency.vision, 1)};
  spiking_begin(&timed->spiking, activity, &keys->compartments, keys->spiking, afterimage);
}

static void listen(Activity *activity, Volley volley) {
  Timed *timed = search_state(activity);
  spiking_hear(&timed->spiking, volley);
  activity->failed |= !list_append(&timed->firings, volley.at, volley.count);
}

// A mask replaces the scene on the retina, and attention starts on it afresh.
static void show_mask(Activity *activity, Timed *timed) {
  timed->masked = true;
  timed->scene = activity->percept.given;
  activity->percept = (Percept){activity->query->mask};
  activity_attend(activity);
  guide_attention(activity);
}

static void inhibit_place(Activity *activity, const Timed *timed, uint32_t winner) {
  for (const Firing *firing = timed->firings.at; firing < timed->firings.at + timed->firings.count;
       firing++)
    if (spiking_reaches(&timed->spiking, firing->unit, winner))
      activity->failed |= !attention_inhibit(&activity->attention,
                                             attention_configuration(&activity->attention, firing));
}

static Finding finding_for(const Timed *timed, uint32_t object, bool detected) {
  Finding finding = finding_of(&(Hypothesis){object, timed->spiking.peaks.at[object]});
  finding.detected = detected;
  return finding;
}

// Returns whether that completes the answer.
static bool decide(Activity *activity, Timed *timed, uint32_t winner) {
  const Query *query = activity->query;
  Trace *trace = traces_find(activity_traces(activity), &decision_probe);
  if (trace) trace_row(trace, winner, spiking_now(&timed->spiking));
  bool cued = query->cue.kind == CUE_OBJECT;
  if (cued ? winner != query->cue.object : search_has_reported(activity, winner)) return false;
  search_report(activity, finding_for(timed, winner, true));
  return cued || activity->findings.count == query->top;
}

// When a mask will reach the units; infinity if there is none still to come.
static double mask_time(const Activity *activity, const Timed *timed) {
  return activity->query->mask.count && !timed->masked ? timed->offset : INFINITY;
}

// For one that starts now.
static double end_of_fixation(const Activity *activity, const Timed *timed) {
  const TimedKeys *keys = search_own(activity);
  return MIN(spiking_now(&timed->spiking) + keys->fixation, mask_time(activity, timed));
}

// A mask gets one fixation. An afterimage is searched until it has faded to a twentieth.
static bool scene_is_gone(const Activity *activity, const Timed *timed) {
  const TimedKeys *keys = search_own(activity);
  const double time_constants = 3;
  if (activity->query->mask.count) return timed->masked;
  return spiking_now(&timed->spiking) >= timed->offset + time_constants * keys->spiking.persistence;
}

// Takes one fixation, or waits for the scene. False once the search is over.
static bool advance(Activity *activity, Timed *timed) {
  const TimedKeys *keys = search_own(activity);
  Spiking *spiking = &timed->spiking;
  Cue cue = activity->query->cue;
  double until = arrival_of(keys);
  bool fixating = !timed->waiting;
  timed->waiting = false;
  timed->firings.count = 0;
  if (fixating) {
    if (scene_is_gone(activity, timed)) return false;
    if (spiking_now(spiking) >= mask_time(activity, timed)) show_mask(activity, timed);
    if (!search_fixate(activity) && !timed->masked) return false;
    spiking_drive(spiking);
    until = end_of_fixation(activity, timed);
  }
  bool won = spiking_race(spiking, until);
  if (!won && fixating && cue.kind == CUE_OBJECT && spiking_favours(spiking, cue.object)) {
    until = end_of_fixation(activity, timed);
    won = spiking_race(spiking, until);
  }
  if (!won) return true;
  if (decide(activity, timed, spiking->leader)) return false;
  inhibit_place(activity, timed, spiking->leader);
  spiking_rest(spiking, until);
  return true;
}

// Without a cue, an answer that is still short is made up of the objects that came nearest the
// bound.
static void guess(Activity *activity, const Timed *timed) {
  size_t decided = activity->findings.count, guessed = 0,
         wanted = MIN(activity->query->top, timed->spiking.peaks.count);
  if (activity->query->cue.kind == CUE_OBJECT || wanted <= decided ||
      (activity->failed |= !list_reserve(&activity->findings, wanted + 1)))
    return;
  Finding *guesses = activity->findings.at + decided;
  for (uint32_t object = 0; object < timed->spiking.peaks.count; object++) {
    if (timed->spiking.peaks.at[object] <= 0 || search_has_reported(activity, object)) continue;
    Finding next = finding_for(timed, object, false);
    guessed = keep_best(guesses, guessed, wanted - decided, next, next.score > other.score);
  }
  activity->findings.count += guessed;
}

// The units go on spiking until the response is made, so that a recording covers the whole trial.
static void respond(Activity *activity, Timed *timed) {
  const TimedKeys *keys = search_own(activity);
  timed->ended = true;
  activity->time = spiking_now(&timed->spiking) + keys->latency.response;
  guess(activity, timed);
  if (timed->spiking.trace) spiking_rest(&timed->spiking, activity->time);
  if (timed->masked) activity->percept = (Percept){timed->scene};
}

// MATCH only gives the answers their poses, and cannot once a mask has hidden the scene.
static bool verify_next(Activity *activity, Timed *timed) {
  while (!timed->masked && timed->verified < activity->findings.count) {
    const ObjectUnit *unit =
        objects_find(&activity->objects, activity->findings.at[timed->verified++].object);
    if (!unit) continue;
    search_propose(activity, hypothesis_of(unit));
    return true;
  }
  return false;
}

static void hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  (void)hypothesis;
  Finding *own = &activity->findings.at[((Timed *)search_state(activity))->verified - 1];
  finding.score = own->score;
  finding.detected = own->detected;
  *own = finding;
}

static bool proceed(Activity *activity) {
  Timed *timed = search_state(activity);
  if (timed->ended) return verify_next(activity, timed);
  if (!advance(activity, timed)) respond(activity, timed);
  return true;
}

static bool count_unit(void *sizes, uint32_t compartment, uint32_t object, uint64_t unit) {
  (void)unit;
  Compartment *own = (Compartment *)sizes + compartment;
  *own = (Compartment){object, own->weights + 1};
  return true;
}

// Units are seldom fully active, so a compartment needs room for about twice the bound.
static bool mention_limits(const Net *net, const void *own, Job *job) {
  const TimedKeys *keys = own;
  if (isinf(keys->spiking.bound)) return true;
  size_t count = compartments_count(&keys->compartments), objects = net_object_count(net), weak = 0;
  double each =
      spiking_gathered(net->rate * net->memory.params.release, keys->spiking.leak, keys->fixation);
  Compartment *sizes = calloc(count + 1, sizeof *sizes);
  bool *strong = calloc(objects + 1, sizeof *strong),
       ok = sizes && strong && compartments_visit(&keys->compartments, count_unit, sizes);
  for (size_t i = 0; ok && i < count; i++)
    strong[MIN(sizes[i].object, objects)] |= each * sizes[i].weights >= 2 * keys->spiking.bound;
  Text names = {0};
  for (size_t i = 0; ok && i < objects; i++)
    if (!strong[i]) text_add_to_list(&names, net_object_name(net, i), &weak);
  if (weak)
    job_notice(job,
               "a fixation drives too few units to reach time.bound reliably for %s; lower the "
               "bound, raise time.rate, or train with smaller dendrite.sizes or more "
               "dendrite.offsets",
               text_string(&names));
  text_free(&names);
  free(sizes);
  free(strong);
  return ok || fail_memory(job);
}

static bool derive(void *own, const void *before, const Replay *replay, Job *job) {
  (void)before;
  return compartments_derive(&((TimedKeys *)own)->compartments, replay, job);
}

static bool extend(void *own, const Replay *replay, size_t first, Job *job) {
  return compartments_extend(&((TimedKeys *)own)->compartments, replay, first, job);
}

static void retract(void *own, size_t first) {
  compartments_retract(&((TimedKeys *)own)->compartments, first);
}

static void free_own(void *own) { compartments_stop_growing(&((TimedKeys *)own)->compartments); }

static void free_scratch(void *scratch) {
  Timed *timed = scratch;
  spiking_free(&timed->spiking);
  free(timed->firings.at);
}

#define SPIKING(member) "time." #member, offsetof(TimedKeys, spiking.member)
#define LATENCY(member) "latency." #member, offsetof(TimedKeys, latency.member)

static const Param params[] = {
    {SPIKING(spontaneous), PARAM_REAL, "1", "Spikes a second from every unit, whatever is shown.",
     0, 1000},
    {KEY(time, TimedKeys, fixation), PARAM_REAL, "25", "How long a fixation lasts, in ms.", 0.001,
     1e5},
    {SPIKING(leak), PARAM_REAL, "25",
     "The time constant, in ms, with which a compartment's count leaks away; .inf for no leak.",
     0.001, INFINITY},
    {SPIKING(bound), PARAM_REAL, "7",
     "The output at which an object unit wins. With .inf, every fixation is taken.", 0.001,
     INFINITY},
    {SPIKING(persistence), PARAM_REAL, "100",
     "The time constant, in ms, with which a scene fades after its `duration`, if no mask follows.",
     0.001, INFINITY},
    {LATENCY(vision), PARAM_REAL, "30", "From a scene's onset to its feature map, in ms.", 0, 1e4},
    {LATENCY(shifter), PARAM_REAL, "10", "From there to the shifted map.", 0, 1e4},
    {LATENCY(dendrite), PARAM_REAL, "10", "From there to the units' spikes.", 0, 1e4},
    {LATENCY(response), PARAM_REAL, "10", "From the object units' decision to the response.", 0,
     1e4},
    {0},
};

static const Saved saved[] = {
    {"views/compartment_starts", offsetof(TimedKeys, compartments.units.starts), KIND_UNSIGNED,
     "Where each compartment's units start.", .optional = true},
    {"views/compartment_units", offsetof(TimedKeys, compartments.units.items), KIND_UNSIGNED,
     "The ids of the units that each compartment hears.", .optional = true},
    {"views/compartment_objects", offsetof(TimedKeys, compartments.objects), KIND_UNSIGNED,
     "The object that each compartment belongs to.", .optional = true},
    {0},
};

const Search timed_search = {
    {"timed", "Units spike, and the first object unit to reach a bound is the answer, at a time.",
     SEARCHING | SPIKES | FREE_FIXATIONS, REACTION_TIMES, params, saved,
     .probes = (const Probe *const[]){&spike_probe, &output_probe, &decision_probe, NULL},
     .size = sizeof(TimedKeys), .free = free_own, .scratch_size = sizeof(Timed),
     .free_scratch = free_scratch, .derive = derive, .extend = extend, .retract = retract},
    begin,
    NULL,
    hear,
    proceed,
    listen,
    .mention_limits = mention_limits};
