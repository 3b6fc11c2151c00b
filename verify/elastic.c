// A MATCH that tolerates bending, for scenes that are one upright figure.
//
// The view is bent onto the scene, and the scene onto the view. With m the mean of the two misfits
// that are left, unrelated figures would give about this many matches as good:
//
//   views (m / UNRELATED)^FREEDOM
//
// Lines are not scattered points, so the two constants are measured, not derived: they fit the
// lower tail of the misfits between different characters of one alphabet.
#include "base/sort.h"
#include "verify/bending.h"

static const double UNRELATED = 0.075, FREEDOM = 3.5;
static const double LEAST_MISFIT = 1e-6;

typedef struct {
  double stiffness;
} ElasticKeys;

typedef struct {
  MatchState state;
  Bending bending;
} Elastic;

static bool begin(MatchState *state) {
  Elastic *elastic = (Elastic *)state;
  figure_take(&elastic->bending.scene, state->percept->features, state->sight.source,
              state->sight.count);
  figure_describe_surrounds(&elastic->bending.scene);
  return true;
}

// False if there is nothing to match.
static bool open_view(Elastic *elastic, const Views *views, size_t view) {
  FeatureMap map = views_map(views, view);
  figure_take(&elastic->bending.view, map, NULL, map.count);
  return elastic->bending.view.count && elastic->bending.scene.count;
}

// Lists the views that fit best unbent, each in the low half of a key.
static size_t shortlist_views(Elastic *elastic, const Verifier *verifier, uint32_t object,
                              uint64_t *keys) {
  const Views *views = &verifier->views;
  Span own = views_of(views, object);
  size_t count = 0;
  for (size_t i = own.first; i < own.end; i++) {
    uint32_t view = (uint32_t)array_get(&views->by_object.items, i);
    if (!open_view(elastic, views, view)) continue;
    uint64_t key = sort_key(figures_misfit(&elastic->bending.view, &elastic->bending.scene), view);
    count = keep_best(keys, count, verifier->params.shortlist, key, key < other);
  }
  return count;
}

// From each point of the bent view to the nearest of the scene.
static double residual_of(const Bending *bending) {
  double sum = 0;
  for (int point = 0; point < bending->bent_view.count; point++) {
    float squared_distance;
    figure_nearest(&bending->bent_view, point, &bending->scene, &squared_distance);
    sum += squared_distance;
  }
  Framing framing = bending->scene.framing;
  return sqrt(sum / bending->bent_view.count * framing.width * framing.height);
}

static Match match(MatchState *state, const Hypothesis *hypothesis) {
  Elastic *elastic = (Elastic *)state;
  const Views *views = &state->verifier->views;
  uint64_t keys[LONGEST_SHORTLIST + 1];
  size_t count = shortlist_views(elastic, state->verifier, hypothesis->object, keys),
         first = state->pairs.count;
  double stiffness = ((const ElasticKeys *)state->own)->stiffness;
  Match best = NO_MATCH;
  for (size_t i = 0; i < count && heartbeat(state->beat, 1 << 17); i++) {
    uint32_t view = (uint32_t)keys[i];
    open_view(elastic, views, view);
    double misfit = bending_misfit(&elastic->bending, stiffness) + LEAST_MISFIT;
    double score = log((double)views_count(views)) + FREEDOM * log(misfit / UNRELATED);
    if (!(score < best.log_false_alarms)) continue;
    state->pairs.count = first;
    state->failed |= !bending_add_pairs(&elastic->bending, state);
    best = (Match){score,
                   -score,
                   view,
                   first,
                   state->pairs.count - first,
                   bending_pose(&elastic->bending),
                   residual_of(&elastic->bending),
                   .evidence = {(float)-score}};
  }
  return best;
}

static const Param params[] = {
    {KEY(elastic, ElasticKeys, stiffness), PARAM_REAL, "0.02",
     "What bending costs, against the mean squared distance that it saves.", 1e-4, 1e6},
    {0},
};

const Matcher elastic_matcher = {
    {"elastic", "Bends a view onto the whole scene, which must be one upright figure.", POINTS,
     WHOLE_FIGURES | SHORTLIST | FALSE_ALARMS, params, .size = sizeof(ElasticKeys),
     .scratch_size = sizeof(Elastic)},
    begin,
    match,
    describe_plane_pose,
    .takes_decoys[DECOY_MIRRORED] = true};
