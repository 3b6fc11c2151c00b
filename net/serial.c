// The serial search: fixations come one by one, so recognition can stop at the first hypothesis
// that holds.
//
// As each pool is read, the object units that it raised the most are considered. One that rests on
// enough features goes to MATCH, and is silenced if MATCH says no. A weaker but clear leader steers
// attention instead, to where its view expects more features (section 8).
//
// Where chance would send MATCH many hypotheses, the search may start with a preview, in which each
// feature stirs only its nearest tile. That tries several times fewer branches, and loses few true
// ones unless the scene is noisy. If the preview finds no close fit, the search proper begins.
//
// Elsewhere it may postpone reading the units that are too small for MATCH, since most fire by
// chance. They are read only if the first fixations find nothing without them.
//
// A match that leaves some of both its view and the scene unexplained may be of a relative of the
// object that is there. So attention dwells on it, to give that object its chance.
//
// Views are linked (Figure 10): one that is recognised primes its neighbours for the next scene.
// Their object then goes to MATCH as soon as it is active, however little supports it.
#include "base/sort.h"
#include "net/backlog.h"
#include "net/search.h"

enum { MOST_TRIES = 16, PRIMED_TRIES = 4 };

// Once MATCH has done this much work on a scene, roughly in nanoseconds, the search ends as a full
// pass does. In a regular library nearly every fixation suggests something, so that comes sooner.
static const size_t MOST_WORK = 1 << 27, MOST_REGULAR_WORK = 1 << 20;

enum { MOST_POSTPONED = 32 };  // fixations; in clutter, steering then saves more than it costs

// In fixations. A relative is as hard to see as the match was, so a longer search dwells for
// longer.
enum { SHORTEST_DWELL = 4, LONGEST_DWELL = 64, FIXATIONS_PER_DWELT = 4 };

enum { FEWEST_CALLS = 16 };  // however much they cost

// A rival has at least this share of the winner's output.
static const double RIVAL_SHARE = 0.125;

// A scene has a preview if chance would fire this many units that are large enough for MATCH.
static const double PREVIEW_ACCIDENTS = 4;
// A preview may miss an object and find its near twin, so it trusts only a fit whose RMS error is
// under this many tiles.
static const double CLOSE_FIT = 0.125;

typedef enum { STOP_MATCH, STOP_THRESHOLD } Stop;

typedef struct {
  Stop stop;
  double links, threshold, caution, enough;
  int64_t support, tries;
  Damage top_down;
} SerialKeys;

// Where the hypotheses on the agenda came from.
typedef enum { FROM_RISEN, FROM_PRIMED, FROM_LAST_RESORT, FROM_RIVALS, FROM_DWELLING } Agenda;

typedef struct {
  Agenda source;
  Finding accepted;      // or the best of its rivals so far
  LIST(Finding) misses;  // the best that were turned down or held back, one for each object
  bool fixated;
  int postponing;  // for so many more fixations
  Backlog postponed;
  // MATCH's calls and work up to the end of a failed preview, which the search is not charged for.
  int excused_calls;
  size_t excused_work;
  // What the last scene of a sequence left behind.
  uint32_t primed;
  Viewpoint viewpoint;
  int primed_tries;  // 0 if nothing is primed
} Serial;

static void start_afresh(Serial *serial) {
  serial->source = FROM_RISEN;
  serial->misses.count = 0;
  serial->fixated = false;
  serial->postponing = 0;
  backlog_clear(&serial->postponed);
}

// The number of units that would send MATCH a hypothesis by chance, over all the fixations.
static double expected_accidents(const Activity *activity, int support) {
  const Dendrites *dendrites = &activity->net->dendrites;
  double chance = 0;
  for (int pool = 0; pool < dendrites->pool_count; pool++)
    if (pool_size(dendrites, pool) >= support) chance += expf(activity->objects.log_chance[pool]);
  return chance * (double)matrix_rows(&activity->net->memory.matrix) / dendrites->pool_count;
}

