// MATCH for photographs (Beis and Lowe, section 4). A chain of the scene, paired with one of a
// view, gives a pose. The view's edges are projected back into the image, the match is extended
// to those that find lines, and the evidence for it is weighed.
#include "verify/evidence.h"
#include "verify/matcher.h"

// Polishing seldom gains more evidence than this.
static const double POLISH_GAIN = 8;

typedef struct {
  double evidence;
} ProjectionKeys;

typedef struct {
  MatchState state;
  const Views *views;
  LIST(Vector) sights;      // by view: its line of sight
  LIST(double) log_priors;  // by object
  LIST(double) records;     // by object: the most evidence that it has found unpolished
  EdgeMap lines;            // the scene's segments alone, drawn
  Camera camera;            // in the edge map's pixels
  LIST(ProjectedEdge) projected;
} Projector;

typedef struct {
  uint32_t object;
  size_t view;  // the object's nearest to the line of sight
  Overlay overlay;
  double evidence;  // minus infinity if it was turned away before that was weighed
} Projection;

static const Probe projection_probe = {
    "projections", CHOICES("#rank", "#object", "evidence", "tx", "ty", "tz", "rx", "ry", "rz"),
    "Each hypothesis whose evidence MATCH weighed, with the pose that it came to."};

// A solid with n symmetries looks the same in n poses, so each look is n times as likely. One in
// n of its views has types.
static bool open_views(Projector *projector, const Views *views) {
  size_t objects = views->by_object.starts.count - 1;
  projector->views = views;
  if (!list_resize(&projector->sights, views_count(views)) ||
      !list_resize(&projector->log_priors, objects) || !list_resize(&projector->records, objects))
    return false;
  for (size_t view = 0; view < views_count(views); view++)
    projector->sights.at[view] = viewpoint_axes(views_viewpoint(views, view)).z;
  for (size_t object = 0; object < objects; object++) {
    Span own = ragged_row(&views->by_object, object);
    double principal = 0;
    for (size_t i = own.first; i < own.end; i++) {
      FeatureMap view = views_map(views, array_get(&views->by_object.items, i));
      principal += view.count && view.at->type;
    }
    projector->log_priors.at[object] =
        principal ? log((double)(own.end - own.first) / principal) : 0;
  }
  return true;
}

// An unknown camera is taken to look at the map's middle, with its longer side for a focal length.
static bool begin(MatchState *state) {
  Projector *projector = (Projector *)state;
  const EdgeMap *edges = state->percept->edges;
  Camera camera = state->percept->camera;
  double side = MAX(edges->width, edges->height), pixel = edges->pixel;
  projector->camera =
      camera.fx ? (Camera){camera.fx / pixel, camera.fy / pixel, (camera.cx - edges->left) / pixel,
                           (camera.cy - edges->top) / pixel}
                : (Camera){side, side, (edges->width - 1) / 2.0, (edges->height - 1) / 2.0};
  state->log_limit = -((const ProjectionKeys *)state->own)->evidence;
  return (projector->views || open_views(projector, &state->verifier->views)) &&
         edges_draw_like(&projector->lines, edges, state->percept->given);
}

static Crossing scene_point(const Projector *projector, size_t point) {
  const EdgeMap *map = &projector->lines;
  const Feature *at = &projector->state.percept->features.at[point];
  return (Crossing){(float)((at->x - map->left) / map->pixel),
                    (float)((at->y - map->top) / map->pixel)};
}

// The line of a scene's segment, through one of its ends.
static Crossing scene_line(const Projector *projector, size_t end) {
  Crossing line = scene_point(projector, end), other = scene_point(projector, end ^ 1);
  float length = sqrtf(squared(other.x - line.x, other.y - line.y));
  return (Crossing){line.x, line.y, (line.y - other.y) / length, (other.x - line.x) / length};
}

static Crossing squared_off(Crossing line) {
  return (Crossing){line.x, line.y, line.normal_y, -line.normal_x};
}

