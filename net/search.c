// Search: fixations are serial, so recognition can stop at the first hypothesis that holds.
//
// As each pool is read, the object units that it raised the most are considered. One that rests on
// enough features goes to MATCH, and is silenced if MATCH says no. A weaker but clear leader steers
// attention instead, to where its view expects more features (section 8).
//
// Views are linked (Figure 10): one that is recognised primes its neighbours for the next scene.
// Their object then goes to MATCH as soon as it is active, however little supports it.
#include "net/recall.h"

enum { MOST_TRIES = 16, PRIMED_TRIES = 4 };

// A match of this many features is long, and is held back for this many fixations and MATCH calls.
enum { LONG_MATCH = 10, PATIENCE = 300 };

// An object that shares the winning unit is a rival if it is well supported too, and has this share
// of the winner's output.
static const double RIVAL_SHARE = 0.125;

static const Param params[] = {
    {PARAM(SearchParams, stop), PARAM_CHOICE, "match",
     "What ends a search: MATCH's verdict, or an object unit's output.",
     .choices = CHOICES("match", "threshold")},
    {PARAM(SearchParams, threshold), PARAM_REAL, "1e7",
     "That output. The default suits the default network.", 0, 1e300},
    {PARAM(SearchParams, support), PARAM_INTEGER, "5",
     "A hypothesis goes to MATCH once it rests on this many features. Until then it may steer "
     "attention.",
     1, 1000},
    {PARAM(SearchParams, tries), PARAM_INTEGER, "8",
     "The most hypotheses considered for each pool at a fixation.", 1, MOST_TRIES},
    {PARAM(SearchParams, caution), PARAM_REAL, "20",
     "A search gives chance many more tries than a full pass, so verify.false_alarms is divided by "
     "this.",
     1, 1e300},
    {PARAM(SearchParams, enough), PARAM_REAL, "0",
     "A search also ends, though nothing is detected, at a match with fewer false alarms than "
     "this.",
     0, 1e300},
    {PARAM(SearchParams, links), PARAM_REAL, "0",
     "A recognised view primes its object's views within this many degrees, for the next scene. "
     "Above 0, `recognize --search` takes its scenes as one sequence.",
     0, 180},
    {PARAM(SearchParams, fixations), PARAM_INTEGER, "0",
     "The most fixations in a trial, of a search or a full pass; 0 for no limit.", 0, 1e9},
    {0},
};

const Stage search_stage = {"search", params, (const Saved[]){{0}}, (const Target[]){{0}},
                            (const Probe *const[]){NULL}};

static bool matches_better(const Finding *a, const Finding *b) {
  return a->match.log_false_alarms < b->match.log_false_alarms;
}

static Finding verified(Activity *activity, Finding finding, Links links) {
  const Net *net = activity->net;
  recall_verify(activity, &finding, links, net->verifier.params.false_alarms / net->search.caution);
  return finding;
}

// A twin shares most of its units, and may match better still.
static Finding best_of_rivals(Activity *activity, Finding found) {
  const Matrix *matrix = &activity->net->memory.matrix;
  Span synapses = matrix_synapses(matrix, index_find(&matrix->units, found.witness.unit));
  const Hypothesis *winner = objects_find(&activity->objects, found.object);
  int64_t support = MIN((int64_t)winner->support, activity->net->search.support);
  Finding best = found;
  for (size_t at = synapses.first, tried = 0; at < synapses.end && tried < MOST_RIVALS; at++) {
    const Hypothesis *hypothesis = objects_find(&activity->objects, matrix_object(matrix, at));
    if (!hypothesis || hypothesis == winner || hypothesis->support < support ||
        hypothesis->output < RIVAL_SHARE * found.score)
      continue;
    Finding rival = found;
    rival.object = hypothesis->object;
    rival.score = hypothesis->output;
    rival = verified(activity, rival, ALL_VIEWS);
    if (matches_better(&rival, &best)) best = rival;
    tried++;
  }
  return best;
}

// Keeps the best `top` of the hypotheses that were turned down or held back, one for each object.
static void note_miss(Activity *activity, Finding miss, size_t top) {
  size_t at = 0, count = activity->misses.count;
  while (at < count && activity->misses.at[at].object != miss.object) at++;
  if (at == count && count < top) {
    activity->failed |= !list_push(&activity->misses, miss);
    if (activity->failed) return;
  } else if (!matches_better(&miss, &activity->misses.at[at = MIN(at, count - 1)])) {
    activity->matcher.pairs.count -= miss.match.pair_count;
    return;
  }
  Finding *misses = activity->misses.at;
  for (misses[at] = miss; at > 0 && matches_better(&misses[at], &misses[at - 1]); at--)
    SWAP(misses[at - 1], misses[at]);
}

// Smooth outlines share long arcs, which MATCH takes for far more than chance. So a long match that
// leaves much of its view unexplained is held back for a while, in case a fuller one turns up.
static bool is_partial(const Activity *activity, const Match *match) {
  const Net *net = activity->net;
  return match->pair_count >= LONG_MATCH && !shifter_sees_drawings(&net->shifter) &&
         4 * match->pair_count <
             3 * (size_t)views_map(&net->verifier.views, (size_t)match->view).count;
}

static bool is_holding_back(const Activity *activity) {
  return activity->misses.count && activity->misses.at[0].detected;
}

static void accept(Activity *activity, Finding finding) {
  if (is_holding_back(activity) && matches_better(&activity->misses.at[0], &finding))
    finding = activity->misses.at[0];
  activity->failed |= !list_push(&activity->findings, best_of_rivals(activity, finding));
}

