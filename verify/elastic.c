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
#include "verify/bend.h"
#include "verify/matcher.h"

static const double UNRELATED = 0.075, FREEDOM = 3.5;
static const double LEAST_MISFIT = 1e-6;
static const float PAIRED_WITHIN = 0.25f;  // in the figure's RMS radius

typedef struct {
  double stiffness;
} ElasticKeys;

typedef struct {
  MatchState state;
  StandardFigure scene, view, bent_scene, bent_view;
  BendScratch scratch;
} Elastic;

static bool begin(MatchState *state) {
  Elastic *elastic = (Elastic *)state;
  figure_take(&elastic->scene, state->percept->features, state->sight.source, state->sight.count);
  figure_describe_surrounds(&elastic->scene);
  return true;
}

// False if there is nothing to match.
static bool open_view(Elastic *elastic, const Views *views, size_t view) {
  FeatureMap map = views_map(views, view);
  figure_take(&elastic->view, map, NULL, map.count);
  return elastic->view.count && elastic->scene.count;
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
    uint64_t key = sort_key(figures_misfit(&elastic->view, &elastic->scene), view);
    count = keep_best(keys, count, verifier->params.shortlist, key, key < other);
  }
  return count;
}

static double misfit_once_bent(Elastic *elastic) {
  double stiffness = ((const ElasticKeys *)elastic->state.own)->stiffness;
  figure_describe_surrounds(&elastic->view);
  bend_onto(&elastic->scratch, &elastic->view, &elastic->scene, stiffness, &elastic->bent_view);
  bend_onto(&elastic->scratch, &elastic->scene, &elastic->view, stiffness, &elastic->bent_scene);
  return (figures_misfit(&elastic->bent_view, &elastic->scene) +
          figures_misfit(&elastic->bent_scene, &elastic->view)) /
         2;
}

// The similarity that comes nearest to the bend, in the features' own units.
static DendexPose pose_of(const Elastic *elastic) {
  const StandardFigure *view = &elastic->view, *bent = &elastic->bent_view;
  Framing from = view->framing, to = elastic->scene.framing;
  double x = 0, y = 0, dot = 0, cross = 0, extent = 0;
  for (int i = 0; i < view->count; i++) {
    double px = view->x[i] * from.width, py = view->y[i] * from.height;
    double qx = bent->x[i] * to.width, qy = bent->y[i] * to.height;
    x += qx / view->count;
    y += qy / view->count;
    dot += px * qx + py * qy;
    cross += px * qy - py * qx;
    extent += px * px + py * py;
  }
  Similarity by = {extent > 0 ? dot / extent : 1, extent > 0 ? cross / extent : 0};
  Feature centre = similarity_move(by, feature_at(from.x, from.y));
  return (DendexPose){to.x + x - centre.x, to.y + y - centre.y, degrees(atan2(by.sin, by.cos)),
                      hypot(by.cos, by.sin)};
}

// Pairs the points that are each other's nearest. Fails only for lack of memory.
static bool add_pairs(Elastic *elastic) {
  const StandardFigure *bent = &elastic->bent_view, *scene = &elastic->scene;
  for (int point = 0; point < bent->count; point++) {
    float apart;
    int partner = figure_nearest(bent, point, scene, &apart);
    if (apart > PAIRED_WITHIN * PAIRED_WITHIN ||
        figure_nearest(scene, partner, bent, &apart) != point)
      continue;
    if (!list_push(&elastic->state.pairs,
                   (DendexPair){scene->source[partner], bent->source[point]}))
      return false;
  }
  return true;
}

static Match match(MatchState *state, const Hypothesis *hypothesis) {
  Elastic *elastic = (Elastic *)state;
  const Views *views = &state->verifier->views;
  uint64_t keys[LONGEST_SHORTLIST + 1];
  size_t count = shortlist_views(elastic, state->verifier, hypothesis->object, keys),
         first = state->pairs.count;
  Match best = NO_MATCH;
  for (size_t i = 0; i < count && heartbeat(state->beat, 1 << 17); i++) {
    uint32_t view = (uint32_t)keys[i];
    open_view(elastic, views, view);
    double misfit = misfit_once_bent(elastic) + LEAST_MISFIT;
    double score = log((double)views_count(views)) + FREEDOM * log(misfit / UNRELATED);
    if (!(score < best.log_false_alarms)) continue;
    state->pairs.count = first;
    state->failed |= !add_pairs(elastic);
    best = (Match){score, -score, view, first, state->pairs.count - first, pose_of(elastic)};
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
    describe_plane_pose};