static void take_view(const Projector *projector, size_t view, Projection *match) {
  match->view = view;
  match->overlay.edge_count = views_map(projector->views, view).count / 2;
  if (match->overlay.edge_count) match->overlay.places = views_places(projector->views, view);
}

// Starts from the view's own line of sight. Three lines leave a flat chain free to tilt, so its
// loose ends have a small say.
static bool fit_chain(const Projector *projector, const Chain *chain, const int32_t *ends,
                      Projection *match) {
  enum { STEPS = 3 };
  const double loose_weight = 0.02, worst_squared_error = 16;
  Overlay *overlay = &match->overlay;
  size_t last = (size_t)chain->size - 1;
  Crossing a = scene_point(projector, chain->points[1]),
           b = scene_point(projector, chain->points[last]), lines[LONGEST_CHAIN] = {0};
  Vector corners[2] = {overlay->places[ends[2]], overlay->places[ends[2 * last]]};
  Vector rays[2] = {camera_ray(overlay->camera, a.x, a.y), camera_ray(overlay->camera, b.x, b.y)};
  overlay->pose = pose3d_between(projector->sights.at[match->view], corners, rays);
  for (size_t i = 0; i <= last; i++) lines[i] = scene_line(projector, chain->ends[i]);
  Crossing stop = squared_off(scene_line(projector, chain->ends[last] ^ 1));
  for (int round = 0;; round++) {
    PoseStep step = pose_step_about(overlay, vector_between(corners[0], corners[1], 0.5));
    for (int i = 0; i < 2 * chain->size; i++)
      pose_step_add(&step, overlay->places[ends[i]], lines[i / 2], 1);
    if (round == STEPS) return step.squared_error <= worst_squared_error;
    if (chain->size < LONGEST_CHAIN) {
      pose_step_add(&step, overlay->places[ends[0]], squared_off(lines[0]), loose_weight);
      pose_step_add(&step, overlay->places[ends[2 * last + 1]], stop, loose_weight);
    }
    if (!pose_step_take(&step)) return false;
  }
}

static bool is_in_chain(int edge, const int32_t *ends, int size) {
  for (int i = 0; i < 2 * size; i++)
    if (ends[i] / 2 == edge) return true;
  return false;
}

// A quick look at the other edges, which turns most hypotheses away.
static bool is_promising(const Projector *projector, const Overlay *overlay, const int32_t *ends,
                         int size) {
  enum { SAMPLES = 4 };
  const float reach = 4, least_share = 0.2f;
  int hits = 0, tried = 0;
  for (int edge = 0; edge < overlay->edge_count; edge++) {
    ProjectedEdge stroke;
    if (is_in_chain(edge, ends, size)) continue;
    tried += SAMPLES;
    if (!overlay_stroke(overlay, edge, &stroke)) continue;
    for (int i = 0; i < SAMPLES; i++)
      hits += edges_across(&projector->lines, stroke_at(&stroke, sample_share(i, SAMPLES), 0),
                           reach, ALONG_COSINE) != NULL;
  }
  return (float)hits >= least_share * (float)tried;
}

static Vector middle_of(const Overlay *overlay) {
  Vector sum = {0};
  for (int i = 0; i < 2 * overlay->edge_count; i++) sum = vector_plus(sum, overlay->places[i]);
  return vector_times(sum, 0.5 / overlay->edge_count);
}

// It is the view that says which edges are hidden.
static void take_nearest_view(const Projector *projector, Vector middle, Projection *match) {
  const Pose3d *pose = &match->overlay.pose;
  const Ragged *by_object = &projector->views->by_object;
  Vector sight = axes_out_of(pose->turn, pose3d_apply(pose, middle));
  Span own = ragged_row(by_object, match->object);
  size_t nearest = match->view;
  double greatest = -INFINITY;
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = MIN(array_get(&by_object->items, i), projector->sights.count - 1);
    double cosine = vector_dot(sight, projector->sights.at[view]);
    if (!(cosine > greatest)) continue;
    greatest = cosine;
    nearest = view;
  }
  take_view(projector, nearest, match);
}