// Whether a search can still notice an object while it postpones the units that are too small for
// MATCH. Either some pool is just large enough, or the largest is one feature short and three of
// its units can agree.
static bool has_signs(const Net *net, int support) {
  const Dendrites *dendrites = &net->dendrites;
  if (support <= dendrites->largest) return dendrites->size_rank[support] > 0;
  return support == dendrites->largest + 1 && rule_adds_up(net->memory.params.rule) &&
         dendrites->largest >= frame_anchors(dendrites->frame) + 2;
}

// Either shortcut spends fixations, which must not be rationed, and would pass a primed object by.
// It needs MATCH to stop it, and no close rivals, as a regular library has. A preview saves nothing
// unless each feature stirs several tiles.
static void choose_shortcut(Activity *activity, Serial *serial) {
  const Net *net = activity->net;
  const SerialKeys *keys = search_own(activity);
  int support = (int)keys->support;
  if (!net->preview || activity->query->measured || !net_gives(net, EVERY_BRANCH) ||
      net->fixations || keys->stop != STOP_MATCH || activity->matcher->regular ||
      serial->primed_tries)
    return;
  if (net->dendrites.params.edges != EDGES_HARD &&
      expected_accidents(activity, support) >= PREVIEW_ACCIDENTS) {
    activity->dendrites->nearest_only = true;
    activity->dendrites->useful_size = support;
  } else if (has_signs(net, support)) {
    serial->postponing = MOST_POSTPONED;
    activity->dendrites->seeks_agreement = support > net->dendrites.largest;
  }
}

static bool is_previewing(const Activity *activity) { return activity->dendrites->nearest_only; }

static void end_preview(Activity *activity, Serial *serial) {
  activity->agenda.count = activity->judged;
  serial->excused_calls = activity->match_calls;
  serial->excused_work = activity->matcher->work;
  attention_rewind(&activity->attention);
  search_reset(activity);
  start_afresh(serial);
}

static void begin(Activity *activity) {
  Serial *serial = search_state(activity);
  start_afresh(serial);
  serial->excused_calls = 0;
  serial->excused_work = 0;
  if (activity->query->unprimed) serial->primed_tries = 0;
  choose_shortcut(activity, serial);
}

static void listen(Activity *activity, Volley volley) {
  Serial *serial = search_state(activity);
  const SerialKeys *keys = search_own(activity);
  if (!serial->postponing || !volley.count || activity->dendrites->agreed ||
      pool_size(&activity->net->dendrites, volley.pool) >= keys->support)
    return;
  learn_withdraw(&activity->objects, volley.pool);
  activity->failed |= !backlog_add(&serial->postponed, volley);
}

static void propose(Activity *activity, Hypothesis hypothesis) {
  hypothesis.log_caution = log(((const SerialKeys *)search_own(activity))->caution);
  search_propose(activity, hypothesis);
}

static void steer(Activity *activity, const ObjectUnit *leader) {
  const Matcher *matcher = net_variant(activity->net, SEAM_MATCHER);
  const SerialKeys *keys = search_own(activity);
  if (!matcher->expect || damage_kills(&keys->top_down, leader->object)) return;
  Hypothesis hypothesis = hypothesis_of(leader);
  hypothesis.seen = attention_configuration(&activity->attention, &leader->witness);
  const DendexPair *expected;
  size_t count = matcher->expect(activity->matcher, &hypothesis, &expected);
  // One more feature than the network saw is too often there by chance.
  if (count > (size_t)hypothesis.seen.count + 1)
    activity->failed |= !attention_steer(&activity->attention, expected, count);
}

static bool is_holding_back(const Serial *serial) {
  return serial->misses.count && serial->misses.at[0].detected;
}

static bool is_spent(const Activity *activity) {
  const MatchState *matcher = activity->matcher;
  const Serial *serial = search_state(activity);
  return is_holding_back(serial) ||
         (activity->match_calls - serial->excused_calls >= FEWEST_CALLS &&
          matcher->work - serial->excused_work >
              (matcher->regular ? MOST_REGULAR_WORK : MOST_WORK));
}

