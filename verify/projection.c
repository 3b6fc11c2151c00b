// MATCH for photographs. verify/registration.h finds a hypothesis's pose, and verify/evidence.h
// weighs what the image says of it.
//
// Most hypotheses come to a pose that another has come to already, or to one that is plainly worse.
// So each solid has a few best places in the scene, and only a hypothesis that betters one of them
// is refined and weighed.
#include "verify/assess.h"
#include "verify/evidence.h"
#include "verify/matcher.h"
#include "verify/registration.h"

enum { PLACES = 4 };

// A match with less than fair support is not refined, and is weighed only if it is its solid's
// best. One with less than good support is not compared with look-alikes.
static const double FAIR_SUPPORT = 12, GOOD_SUPPORT = 15;
// The evidence levels off once a match is sure, so a part would tie with its whole. Of rivals, the
// one that explains more of the image gains this for each run. It was chosen on rendered scenes.
static const double MERIT_PER_RUN = 0.3;

typedef struct {
  Vector ray, sight;  // in the camera's coordinates, and in the mesh's
  double angle;       // that the solid's radius subtends
  double support;     // before it was refined
} Place;

typedef struct {
  double log_prior;
  Place places[PLACES];
} Sought;

typedef struct {
  MatchState state;
  Registrar registrar;
  LIST(Sought) solids;
} Projector;

#define CUE_COLUMN(name) , #name
#define CUE_VALUE(name) , cues->name

static const Probe projection_probe = {
    "projections",
    CHOICES("#rank", "#object", "evidence", "tx", "ty", "tz", "rx", "ry", "rz",
            "support" EACH_CUE(CUE_COLUMN)),
    "Each hypothesis whose evidence MATCH weighed, with the pose that it came to, and the cues."};

// A solid with n symmetries looks the same in n poses, so each look is n times as likely. One in
// n of its views has types.
static double log_prior_of(const Views *views, size_t object) {
  Span own = ragged_row(&views->by_object, object);
  double principal = 0;
  for (size_t i = own.first; i < own.end; i++) {
    FeatureMap view = views_map(views, array_get(&views->by_object.items, i));
    principal += view.count && view.at->type;
  }
  return principal ? log((double)(own.end - own.first) / principal) : 0;
}

static bool begin(MatchState *state) {
  Projector *projector = (Projector *)state;
  const Views *views = &state->verifier->views;
  for (size_t object = projector->solids.count; object + 1 < views->by_object.starts.count;
       object++)
    if (!list_push(&projector->solids, (Sought){log_prior_of(views, object)})) return false;
  return registrar_begin(&projector->registrar, views, state->percept);
}

static void forget_places(Projector *projector) {
  for (size_t i = 0; i < projector->solids.count; i++)
    for (int at = 0; at < PLACES; at++)
      projector->solids.at[i].places[at] = (Place){.support = -INFINITY};
}

static bool are_one_place(const Place *a, const Place *b) {
  return hypot(vector_length(vector_minus(a->ray, b->ray)), a->angle - b->angle) < 0.2 * a->angle &&
         vector_dot(a->sight, b->sight) > 0.9;
}

// Whether the match betters the one at its place or, at a new place, the worst.
static bool take_place(Sought *solid, const Projection *projection) {
  Footprint footprint = overlay_footprint(&projection->overlay);
  Place own = {footprint.ray, axes_out_of(projection->overlay.pose.turn, footprint.ray),
               footprint.pixels / projection->overlay.scale->camera.fx, projection->support};
  Place *worst = solid->places, *same = NULL;
  for (Place *place = solid->places; place < solid->places + PLACES; place++) {
    if (own.support < FAIR_SUPPORT && own.support <= place->support) return false;
    if (place->support < worst->support) worst = place;
    if (are_one_place(&own, place)) same = place;
  }
  Place *taken = same ?: worst;
  if (!(own.support > 1.02 * taken->support)) return false;
  *taken = own;
  return true;
}

// Pairs the ends of each segment that lies along an edge with that edge's. Fails only for lack of
// memory.
static bool pair_up(MatchState *state, const Overlay *overlay) {
  const float across = 3, beyond = 10;
  const EdgeMap *map = overlay->scale->edges;
  int count = overlay->chosen->count;
  ProjectedEdge edges[MOST_STROKES];
  for (int i = 0; i < count; i++)
    if (!overlay_stroke(overlay, overlay->chosen->at[i], &edges[i]))
      edges[i] = (ProjectedEdge){.length = NAN};
  FeatureMap given = state->percept->given;
  for (int32_t end = 0; end + 1 < given.count; end += 2) {
    Crossing a = edges_place(map, given.at[end].x, given.at[end].y),
             b = edges_place(map, given.at[end + 1].x, given.at[end + 1].y);
    int i = 0;
    while (i < count && !(stroke_is_near(&edges[i], a, across, beyond) &&
                          stroke_is_near(&edges[i], b, across, beyond)))
      i++;
    if (i == count) continue;
    int32_t partner =
        2 * overlay->chosen->at[i] + (stroke_along(&edges[i], a) > stroke_along(&edges[i], b));
    DendexPair pairs[] = {{end, partner}, {end + 1, partner ^ 1}};
    if (!list_append(&state->pairs, pairs, 2)) return false;
  }
  return true;
}