// True if the search for this object is over.
static bool put_to_match(Activity *activity, Hypothesis *hypothesis, bool trusted, size_t top) {
  Finding finding = verified(activity, recall_finding(activity, hypothesis), ALL_VIEWS);
  bool holds =
      finding.detected || finding.match.log_false_alarms < log(activity->net->search.enough);
  if (trusted || (holds && !is_partial(activity, &finding.match))) {
    accept(activity, finding);
    return true;
  }
  note_miss(activity, finding, top);
  hypothesis_silence(hypothesis);
  return false;
}

static void steer(Activity *activity, const Hypothesis *leader) {
  if (damage_kills(&activity->net->shifter.top_down, leader->object)) return;
  Configuration seen = attention_configuration(&activity->attention, &leader->witness);
  const DendexPair *expected;
  size_t count = verify_expect(&activity->matcher, leader->object, &seen, &expected);
  // One more feature than the network saw is too often there by chance.
  if (count > (size_t)seen.count + 1)
    activity->failed |= !attention_steer(&activity->attention, expected, count);
}

static size_t pick_leaders(const Objects *objects, size_t most, Hypothesis **leaders) {
  size_t count = 0;
  for (size_t i = 0; i < objects->risen.count; i++) {
    Hypothesis *risen = &objects->active.at[objects->risen.at[i]];
    size_t at = count;
    for (; at > 0 && hypothesis_leads(risen, leaders[at - 1]); at--) leaders[at] = leaders[at - 1];
    leaders[at] = risen;
    count += count < most;
  }
  return count;
}

static bool consider_risen(Activity *activity, size_t top) {
  const SearchParams *search = &activity->net->search;
  Hypothesis *leaders[MOST_TRIES + 1];
  size_t count = pick_leaders(&activity->objects, (size_t)MAX(search->tries, 2), leaders);
  for (size_t i = 0; i < MIN(count, (size_t)search->tries); i++) {
    bool trusted = search->stop == STOP_THRESHOLD;
    bool ready =
        trusted ? leaders[i]->output >= search->threshold : leaders[i]->support >= search->support;
    if (ready && put_to_match(activity, leaders[i], trusted, top)) return true;
    bool leads = i == 0 && (count == 1 || leaders[0]->output > leaders[1]->output);
    if (!ready && leads) steer(activity, leaders[i]);
  }
  return false;
}

// With no fixation left, the leaders go to MATCH however little supports them.
static bool consider_the_rest(Activity *activity, size_t top) {
  Objects *objects = &activity->objects;
  objects_rank(objects, top + MOST_RIVALS);
  for (size_t rank = 0; rank < objects->ranking.count; rank++)
    if (put_to_match(activity, &objects->active.at[objects->ranking.at[rank]], false, top))
      return true;
  return false;
}

// A primed object gets a try whenever a new branch speaks for it, until its tries are spent.
static bool consider_primed(Activity *activity) {
  Priming *priming = &activity->priming;
  const Objects *objects = &activity->objects;
  const Hypothesis *primed = priming->tries ? objects_find(objects, priming->object) : NULL;
  if (!primed || !primed->output ||
      fixation_code(primed->witness.fixation) != fixation_code(activity->shifted.fixation))
    return false;
  Links links = {priming->viewpoint, activity->net->search.links};
  Finding finding = verified(activity, recall_finding(activity, primed), links);
  priming->tries = finding.detected ? 0 : priming->tries - 1;
  if (finding.detected) activity->failed |= !list_push(&activity->findings, finding);
  return finding.detected;
}

static void prime(Activity *activity) {
  const Net *net = activity->net;
  const Finding *found = activity->findings.at;
  activity->priming = (Priming){0};
  if (net->search.links > 0 && activity->findings.count && found->detected)
    activity->priming =
        (Priming){found->object, views_viewpoint(&net->verifier.views, (size_t)found->match.view),
                  PRIMED_TRIES};
}

static bool find_an_object(Activity *activity, size_t top) {
  recall_reset(activity, 0);
  activity->misses.count = 0;
  for (int patience = PATIENCE; patience > 0 && recall_fixate(activity);) {
    int calls = activity->match_calls;
    while (recall_read(activity))
      if (consider_risen(activity, top)) return true;
    if (consider_primed(activity)) return true;
    if (is_holding_back(activity)) patience -= activity->match_calls - calls + 1;
  }
  if (!is_holding_back(activity) && consider_the_rest(activity, top)) return true;
  if (is_holding_back(activity)) accept(activity, activity->misses.at[0]);
  return is_holding_back(activity);
}

static bool is_found(const Activity *activity, uint32_t object) {
  for (size_t i = 0; i < activity->findings.count; i++)
    if (activity->findings.at[i].object == object) return true;
  return false;
}

static void find_objects(Activity *activity, size_t top) {
  while (find_an_object(activity, top) && !activity->failed) {
    Finding *found = &activity->findings.at[activity->findings.count - 1];
    const Match *match = &found->match;
    if (activity->findings.count == top || !match->pair_count) return;
    found->set_aside = true;
    activity->failed |= !attention_set_aside(
        &activity->attention, activity->matcher.pairs.at + match->first_pair, match->pair_count);
  }
  for (size_t i = 0; i < activity->misses.count && activity->findings.count < top; i++)
    if (!is_found(activity, activity->misses.at[i].object))
      activity->failed |= !list_push(&activity->findings, activity->misses.at[i]);
}

void net_search(Activity *activity, const Query *query) {
  find_objects(activity, query->top);
  prime(activity);
}