// From afar only segments draw the edges, since texture has edgels everywhere.
static void extend(Projector *projector, Projection *match) {
  const EdgeMap *lines = &projector->lines, *edges = projector->state.percept->edges;
  Overlay *overlay = &match->overlay;
  Vector middle = middle_of(overlay);
  match->evidence = -INFINITY;
  if (!overlay_snap(lines, overlay, middle, 9) || !overlay_snap(lines, overlay, middle, 5)) return;
  take_nearest_view(projector, middle, match);
  if (overlay_snap(edges, overlay, middle, 3) && overlay_snap(edges, overlay, middle, 2))
    match->evidence = evidence_for(edges, overlay);
}

// `ends` are the view's features at which the chain enters and leaves each segment.
static Projection project(Projector *projector, const Chain *chain, size_t view,
                          const int32_t *ends) {
  Projection match = {views_object(projector->views, view), .overlay.camera = projector->camera,
                      .evidence = -INFINITY};
  take_view(projector, view, &match);
  for (int i = 0; i < 2 * chain->size; i++)
    if (ends[i] < 0 || ends[i] >= 2 * match.overlay.edge_count) return match;
  if (fit_chain(projector, chain, ends, &match) &&
      is_promising(projector, &match.overlay, ends, chain->size))
    extend(projector, &match);
  return match;
}

// Texture can hold a match short of the best. This tilts it a few ways, and extends it again.
static Projection polish(Projector *projector, Projection match) {
  enum { TILTS = 16 };
  const double tilt = 0.15, golden_angle = 2.4;
  Vector middle = middle_of(&match.overlay);
  for (int i = 0; i < TILTS; i++) {
    Projection tried = match;
    Pose3d *pose = &tried.overlay.pose;
    pose3d_turn(pose, (Vector){tilt * cos(i * golden_angle), tilt * sin(i * golden_angle)},
                pose3d_apply(pose, middle));
    extend(projector, &tried);
    if (tried.evidence > match.evidence) match = tried;
  }
  return match;
}

// Pairs the ends of each segment that lies along an edge with that edge's. Fails only for lack of
// memory.
static bool pair_up(Projector *projector, const Overlay *overlay) {
  const float across = 3, beyond = 10;
  if (!list_resize(&projector->projected, (size_t)overlay->edge_count)) return false;
  ProjectedEdge *edges = projector->projected.at;
  for (int edge = 0; edge < overlay->edge_count; edge++)
    if (!overlay_stroke(overlay, edge, &edges[edge])) edges[edge] = (ProjectedEdge){.length = NAN};
  for (int32_t end = 0; end + 1 < projector->state.percept->given.count; end += 2) {
    Crossing a = scene_point(projector, (size_t)end), b = scene_point(projector, (size_t)end + 1);
    int edge = 0;
    while (edge < overlay->edge_count && !(stroke_is_near(&edges[edge], a, across, beyond) &&
                                           stroke_is_near(&edges[edge], b, across, beyond)))
      edge++;
    if (edge == overlay->edge_count) continue;
    int32_t partner = 2 * edge + (stroke_along(&edges[edge], a) > stroke_along(&edges[edge], b));
    DendexPair pairs[] = {{end, partner}, {end + 1, partner ^ 1}};
    if (!list_append(&projector->state.pairs, pairs, 2)) return false;
  }
  return true;
}

// Each solid has its own chances of a false alarm.
static Match match_of(const Projector *projector, const Hypothesis *hypothesis,
                      const Projection *projection) {
  return (Match){
      log((double)projector->records.count) - projection->evidence,
      projection->evidence + projector->log_priors.at[projection->object] + hypothesis->log_prior,
      (int64_t)projection->view, projector->state.pairs.count, .pose3d = projection->overlay.pose};
}

