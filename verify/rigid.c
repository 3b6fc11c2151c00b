#include "verify/rigid.h"

#include "verify/chance.h"
#include "verify/outline_error.h"
#include "verify/regularity.h"

// A regular pattern fits a configuration in many ways. Only so many are followed up in one view,
// and more if the library has proved to be regular.
enum { MOST_ALIGNMENTS = 16, MOST_REGULAR_ALIGNMENTS = 128 };
// What one hypothesis may cost, in the units of the heartbeat, besides a part that grows with the
// scene.
static const size_t MOST_WORK = 1 << 27;

// RMS errors, in tolerances: that of ordinary noise, and those that the coarser evidence overlooks.
static const double ORDINARY_ERROR = 0.15, OVERLOOKED[RESOLUTIONS] = {0, 0.5, 2};

bool rigid_begin(MatchState *state) {
  Aligner *aligner = &((Rigid *)state)->aligner;
  aligner->beat = state->beat;
  aligner->work = 0;
  return aligner_see(aligner, state->frame, state->sight,
                     state->sight.grain * state->verifier->params.tolerance);
}

void rigid_free(void *scratch) {
  Rigid *rigid = scratch;
  aligner_free(&rigid->aligner);
  free(rigid->companions.at);
}

static bool open_model(Rigid *rigid, FeatureMap model, const Configuration *seen) {
  if (!aligner_spend(&rigid->aligner, 64 * (size_t)model.count)) return false;
  rigid->state.failed |= !aligner_open(&rigid->aligner, model, seen);
  return !rigid->state.failed;
}

void rigid_start_hypothesis(Rigid *rigid) {
  size_t features = (size_t)rigid->aligner.scene.count;
  rigid->aligner.most_work = rigid->aligner.work + MOST_WORK + 32 * features * features;
}

// Among outlines it is the fit that tells, and not whether a few features are hidden. So the finest
// evidence of a nearly whole match is scaled up to what the whole would have given.
static void weigh_evidence(const Rigid *rigid, Placement by, Match *match) {
  const Aligner *aligner = &rigid->aligner;
  double log_views = log((double)views_count(&rigid->state.verifier->views));
  double lack = fmin(aligner->model.count / (double)match->pair_count, 1.15);
  match->evidence[0] = (float)(lack * (match->merit + log_views) - log_views);
  size_t count = match->pair_count;
  if (pattern_is_outline(aligner->model.map)) {
    if (count < 3) return;
    // The evidence falls with the logarithm of the squared error, by half for each dimension.
    OutlineError error = outline_error(aligner, count, by);
    double slope = lack * ((double)count - frame_dimensions(aligner->frame) / 2.0);
    double least = LEAST_ERROR * LEAST_ERROR, parts[] = {error.across, error.smoothed};
    for (int i = 1; i < RESOLUTIONS; i++)
      match->evidence[i] =
          match->evidence[0] +
          (float)(slope * log(fmax(error.whole, least) / fmax(2 * parts[i - 1], least)));
    return;
  }
  for (int i = 1; i < RESOLUTIONS; i++)
    match->evidence[i] = (float)-(log_views + chance_of_match(aligner, OVERLOOKED[i], &count));
}

// Makes a match of the aligner's first `count` pairs, in place of the one that the state ends with.
static void replace_match(Rigid *rigid, size_t view, size_t count, double score, Match *match) {
  MatchState *state = &rigid->state;
  const Aligner *aligner = &rigid->aligner;
  size_t first = state->pairs.count - match->pair_count;
  if ((state->failed |= !list_resize(&state->pairs, first + count))) return;
  aligner_report(aligner, count, state->pairs.at + first);
  Fit fit = fit_pairs(aligner, count);
  double error = sqrt(fmax(fit.residual, 0) / (double)count);
  *match = (Match){score,
                   -score,
                   (int64_t)view,
                   first,
                   count,
                   aligner_pose(aligner, fit.placement),
                   aligner->unit * error,
                   .is_copy = count == (size_t)aligner->model.count && error <= ORDINARY_ERROR};
  if (score < 0 && !match->is_copy)
    match->log_false_alarms += regularity_of_match(aligner, count, fmax(error, LEAST_ERROR));
  if (state->regular) weigh_evidence(rigid, fit.placement, match);
}