static void watch(Activity *activity) {
  const SerialKeys *keys = search_own(activity);
  const Objects *objects = &activity->objects;
  const Serial *serial = search_state(activity);
  bool dwelling = serial->source == FROM_DWELLING;
  if (is_spent(activity)) return;
  const ObjectUnit *leaders[MOST_TRIES + 1];
  size_t count = 0;
  for (size_t i = 0; i < objects->risen.count; i++) {
    const ObjectUnit *risen = &objects->active.at[objects->risen.at[i]];
    if (dwelling && risen->object == serial->accepted.object) continue;
    count = keep_best(leaders, count, MAX(keys->tries, 2), risen, object_unit_leads(risen, other));
  }
  for (size_t i = 0; i < MIN(count, (size_t)keys->tries); i++)
    if (keys->stop == STOP_THRESHOLD ? leaders[i]->output >= keys->threshold
                                     : leaders[i]->support >= keys->support)
      propose(activity, hypothesis_of(leaders[i]));
    else if (!dwelling && i == 0 && (count == 1 || leaders[0]->output > leaders[1]->output))
      steer(activity, leaders[0]);
}

static bool matches_better(const Finding *a, const Finding *b) {
  return a->match.merit > b->match.merit;
}

// Nothing more is read or tried for this object, except its rivals.
static void accept(Activity *activity, Serial *serial, Finding finding) {
  activity->agenda.count = activity->judged;
  activity->objects.waiting = 0;
  serial->source = FROM_RIVALS;
  serial->accepted = finding;
}

// A twin shares most of its units, and may match better still, if it is well supported too.
static void accept_unless_rivalled(Activity *activity, Serial *serial, Finding found) {
  if (is_holding_back(serial) && matches_better(&serial->misses.at[0], &found))
    found = serial->misses.at[0];
  accept(activity, serial, found);
  const Matrix *matrix = &activity->net->memory.matrix;
  Span synapses = matrix_synapses(matrix, index_find(&matrix->units, found.witness.unit));
  const ObjectUnit *winner = objects_find(&activity->objects, found.object);
  int64_t support =
      MIN((int64_t)winner->support, ((const SerialKeys *)search_own(activity))->support);
  for (size_t at = synapses.first, tried = 0; at < synapses.end && tried < MOST_RIVALS; at++) {
    const ObjectUnit *rival = objects_find(&activity->objects, matrix_object(matrix, at));
    if (!rival || rival == winner || rival->support < support ||
        rival->output < RIVAL_SHARE * found.score)
      continue;
    propose(activity, (Hypothesis){rival->object, rival->output, found.witness});
    tried++;
  }
}

static void note_miss(Activity *activity, Serial *serial, Finding miss) {
  size_t at = 0, count = serial->misses.count;
  while (at < count && serial->misses.at[at].object != miss.object) at++;
  if (at == count && count < activity->query->top) {
    if ((activity->failed |= !list_push(&serial->misses, miss))) return;
  } else if (!matches_better(&miss, &serial->misses.at[at = MIN(at, count - 1)])) {
    activity->matcher->pairs.count -= miss.match.pair_count;
    return;
  }
  keep_best(serial->misses.at, at, SIZE_MAX, miss, matches_better(&miss, &other));
}

// In a regular library, a rival may share no unit with a match and yet explain the scene better.
static bool must_wait(const Activity *activity, const Match *match) {
  return match->is_tentative || (activity->matcher->regular && search_is_partial(activity, match));
}

static void hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  const SerialKeys *keys = search_own(activity);
  Serial *serial = search_state(activity);
  double uncautious =
      activity->matcher->regular ? finding.log_false_alarms : finding.match.log_false_alarms;
  bool trusted = serial->source == FROM_RISEN && keys->stop == STOP_THRESHOLD,
       holds = finding.detected || uncautious < log(keys->enough);
  if (serial->source == FROM_RIVALS || serial->source == FROM_DWELLING) {
    if (matches_better(&finding, &serial->accepted)) serial->accepted = finding;
  } else if (serial->source == FROM_PRIMED) {
    serial->primed_tries = finding.detected ? 0 : serial->primed_tries - 1;
    if (finding.detected) accept(activity, serial, finding);
  } else if (is_previewing(activity) && holds &&
             finding.match.residual > CLOSE_FIT * activity->matcher->sight.grain) {
    attention_promote(&activity->attention);
    end_preview(activity, serial);
  } else if (trusted || (holds && !must_wait(activity, &finding.match))) {
    accept_unless_rivalled(activity, serial, finding);
  } else {
    note_miss(activity, serial, finding);
    object_unit_silence(objects_find(&activity->objects, hypothesis->object));
  }
}

