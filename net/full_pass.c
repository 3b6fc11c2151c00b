#include "net/full_pass.h"

#include "base/sort.h"

// A match may be of the wrong relative if it lacks more than this share of its view. The right one
// then has at least this share of its output.
static const double MOST_LACKED = 0.125, RELATIVE_SHARE = 0.6;

// A recorder is to see everything, so it turns the shortcuts off.
void full_pass_start(Activity *activity, size_t top, size_t verified) {
  bool regular = activity->matcher->regular;
  if (regular) verified = MAX(top, DEEPER);
  bool hears_relatives = !regular && verified && activity->may_mistake_relatives;
  *(FullPass *)search_state(activity) = (FullPass){top, verified, hears_relatives, regular};
  if (activity->recorder || activity->net->memory.params.rule != RULE_MAX_POSTERIOR) return;
  activity->objects.top = regular ? verified + DEEPER : top;
}

static void begin(Activity *activity) {
  full_pass_start(activity, activity->query->top, activity->query->verified);
}

// Tells the dendrites which branches can no longer reach the top. Adding a feature never raises an
// activation, unless features are stronger than 1 or tiles are noisy.
static void raise_thresholds(Activity *activity) {
  const Dendrites *dendrites = &activity->net->dendrites;
  DendriteState *state = activity->dendrites;
  if (!activity->objects.top || activity->percept.grouped ||
      activity->attention.log_strongest > 0 || dendrites->params.noise > 0)
    return;
  state->useful_size = dendrites->largest;
  state->log_faintest = 0;
  for (int pool = 0; pool < dendrites->pool_count; pool++) {
    float faintest = objects_faintest(&activity->objects, pool);
    if (faintest > 0) continue;
    state->useful_size = MIN(state->useful_size, pool_size(dendrites, pool));
    state->log_faintest = MIN(state->log_faintest, faintest);
  }
}

void full_pass_watch(Activity *activity) {
  if (activity->objects.risen.count) raise_thresholds(activity);
}

// Whether the network has no way to choose between two findings, so that MATCH must.
static bool are_tied(const Net *net, const Finding *a, const Finding *b) {
  return a->score == b->score &&
         (net->memory.params.rule == RULE_STRICT || a->witness.unit == b->witness.unit);
}

static double merit_with_prior(const Activity *activity, const Finding *finding) {
  const float *priors = activity->objects.priors;
  return finding->match.merit + (priors ? logf(priors[finding->object]) : 0);
}

// Whether both are detected, and most of the smaller match's features in the scene are the other's
// too. Objects that were learned from one view together do not compete for it.
static bool are_relatives(const Activity *activity, const Finding *a, const Finding *b) {
  const Views *views = &activity->net->verifier.views;
  if (!a->detected || !b->detected || !views_has_one_label(views, (size_t)a->match.view) ||
      !views_has_one_label(views, (size_t)b->match.view))
    return false;
  const DendexPair *pairs = activity->matcher->pairs.at;
  uint64_t taken[MOST_FEATURES / 64 + 1] = {0};
  for (size_t i = a->match.first_pair; i < a->match.first_pair + a->match.pair_count; i++)
    taken[pairs[i].scene / 64] |= (uint64_t)1 << pairs[i].scene % 64;
  size_t shared = 0;
  for (size_t i = b->match.first_pair; i < b->match.first_pair + b->match.pair_count; i++)
    shared += taken[pairs[i].scene / 64] >> pairs[i].scene % 64 & 1;
  return 2 * shared > MIN(a->match.pair_count, b->match.pair_count);
}

// Moves a finding up, past those before it that match worse and that the outputs cannot put first.
static void place_finding(Activity *activity, const FullPass *pass, size_t at) {
  Finding finding = activity->findings.at[at];
  keep_best(activity->findings.at, at, SIZE_MAX, finding,
            (pass->by_match || are_tied(activity->net, &finding, &other)) &&
                merit_with_prior(activity, &finding) > merit_with_prior(activity, &other));
}

void full_pass_hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  (void)hypothesis;
  FullPass *pass = search_state(activity);
  size_t count = activity->findings.count, unplaced = count;
  for (size_t i = 0; pass->hears_relatives && !pass->by_match && i < count; i++)
    if ((pass->by_match = are_relatives(activity, &activity->findings.at[i], &finding)))
      unplaced = 0;
  search_report(activity, finding);
  while (unplaced < activity->findings.count) place_finding(activity, pass, unplaced++);
}

