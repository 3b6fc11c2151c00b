#include "net/full_pass.h"

#include "base/sort.h"

// A recorder is to see everything, so it turns the shortcuts off.
void full_pass_start(Activity *activity, size_t top, size_t verified) {
  if (has_close_rivals(activity)) verified = MAX(top, DEEPER);
  *(FullPass *)search_state(activity) = (FullPass){top, verified};
  if (!activity->recorder && activity->net->memory.params.rule == RULE_MAX_POSTERIOR)
    activity->objects.top = has_close_rivals(activity) ? verified + DEEPER : top;
}

static void begin(Activity *activity) {
  full_pass_start(activity, activity->query->top, activity->query->verified);
}

// Tells the dendrites which branches can no longer reach the top. Adding a feature never raises an
// activation, unless features are stronger than 1 or tiles are noisy.
void full_pass_watch(Activity *activity) {
  const Dendrites *dendrites = &activity->net->dendrites;
  DendriteState *state = activity->dendrites;
  if (!activity->objects.top || activity->percept.grouped || !activity->objects.risen.count ||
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

// Whether the network has no way to choose between two findings, so that MATCH must.
static bool are_tied(const Net *net, const Finding *a, const Finding *b) {
  return a->score == b->score &&
         (net->memory.params.rule == RULE_STRICT || a->witness.unit == b->witness.unit);
}

static double merit_with_prior(const Activity *activity, const Finding *finding) {
  const float *priors = activity->objects.priors;
  return finding->match.merit + (priors ? logf(priors[finding->object]) : 0);
}

void full_pass_hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  (void)hypothesis;
  if ((activity->failed |= !list_reserve(&activity->findings, activity->findings.count + 1)))
    return;
  activity->findings.count =
      keep_best(activity->findings.at, activity->findings.count, SIZE_MAX, finding,
                (has_close_rivals(activity) || are_tied(activity->net, &finding, &other)) &&
                    merit_with_prior(activity, &finding) > merit_with_prior(activity, &other));
}

// The strict rule sends every candidate to MATCH (section 3). Any other sends as many as the query
// asks, and those that are tied with the last of them.
static void propose_leaders(Activity *activity, const FullPass *pass) {
  Objects *objects = &activity->objects;
  bool strict = activity->net->memory.params.rule == RULE_STRICT;
  objects_rank(objects,
               strict ? objects->active.count : MAX(pass->top, pass->verified) + MOST_RIVALS);
  Finding last = {0};
  for (size_t rank = 0; rank < objects->ranking.count; rank++) {
    Hypothesis hypothesis = hypothesis_of(&objects->active.at[objects->ranking.at[rank]]);
    Finding next = finding_of(&hypothesis);
    if (!strict && rank >= pass->verified &&
        !(rank < pass->verified + MOST_RIVALS && are_tied(activity->net, &last, &next)))
      break;
    search_propose(activity, hypothesis);
    last = next;
  }
  if (activity->matcher->regular) search_propose_best_fed(activity, 0);
}

bool full_pass_proceed(Activity *activity) {
  FullPass *pass = search_state(activity);
  if (!pass->ranked) {
    if ((pass->ranked = !search_fixate(activity))) propose_leaders(activity, pass);
    return true;
  }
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
                                  "or, if they are regular or share parts, by how well they match.",
                                  .scratch_size = sizeof(FullPass)},
                                 begin,
                                 full_pass_watch,
                                 full_pass_hear,
                                 full_pass_proceed};
