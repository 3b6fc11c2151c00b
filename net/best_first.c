// The best-first search (Beis and Lowe, section 3.1). Every fixation is taken first. Each firing is
// then a hypothesis about the object that its unit was learned from, and they go to MATCH the most
// probable first.
//
// The hypotheses hold a contest for each answer. In a search, all take part until an object is
// detected. In a full pass, those of each leading object compete among themselves.
#include "base/sort.h"
#include "net/search.h"

// Part of one solid can pass for the whole of another. So after a detection, this many more
// hypotheses are tried, of the groups that touch it.
enum { SECOND_OPINIONS = 200 };

typedef struct {
  int64_t hypotheses;
} BestFirstKeys;

typedef struct {
  Firing firing;
  const Origin *origin;
} Candidate;

// A feature is claimed by the match that leads, and taken by one that has been reported.
typedef enum { FEATURE_FREE, FEATURE_CLAIMED, FEATURE_TAKEN } Standing;

typedef struct {
  LIST(Candidate) candidates;
  Keys order;
  bool ranked;
  LIST(Standing) standings;  // by given feature
  // The present contest.
  size_t contest, next;  // its number, and the rank of the next candidate
  int64_t tries_left;
  bool led;
  Finding leader;
} BestFirst;

static const Probe hypothesis_probe = {"hypotheses",
                                       CHOICES("#rank", "#unit", "#object", "probability"),
                                       "Each firing, as a hypothesis about the object that its "
                                       "unit was learned from, the most probable first."};

static void begin(Activity *activity) {
  BestFirst *search = search_state(activity);
  search->candidates.count = search->contest = search->ranked = 0;
}

static void listen(Activity *activity, Volley volley) {
  BestFirst *search = search_state(activity);
  for (size_t i = 0; i < volley.count; i++)
    activity->failed |=
        !list_push(&search->candidates, (Candidate){volley.at[i], volley.origins[i]});
}

static uint32_t object_of(const Activity *activity, const Candidate *candidate) {
  return views_object(&activity->net->verifier.views, (size_t)candidate->origin->view);
}

static const Candidate *candidate_at(const BestFirst *search, size_t rank) {
  return &search->candidates.at[(uint32_t)search->order.at[rank]];
}

// Fails only for lack of memory.
static bool rank_candidates(Activity *activity, BestFirst *search) {
  const float *priors = activity->objects.priors;
  size_t features = (size_t)activity->percept.given.count;
  if (!list_resize(&search->order, search->candidates.count) ||
      !list_resize(&search->standings, features))
    return false;
  for (size_t i = 0; i < features; i++) search->standings.at[i] = FEATURE_FREE;
  for (uint32_t i = 0; i < search->order.count; i++) {
    const Candidate *candidate = &search->candidates.at[i];
    float log_prior = priors ? logf(priors[object_of(activity, candidate)]) : 0;
    search->order.at[i] = sort_key(-(candidate->firing.log_activation + log_prior), i);
  }
  if (!keys_sort(&search->order)) return false;
  Trace *trace = traces_find(activity_traces(activity), &hypothesis_probe);
  for (size_t rank = 0; trace && rank < search->order.count; rank++) {
    const Candidate *candidate = candidate_at(search, rank);
    trace->prefix[1] = candidate->firing.fixation.anchors[0];
    trace_row(trace, (double)rank + 1, (double)candidate->firing.unit,
              object_of(activity, candidate), expf(candidate->firing.log_activation));
  }
  objects_rank(&activity->objects, activity->query->top);
  return true;
}

static void open_contest(const Activity *activity, BestFirst *search) {
  search->next = search->led = search->leader.detected = false;
  search->tries_left = ((const BestFirstKeys *)search_own(activity))->hypotheses;
}

// The object unit whose contest this is, in a full pass. NULL in a search.
static const ObjectUnit *contested_unit(const Activity *activity, const BestFirst *search) {
  const Objects *objects = &activity->objects;
  return activity->query->search ? NULL : &objects->active.at[objects->ranking.at[search->contest]];
}