// The strict rule sends every candidate to MATCH (section 3). Any other sends as many as the query
// asks, and those that are tied with the last of them, or that may be its relatives.
static void propose_leaders(Activity *activity, const FullPass *pass) {
  Objects *objects = &activity->objects;
  bool strict = activity->net->memory.params.rule == RULE_STRICT;
  objects_rank(objects,
               strict ? objects->active.count : MAX(pass->top, pass->verified) + MOST_RIVALS);
  Finding last = {0};
  for (size_t rank = 0; rank < objects->ranking.count; rank++) {
    Hypothesis hypothesis = hypothesis_of(&objects->active.at[objects->ranking.at[rank]]);
    Finding next = finding_of(&hypothesis);
    bool is_close = are_tied(activity->net, &last, &next) ||
                    (pass->widened && next.score >= RELATIVE_SHARE * last.score);
    if (!strict && rank >= pass->verified && !(rank < pass->verified + MOST_RIVALS && is_close))
      break;
    if (!pass->widened || !search_has_reported(activity, next.object))
      search_propose(activity, hypothesis);
    if (rank < pass->verified) last = next;
  }
  if (activity->matcher->regular) search_propose_best_fed(activity, 0);
}

// An object that is detected in features of its own goes before any that a relative has beaten.
static void put_winners_first(Activity *activity) {
  Finding *findings = activity->findings.at;
  for (size_t i = 0, winners = 0; i < activity->findings.count; i++) {
    bool wins = findings[i].detected;
    for (size_t j = 0; wins && j < winners; j++)
      wins = !are_relatives(activity, &findings[j], &findings[i]);
    for (size_t at = i; wins && at > winners; at--) SWAP(findings[at], findings[at - 1]);
    winners += wins;
  }
}

static bool may_be_wrong_relative(const Activity *activity, const Finding *finding) {
  const Views *views = &activity->net->verifier.views;
  const Match *match = &finding->match;
  return finding->detected && views_has_one_label(views, (size_t)match->view) &&
         search_is_partial(activity, match) &&
         (double)match->pair_count <
             (1 - MOST_LACKED) * views_map(views, (size_t)match->view).count;
}

// Has MATCH judge the close runners-up too, if a finding may be the wrong relative. Where their
// outputs were left short, the same fixations are first taken again, with a lower floor.
static bool widen(Activity *activity, FullPass *pass) {
  for (size_t i = 0; !pass->widened && i < activity->findings.count; i++)
    pass->widened = may_be_wrong_relative(activity, &activity->findings.at[i]);
  if (!pass->widened) return false;
  if (!activity->objects.top) {
    propose_leaders(activity, pass);
    return true;
  }
  activity->objects.share = RELATIVE_SHARE;
  activity->objects.log_floor += (float)log(RELATIVE_SHARE);
  raise_thresholds(activity);
  attention_rewind(&activity->attention);
  activity->fixations = 0;
  pass->ranked = false;
  return true;
}

bool full_pass_proceed(Activity *activity) {
  FullPass *pass = search_state(activity);
  if (!pass->ranked) {
    if ((pass->ranked = !search_fixate(activity))) propose_leaders(activity, pass);
    return true;
  }
  if (pass->hears_relatives && !pass->widened && widen(activity, pass)) return true;
  if (pass->hears_relatives && pass->by_match) put_winners_first(activity);
  const Objects *objects = &activity->objects;
  for (size_t rank = activity->findings.count; rank < MIN(pass->top, objects->ranking.count);
       rank++) {
    Hypothesis unverified = hypothesis_of(&objects->active.at[objects->ranking.at[rank]]);
    search_report(activity, finding_of(&unverified));
  }
  activity->findings.count = MIN(activity->findings.count, pass->top);
  return false;
}

const Search full_pass_search = {{"full pass",
                                  "Takes every fixation, and ranks the objects by their outputs "
                                  "or, where they have much in common, by how well they match.",
                                  .scratch_size = sizeof(FullPass)},
                                 begin,
                                 full_pass_watch,
                                 full_pass_hear,
                                 full_pass_proceed};