// A primed object gets a try whenever a new branch speaks for it, until its tries are spent.
static bool propose_primed(Activity *activity, Serial *serial) {
  const ObjectUnit *primed =
      serial->primed_tries ? objects_find(&activity->objects, serial->primed) : NULL;
  if (!primed || !primed->output ||
      fixation_code(primed->witness.fixation) != fixation_code(activity->shifted.fixation))
    return false;
  Hypothesis hypothesis = hypothesis_of(primed);
  hypothesis.within = ((const SerialKeys *)search_own(activity))->links;
  hypothesis.around = serial->viewpoint;
  propose(activity, hypothesis);
  serial->source = FROM_PRIMED;
  return true;
}

// Takes a fixation, or has the object units read a postponed volley. False if neither is left.
static bool take_in_more(Activity *activity, Serial *serial) {
  if (serial->postponing) {
    serial->postponing = search_fixate(activity) ? serial->postponing - 1 : 0;
    if (!serial->postponing) activity->dendrites->seeks_agreement = false;
    return true;
  }
  if (backlog_is_empty(&serial->postponed)) return search_fixate(activity);
  // If the last volley steered attention, follow that before the next volley steers it elsewhere.
  if (!(attention_is_steered(&activity->attention) && search_fixate(activity)))
    learn_drive(&activity->objects, backlog_take(&serial->postponed));
  return true;
}

// With no fixation left, the leaders go to MATCH however little supports them.
static void look_further(Activity *activity, Serial *serial) {
  if (serial->fixated && serial->source == FROM_RISEN && propose_primed(activity, serial)) return;
  serial->fixated = true;
  if (is_previewing(activity)) {
    if (is_spent(activity) || !search_fixate(activity)) end_preview(activity, serial);
    return;
  }
  serial->source = take_in_more(activity, serial) ? FROM_RISEN : FROM_LAST_RESORT;
  if (serial->source == FROM_RISEN) return;
  Objects *objects = &activity->objects;
  objects_rank(objects, activity->query->top + MOST_RIVALS);
  for (size_t rank = 0; rank < objects->ranking.count; rank++)
    propose(activity, hypothesis_of(&objects->active.at[objects->ranking.at[rank]]));
  if (activity->matcher->regular)
    search_propose_best_fed(activity, log(((const SerialKeys *)search_own(activity))->caution));
}

// Takes another fixation on the accepted match, if a relative might do better. The object units
// start from silence, so that one that had risen already can rise again.
static bool dwell(Activity *activity, Serial *serial) {
  const SerialKeys *keys = search_own(activity);
  const Match *match = &serial->accepted.match;
  if (serial->source == FROM_RIVALS) {
    if (!activity->may_mistake_relatives || keys->stop != STOP_MATCH || !match->pair_count ||
        !search_is_partial(activity, match) ||
        damage_kills(&keys->top_down, serial->accepted.object))
      return false;
    attention_dwell(
        &activity->attention, activity->matcher->pairs.at + match->first_pair, match->pair_count,
        CLAMP(activity->fixations / FIXATIONS_PER_DWELT, SHORTEST_DWELL, LONGEST_DWELL));
    objects_reset(&activity->objects, activity->trial);
    serial->source = FROM_DWELLING;
  }
  return search_fixate(activity);
}