void rigid_match_view(Rigid *rigid, size_t view, FeatureMap model, const Configuration *seen,
                      bool (*accepts)(Rigid *rigid), Match *best) {
  MatchState *state = &rigid->state;
  Aligner *aligner = &rigid->aligner;
  double log_views = log((double)views_count(&state->verifier->views));
  int tries = !open_model(rigid, model, seen) ? 0
              : state->regular                ? MOST_REGULAR_ALIGNMENTS
                                              : MOST_ALIGNMENTS;
  while (tries-- && aligner_next(aligner)) {
    aligner_refine(aligner);
    aligner_spend(aligner, 64 * (size_t)model.count);
    if (accepts && !accepts(rigid)) continue;
    size_t count;
    double score = log_views + chance_of_match(aligner, LEAST_ERROR, &count);
    if (!(-score > best->merit)) continue;
    replace_match(rigid, view, count, score, best);
    if (state->regular ? best->is_copy : count == (size_t)model.count) break;
  }
  state->work = aligner->work;
}

static bool is_always_with(const Views *views, Span own_views, uint32_t other) {
  for (size_t i = own_views.first; i < own_views.end; i++)
    if (!views_has_label(views, array_get(&views->by_object.items, i), other)) return false;
  return true;
}

// A view with several labels does not say which features are whose, so a match with it might be a
// companion's. Companions are ruled out by a matching view without them, if the object has any.
static bool rules_out_companions(Rigid *rigid, uint32_t object, Span own_views, size_t view,
                                 bool first) {
  const Views *views = &rigid->state.verifier->views;
  Span labels = ragged_row(&views->labels, view);
  if (first) rigid->companions.count = 0;
  for (size_t i = labels.first; first && i < labels.end; i++) {
    uint32_t other = (uint32_t)array_get(&views->labels.items, i);
    if (other != object && !is_always_with(views, own_views, other))
      rigid->state.failed |= !list_push(&rigid->companions, other);
  }
  size_t left = 0;
  for (size_t i = 0; i < rigid->companions.count; i++)
    if (views_has_label(views, view, rigid->companions.at[i]))
      rigid->companions.at[left++] = rigid->companions.at[i];
  rigid->companions.count = left;
  return left == 0;
}

// It stops at the first view that is good enough to be detected.
static Match match(MatchState *state, const Hypothesis *hypothesis) {
  Rigid *rigid = (Rigid *)state;
  const Views *views = &state->verifier->views;
  Span own = views_of(views, hypothesis->object);
  Match best = NO_MATCH;
  bool any_passed = false;
  rigid_start_hypothesis(rigid);
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = array_get(&views->by_object.items, i);
    Match next = NO_MATCH;
    rigid_match_view(rigid, view, views_map(views, view), &hypothesis->seen, NULL, &next);
    bool passes = match_verdict(state, &next, hypothesis->log_caution) < state->log_limit;
    if (next.merit > best.merit)
      best = next;
    else
      state->pairs.count -= next.pair_count;
    if (!passes) continue;
    if (rules_out_companions(rigid, hypothesis->object, own, view, !any_passed)) return best;
    any_passed = true;
  }
  return any_passed ? NO_MATCH : best;
}

static size_t expect(MatchState *state, const Hypothesis *hypothesis, const DendexPair **pairs) {
  Aligner *aligner = &((Rigid *)state)->aligner;
  const Views *views = &state->verifier->views;
  rigid_start_hypothesis((Rigid *)state);
  for (Span own = views_of(views, hypothesis->object); own.first < own.end; own.first++) {
    FeatureMap model = views_map(views, array_get(&views->by_object.items, own.first));
    if (!open_model((Rigid *)state, model, &hypothesis->seen) || !aligner_next(aligner)) continue;
    aligner_report(aligner, aligner->pair_count, aligner->pairs);
    *pairs = aligner->pairs;
    return aligner->pair_count;
  }
  return 0;
}

const Matcher rigid_matcher = {
    {"rigid", "For points: lays a view over the scene, moved in the ways that the frame removes.",
     POINTS | SCENE_UNITS, ALIGNMENT | EXPECTATIONS | FALSE_ALARMS, .scratch_size = sizeof(Rigid),
     .free_scratch = rigid_free},
    rigid_begin,
    match,
    describe_plane_pose,
    expect,
    {[DECOY_MIRRORED] = true,
     [DECOY_ALTERED] = true,
     [DECOY_POOLED] = true,
     [DECOY_POLAR] = true,
     [DECOY_RESHAPED] = true}};