static void record(const MatchState *state, const Hypothesis *hypothesis,
                   const Projection *projection) {
  Trace *trace =
      isfinite(projection->evidence) ? traces_find(state->traces, &projection_probe) : NULL;
  if (!trace) return;
  DendexStance at = pose3d_report(&projection->overlay.pose);
  trace->prefix[1] = hypothesis->witness.fixation.anchors[0];
  trace_row(trace, (double)hypothesis->rank + 1, projection->object, projection->evidence, at.tx,
            at.ty, at.tz, at.rx, at.ry, at.rz);
}

// An object's best match so far is polished, if that might make it the one detected. Only a match
// that takes the lead is given its pairs.
static Match match(MatchState *state, const Hypothesis *hypothesis) {
  Projector *projector = (Projector *)state;
  const Match *leader = hypothesis->leader;
  for (size_t i = 0; !leader && i < projector->records.count; i++)
    projector->records.at[i] = -INFINITY;
  Projection projection =
      project(projector, &state->percept->chains[hypothesis->witness.fixation.anchors[0]],
              (size_t)hypothesis->origin->view, hypothesis->origin->ends);
  record(state, hypothesis, &projection);
  if (isinf(projection.evidence)) return NO_MATCH;
  Match found = match_of(projector, hypothesis, &projection);
  double *best = &projector->records.at[projection.object];
  if (projection.evidence > *best && found.log_false_alarms - POLISH_GAIN < hypothesis->log_limit &&
      (!leader || found.merit + POLISH_GAIN > leader->merit)) {
    *best = projection.evidence;
    projection = polish(projector, projection);
    found = match_of(projector, hypothesis, &projection);
  }
  if (leader && !match_beats(&found, leader, hypothesis->log_limit)) return found;
  state->failed |= !pair_up(projector, &projection.overlay);
  found.pair_count = state->pairs.count - found.first_pair;
  return found;
}

static json_t *describe(const MatchState *state, const Match *match) {
  const Projector *projector = (const Projector *)state;
  const EdgeMap *map = &projector->lines;
  Projection projection = {.overlay = {projector->camera, match->pose3d}};
  take_view(projector, (size_t)match->view, &projection);
  json_t *edges = json_array();
  ProjectedEdge edge;
  for (int i = 0; i < projection.overlay.edge_count; i++) {
    if (!overlay_stroke(&projection.overlay, i, &edge)) continue;
    Crossing a = stroke_at(&edge, 0, 0), b = stroke_at(&edge, 1, 0);
    json_push(&edges,
              json_pack("[[ff][ff]]", map->left + map->pixel * a.x, map->top + map->pixel * a.y,
                        map->left + map->pixel * b.x, map->top + map->pixel * b.y));
  }
  DendexStance at = pose3d_report(&match->pose3d);
  return json_pack("{sf sf sf sf sf sf sf so}", "evidence",
                   log((double)projector->records.count) - match->log_false_alarms, "tx", at.tx,
                   "ty", at.ty, "tz", at.tz, "rx", at.rx, "ry", at.ry, "rz", at.rz, "edges", edges);
}

static void free_scratch(void *scratch) {
  Projector *projector = scratch;
  free(projector->sights.at);
  free(projector->log_priors.at);
  free(projector->records.at);
  free(projector->projected.at);
  edges_free(&projector->lines);
}

static const Param params[] = {
    {KEY(projection, ProjectionKeys, evidence), PARAM_REAL, "22",
     "A solid is detected if its projected edges find this much evidence, plus the logarithm of "
     "the number of solids. A clear edge gives about 4.",
     0, 1e6},
    {0},
};

const Matcher projection_matcher = {
    {"projection",
     "Solves for a solid's pose before a camera, and projects its edges back into the image.",
     CHAINS | ORIGINS | SCENE_UNITS, POSES_IN_SPACE, params,
     .probes = (const Probe *const[]){&projection_probe, NULL}, .size = sizeof(ProjectionKeys),
     .scratch_size = sizeof(Projector), .free_scratch = free_scratch},
    begin,
    match,
    describe};