static bool touches(const Activity *activity, const BestFirst *search, const Candidate *candidate,
                    Standing standing) {
  const Group *group = &activity->percept.groups[candidate->firing.fixation.anchors[0]];
  for (int i = 0; i < group->count; i++)
    if (search->standings.at[group->given[i]] == standing) return true;
  return false;
}

static void mark_features(const Activity *activity, BestFirst *search, Standing standing) {
  const Match *match = &search->leader.match;
  Standing *standings = search->standings.at;
  for (size_t i = 0; i < search->standings.count; i++)
    if (standings[i] == FEATURE_CLAIMED) standings[i] = FEATURE_FREE;
  for (size_t i = match->first_pair; i < match->first_pair + match->pair_count; i++) {
    Standing *own = &standings[activity->matcher->pairs.at[i].scene];
    *own = MAX(*own, standing);
  }
}

// False if the contest is over.
static bool propose_next(Activity *activity, BestFirst *search) {
  const ObjectUnit *unit = contested_unit(activity, search);
  if (unit && search->contest >= activity->query->verified) return false;
  while (search->tries_left > 0 && search->next < search->order.count) {
    const Candidate *candidate = candidate_at(search, search->next++);
    if (touches(activity, search, candidate, FEATURE_TAKEN) ||
        (search->leader.detected && !touches(activity, search, candidate, FEATURE_CLAIMED)))
      continue;
    uint32_t object = object_of(activity, candidate);
    float prior = unit && object != unit->object
                      ? 0
                      : objects_access(&activity->objects, candidate->firing.unit, object);
    if (prior == 0) continue;
    search->tries_left--;
    search_propose(
        activity,
        (Hypothesis){object, unit ? unit->output : expf(candidate->firing.log_activation) * prior,
                     candidate->firing, candidate->origin, search->next - 1, logf(prior),
                     .leader = search->led ? &search->leader.match : NULL});
    return true;
  }
  return false;
}

static void hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  BestFirst *search = search_state(activity);
  if (search->led && !match_beats(&finding.match, &search->leader.match, hypothesis->log_limit))
    return;
  if (finding.detected && !search->leader.detected) search->tries_left = SECOND_OPINIONS;
  search->leader = finding;
  search->led = true;
  if (finding.detected) mark_features(activity, search, FEATURE_CLAIMED);
}

// Returns whether to hold another. A match with no pairs explains nothing in the scene.
static bool close_contest(Activity *activity, BestFirst *search) {
  const ObjectUnit *unit = contested_unit(activity, search);
  Finding *leader = &search->leader;
  if (!search->led && !unit) return false;
  if (!search->led) *leader = (Finding){unit->object, unit->output, unit->witness};
  if (!leader->match.pair_count)
    *leader = (Finding){leader->object, leader->score, leader->witness, NO_MATCH};
  search_report(activity, *leader);
  if (!unit) mark_features(activity, search, FEATURE_TAKEN);
  search->contest++;
  return unit ? search->contest < activity->objects.ranking.count
              : leader->detected && search->contest < activity->query->top;
}

static bool proceed(Activity *activity) {
  BestFirst *search = search_state(activity);
  if (!search->ranked) {
    if (search_fixate(activity)) return true;
    search->ranked = true;
    activity->failed |= !rank_candidates(activity, search);
    open_contest(activity, search);
    return activity->query->search || activity->objects.ranking.count;
  }
  if (propose_next(activity, search)) return true;
  bool more = close_contest(activity, search);
  open_contest(activity, search);
  return more;
}

static void free_scratch(void *scratch) {
  BestFirst *search = scratch;
  free(search->candidates.at);
  free(search->order.at);
  free(search->standings.at);
}

static const Param params[] = {
    {KEY(projection, BestFirstKeys, hypotheses), PARAM_INTEGER, "4000",
     "The most hypotheses that are tried for each answer.", 1, 1e9},
    {0},
};

const Search best_first_search = {
    {"best first",
     "Takes every fixation, and then sends the firings to MATCH, the most probable first.", ORIGINS,
     0, params, .probes = (const Probe *const[]){&hypothesis_probe, NULL},
     .size = sizeof(BestFirstKeys), .scratch_size = sizeof(BestFirst),
     .free_scratch = free_scratch},
    begin,
    NULL,
    hear,
    proceed,
    listen};