static void record(Trace *trace, const Hypothesis *hypothesis, const Projection *projection,
                   const Cues *cues) {
  DendexStance at = pose3d_report(&projection->overlay.pose);
  trace->prefix[1] = hypothesis->witness.fixation.anchors[0];
  trace_row(trace, (double)hypothesis->rank + 1, projection->object, evidence_of(cues), at.tx,
            at.ty, at.tz, at.rx, at.ry, at.rz, projection->support EACH_CUE(CUE_VALUE));
}

static Match match_of(const Projector *projector, const Hypothesis *hypothesis,
                      const Projection *projection, const Cues *cues) {
  double evidence = evidence_of(cues),
         log_false_alarms = evidence_log_false_alarms(cues, projector->solids.count),
         log_prior = projector->solids.at[projection->object].log_prior;
  return (Match){log_false_alarms,
                 evidence + MERIT_PER_RUN * expm1(cues->runs) + log_prior + hypothesis->log_prior,
                 (int64_t)projection->view,
                 projector->state.pairs.count,
                 .evidence = {(float)evidence},
                 .residual = cues->residual * projection->overlay.scale->edges->pixel,
                 .pose3d = projection->overlay.pose,
                 .may_be_bettered = log_false_alarms > hypothesis->log_limit - M_LN10};
}

// The solid's look-alikes are tried last, and only if the match could still take the lead.
static Match weigh(const Projector *projector, const Hypothesis *hypothesis,
                   const Projection *projection) {
  const MatchState *state = &projector->state;
  const Overlay *overlay = &projection->overlay;
  Trace *trace = traces_find(state->traces, &projection_probe);
  Support support;
  support_find(overlay, &support);
  Cues cues = cues_find(overlay, &support, projector->registrar.scales, state->percept->given);
  if (projection->support >= GOOD_SUPPORT) {
    cues.lead = GREATEST_LEAD;
    Match hope = match_of(projector, hypothesis, projection, &cues);
    if (!trace && hypothesis->leader &&
        !match_beats(&hope, hypothesis->leader, hypothesis->log_limit))
      return NO_MATCH;
    double margin = projection->support - support_if_stretched(projection);
    cues.lead = CLAMP(margin, 0, GREATEST_LEAD);
    cues.lag = CLAMP(-margin, 0, GREATEST_LAG);
  }
  if (trace) record(trace, hypothesis, projection, &cues);
  return match_of(projector, hypothesis, projection, &cues);
}

// Only a match that takes the lead is given its pairs.
static Match match(MatchState *state, const Hypothesis *hypothesis) {
  Projector *projector = (Projector *)state;
  const Match *leader = hypothesis->leader;
  if (!leader) forget_places(projector);
  const Chain *chain = &state->percept->chains[hypothesis->witness.fixation.anchors[0]];
  Projection projection = register_chain(&projector->registrar, chain, hypothesis->origin);
  if (isinf(projection.support) ||
      !take_place(&projector->solids.at[projection.object], &projection))
    return NO_MATCH;
  if (projection.support >= FAIR_SUPPORT)
    projection = register_closely(&projector->registrar, projection);
  Match found = weigh(projector, hypothesis, &projection);
  if (leader && !match_beats(&found, leader, hypothesis->log_limit)) return found;
  state->failed |= !pair_up(state, &projection.overlay);
  found.pair_count = state->pairs.count - found.first_pair;
  return found;
}

static json_t *describe(const MatchState *state, const Match *match) {
  const Projector *projector = (const Projector *)state;
  const Views *views = &state->verifier->views;
  const EdgeMap *map = state->percept->edges;
  FeatureMap view = views_map(views, (size_t)match->view);
  json_t *edges = json_array();
  for (int i = 0; i + 1 < view.count; i += 2) {
    Overlay overlay = {projector->registrar.scales, match->pose3d,
                       views_places(views, (size_t)match->view)};
    ProjectedEdge edge;
    if (view.at[i].strength < 1 || !overlay_stroke(&overlay, i / 2, &edge)) continue;
    Crossing a = stroke_at(&edge, 0, 0), b = stroke_at(&edge, 1, 0);
    json_push(&edges,
              json_pack("[[ff][ff]]", map->left + map->pixel * a.x, map->top + map->pixel * a.y,
                        map->left + map->pixel * b.x, map->top + map->pixel * b.y));
  }
  DendexStance at = pose3d_report(&match->pose3d);
  return json_pack("{sf sf sf sf sf sf sf so}", "evidence", (double)match->evidence[0], "tx", at.tx,
                   "ty", at.ty, "tz", at.tz, "rx", at.rx, "ry", at.ry, "rz", at.rz, "edges", edges);
}

static void free_scratch(void *scratch) {
  Projector *projector = scratch;
  registrar_free(&projector->registrar);
  free(projector->solids.at);
}

const Matcher projection_matcher = {
    {"projection",
     "Solves for a solid's pose before a camera, and projects its edges back into the image.",
     CHAINS | ORIGINS | SCENE_UNITS, POSES_IN_SPACE | FALSE_ALARMS,
     .probes = (const Probe *const[]){&projection_probe, NULL}, .scratch_size = sizeof(Projector),
     .free_scratch = free_scratch},
    begin,
    match,
    describe};
