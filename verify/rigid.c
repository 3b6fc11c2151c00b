#include "verify/rigid.h"

#include "verify/chance.h"

// A regular pattern fits a configuration in many ways; only so many are followed up in one view.
enum { MOST_ALIGNMENTS = 16 };

bool rigid_begin(MatchState *state) {
  Aligner *aligner = &((Rigid *)state)->aligner;
  aligner->beat = state->beat;
  return aligner_see(aligner, state->frame, state->sight,
                     state->sight.grain * state->verifier->params.tolerance);
}

void rigid_free(void *scratch) {
  Rigid *rigid = scratch;
  aligner_free(&rigid->aligner);
  free(rigid->companions.at);
}

static bool open_model(Rigid *rigid, FeatureMap model, const Configuration *seen) {
  rigid->state.failed |= !aligner_open(&rigid->aligner, model, seen);
  return !rigid->state.failed && heartbeat(rigid->state.beat, 64 * (size_t)model.count);
}

double rigid_match_view(Rigid *rigid, size_t view, FeatureMap model, const Configuration *seen,
                        bool (*accepts)(Rigid *rigid), Match *best) {
  MatchState *state = &rigid->state;
  Aligner *aligner = &rigid->aligner;
  if (!open_model(rigid, model, seen)) return INFINITY;
  double log_views = log((double)views_count(&state->verifier->views)), own = INFINITY;
  for (int tries = 0; tries < MOST_ALIGNMENTS && aligner_next(aligner); tries++) {
    aligner_refine(aligner);
    if (accepts && !accepts(rigid)) continue;
    size_t count, first = state->pairs.count - best->pair_count;
    double score = log_views + chance_of_match(aligner, &count);
    own = MIN(own, score);
    if (!(score < best->log_false_alarms)) continue;
    if ((state->failed |= !list_resize(&state->pairs, first + count))) break;
    aligner_report(aligner, count, state->pairs.at + first);
    Fit fit = fit_pairs(aligner, count);
    *best = (Match){score,
                    -score,
                    (int64_t)view,
                    first,
                    count,
                    aligner_pose(aligner, fit.placement),
                    aligner->unit * sqrt(fmax(fit.residual, 0) / (double)count)};
    if (count == (size_t)model.count) break;
  }
  return own;
}

static bool has_label(const Views *views, size_t view, uint32_t object) {
  Span labels = view < views_count(views) ? ragged_row(&views->labels, view) : (Span){0, 0};
  for (size_t i = labels.first; i < labels.end; i++)
    if (array_get(&views->labels.items, i) == object) return true;
  return false;
}

static bool is_always_with(const Views *views, Span own_views, uint32_t other) {
  for (size_t i = own_views.first; i < own_views.end; i++)
    if (!has_label(views, array_get(&views->by_object.items, i), other)) return false;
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
    if (has_label(views, view, rigid->companions.at[i]))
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
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = array_get(&views->by_object.items, i);
    if (!(rigid_match_view(rigid, view, views_map(views, view), &hypothesis->seen, NULL, &best) <
          hypothesis->log_limit))
      continue;
    if (rules_out_companions(rigid, hypothesis->object, own, view, !any_passed)) return best;
    any_passed = true;
  }
  return any_passed ? NO_MATCH : best;
}

static size_t expect(MatchState *state, const Hypothesis *hypothesis, const DendexPair **pairs) {
  Aligner *aligner = &((Rigid *)state)->aligner;
  const Views *views = &state->verifier->views;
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
    expect};