// Returns whether to go on to another object.
static bool report_accepted(Activity *activity, Serial *serial) {
  const Match *match = &serial->accepted.match;
  bool more = serial->accepted.set_aside =
      activity->findings.count + 1 < activity->query->top && match->pair_count;
  search_report(activity, serial->accepted);
  if (!more) return false;
  activity->failed |= !attention_set_aside(
      &activity->attention, activity->matcher->pairs.at + match->first_pair, match->pair_count);
  search_reset(activity);
  start_afresh(serial);
  choose_shortcut(activity, serial);
  return true;
}

static void report_misses(Activity *activity, const Serial *serial) {
  for (size_t i = 0; i < serial->misses.count && activity->findings.count < activity->query->top;
       i++) {
    size_t at = 0;
    while (at < activity->findings.count &&
           activity->findings.at[at].object != serial->misses.at[i].object)
      at++;
    if (at == activity->findings.count) search_report(activity, serial->misses.at[i]);
  }
}

static bool is_sequence(const void *own) { return ((const SerialKeys *)own)->links > 0; }

// Ends the search of this scene, and so is false.
static bool prime_next_scene(const Activity *activity, Serial *serial) {
  const Finding *found = activity->findings.at;
  serial->primed_tries =
      is_sequence(search_own(activity)) && activity->findings.count && found->detected
          ? PRIMED_TRIES
          : 0;
  if (!serial->primed_tries) return false;
  serial->primed = found->object;
  serial->viewpoint = views_viewpoint(&activity->net->verifier.views, (size_t)found->match.view);
  return false;
}

static bool proceed(Activity *activity) {
  Serial *serial = search_state(activity);
  if (serial->source == FROM_RIVALS || serial->source == FROM_DWELLING)
    return dwell(activity, serial) || report_accepted(activity, serial) ||
           prime_next_scene(activity, serial);
  if (serial->source != FROM_LAST_RESORT) {
    look_further(activity, serial);
  } else if (is_holding_back(serial)) {
    accept_unless_rivalled(activity, serial, serial->misses.at[0]);
  } else {
    report_misses(activity, serial);
    return prime_next_scene(activity, serial);
  }
  return true;
}

static void free_scratch(void *scratch) {
  Serial *serial = scratch;
  free(serial->misses.at);
  backlog_free(&serial->postponed);
}

static const Param params[] = {
    {KEY(search, SerialKeys, stop), PARAM_CHOICE, "match",
     "What ends a search: MATCH's verdict, or an object unit's output.",
     .choices = CHOICES("match", "threshold")},
    {KEY(search, SerialKeys, threshold), PARAM_REAL, "1e7",
     "The output that ends a search by threshold. The default suits the default network.", 0,
     1e300},
    {KEY(search, SerialKeys, support), PARAM_INTEGER, "5",
     "A hypothesis goes to MATCH once it rests on this many features. Until then it may steer "
     "attention.",
     1, 1000},
    {KEY(search, SerialKeys, tries), PARAM_INTEGER, "8",
     "The most hypotheses considered for each pool at a fixation.", 1, MOST_TRIES},
    {KEY(search, SerialKeys, caution), PARAM_REAL, "20",
     "A search gives chance many more tries than a full pass, so its false alarms are multiplied "
     "by this, unless decoys have measured them.",
     1, 1e300},
    {KEY(search, SerialKeys, enough), PARAM_REAL, "0",
     "A search also ends, though nothing is detected, at a match with fewer false alarms than "
     "this.",
     0, 1e300},
    {KEY(search, SerialKeys, links), PARAM_REAL, "0",
     "A recognised view primes its object's views within this many degrees, for the next scene. "
     "Above 0, `recognize --search` takes its scenes as one sequence.",
     0, 180},
    {0},
};

static const Target targets[] = {
    {"top_down", offsetof(SerialKeys, top_down), PARTS_BY_OBJECT,
     "These objects can no longer steer attention.", EXPECTATIONS},
    {0},
};

const Search serial_search = {
    {"serial", "Sends object units to MATCH as they rise, and stops at the first that holds.",
     SEARCHING | ALIGNMENT, 0, params, .targets = targets, .size = sizeof(SerialKeys),
     .scratch_size = sizeof(Serial), .free_scratch = free_scratch},
    begin,
    watch,
    hear,
    proceed,
    listen,
    is_sequence};
