// The fourth seam: a search chooses the hypotheses that go to MATCH, and says when to stop.
//
// Recall has one loop, in net/recall.c. It sends MATCH whatever is on the agenda. When that is
// empty, it has the object units read the next pool that fired. When no pool is waiting either, the
// search says how to proceed.
#pragma once

#include "net/activity.h"

typedef struct {
  Stage stage;
  // Starts on a scene, whose object units are silent.
  void (*begin)(Activity *activity);
  // The object units have read a pool. May be NULL.
  void (*watch)(Activity *activity);
  // MATCH has judged a hypothesis.
  void (*hear)(Activity *activity, const Hypothesis *hypothesis, Finding finding);
  // Takes a fixation, or proposes hypotheses, or is false once the findings are complete.
  bool (*proceed)(Activity *activity);

  // These may be NULL. The first is given each volley as it fires.
  Listener *listen;
  // Whether each scene depends on the one before.
  bool (*is_sequence)(const void *own);
  // Gives notices about what the search cannot do in this network. Fails only for lack of memory.
  bool (*mention_limits)(const Net *net, const void *own, Job *job);
} Search;

static inline Seam search_seam(bool search) { return search ? SEAM_SEARCH : SEAM_FULL_PASS; }
// The search's keys and lesions, and its state on this thread.
static inline const void *search_own(const Activity *activity) {
  return net_own(activity->net, search_seam(activity->query->search));
}
static inline void *search_state(const Activity *activity) {
  return activity->scratch[search_seam(activity->query->search)];
}

// Objects that share a winning unit may all be tried, but no more than this many.
enum { MOST_RIVALS = 8 };

// Whether a match leaves some of both its view and the scene unexplained, so that a rival may do
// better.
static inline bool search_is_partial(const Activity *activity, const Match *match) {
  return !match->is_copy && match->pair_count < (size_t)activity->matcher->sight.count;
}

// Where decoys have shown that objects share far more than chance, a few features often fit several
// of them, and the outputs cannot tell which is there. MATCH then hears at least this many leaders,
// and as many of the object units that have had the most input in all.
enum { DEEPER = 20 };
// Adds the second kind to the agenda.
void search_propose_best_fed(Activity *activity, double log_caution);

// Silences the object units, and tunes them to the features that attention has left.
void search_reset(Activity *activity);
// False if there is no fixation left.
bool search_fixate(Activity *activity);

// A firing, as a hypothesis about the view that its unit was learned from.
typedef struct {
  Firing firing;
  const Origin *origin;
} Candidate;

typedef LIST(Candidate) Candidates;

static inline void candidates_add(Activity *activity, Candidates *candidates, Volley volley) {
  for (size_t i = 0; i < volley.count; i++)
    activity->failed |= !list_push(candidates, (Candidate){volley.at[i], volley.origins[i]});
}
static inline uint32_t candidate_object(const Activity *activity, const Candidate *candidate) {
  return views_object(&activity->net->verifier.views, (size_t)candidate->origin->view);
}
// The logarithm of its activation, times its object's prior.
static inline float candidate_log_weight(const Activity *activity, const Candidate *candidate) {
  const float *priors = activity->objects.priors;
  return candidate->firing.log_activation +
         (priors ? logf(priors[candidate_object(activity, candidate)]) : 0);
}

static inline Hypothesis hypothesis_of(const ObjectUnit *unit) {
  return (Hypothesis){unit->object, unit->output, unit->witness};
}
// A finding that MATCH has not seen.
static inline Finding finding_of(const Hypothesis *hypothesis) {
  return (Finding){hypothesis->object, hypothesis->score, hypothesis->witness, NO_MATCH};
}
// Puts a hypothesis on the agenda.
static inline void search_propose(Activity *activity, Hypothesis hypothesis) {
  activity->failed |= !list_push(&activity->agenda, hypothesis);
}
static inline void search_report(Activity *activity, Finding finding) {
  activity->failed |= !list_push(&activity->findings, finding);
}
static inline bool search_has_reported(const Activity *activity, uint32_t object) {
  for (size_t i = 0; i < activity->findings.count; i++)
    if (activity->findings.at[i].object == object) return true;
  return false;
}
