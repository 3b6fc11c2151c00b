#include "verify/projection.h"

static const Param params[] = {
    {PARAM(ProjectionParams, evidence), PARAM_REAL, "22",
     "A solid is detected if its projected edges find this much evidence, plus the logarithm of "
     "the number of solids. A clear edge gives about 4.",
     0, 1e6},
    {PARAM(ProjectionParams, hypotheses), PARAM_INTEGER, "4000",
     "The most hypotheses that are tried for each answer.", 1, 1e9},
    {0},
};

const Probe hypothesis_probe = {
    "hypotheses", CHOICES("#rank", "#unit", "#object", "probability"),
    "Each reading of a photograph's chain as a solid's, the most probable first."};

const Probe projection_probe = {
    "projections", CHOICES("#rank", "#object", "evidence", "tx", "ty", "tz", "rx", "ry", "rz"),
    "Each of those whose evidence MATCH weighed, with the pose that it came to."};

const Stage projection_stage = {"projection", params, (const Saved[]){{0}}, (const Target[]){{0}},
                                (const Probe *const[]){&hypothesis_probe, &projection_probe, NULL}};

// A solid with n symmetries looks the same in n poses, so each look is n times as likely. One in
// n of its views has types.
bool projector_open(Projector *projector, const Views *views) {
  size_t objects = views->by_object.starts.count - 1;
  projector->views = views;
  if (!list_resize(&projector->sights, views_count(views)) ||
      !list_resize(&projector->log_priors, objects))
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

bool projector_see(Projector *projector, const EdgeMap *edges, Camera camera, FeatureMap segments,
                   FeatureMap points) {
  double side = MAX(edges->width, edges->height), pixel = edges->pixel;
  projector->edges = edges;
  projector->points = points;
  projector->camera =
      camera.fx ? (Camera){camera.fx / pixel, camera.fy / pixel, (camera.cx - edges->left) / pixel,
                           (camera.cy - edges->top) / pixel}
                : (Camera){side, side, (edges->width - 1) / 2.0, (edges->height - 1) / 2.0};
  return edges_draw_like(&projector->lines, edges, segments);
}

static Crossing scene_point(const Projector *projector, size_t point) {
  const EdgeMap *map = &projector->lines;
  const Feature *at = &projector->points.at[point];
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

// A glance at the other edges, which turns most hypotheses away.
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
  const EdgeMap *lines = &projector->lines, *edges = projector->edges;
  Overlay *overlay = &match->overlay;
  Vector middle = middle_of(overlay);
  match->evidence = -INFINITY;
  if (!overlay_snap(lines, overlay, middle, 9) || !overlay_snap(lines, overlay, middle, 5)) return;
  take_nearest_view(projector, middle, match);
  if (overlay_snap(edges, overlay, middle, 3) && overlay_snap(edges, overlay, middle, 2))
    match->evidence = evidence_for(edges, overlay);
}

Projection projector_match(Projector *projector, const Chain *chain, size_t view,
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

Projection projector_polish(Projector *projector, Projection match) {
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

bool projection_edge(const Projector *projector, const Projection *projection, int edge,
                     Feature ends[2]) {
  const EdgeMap *map = &projector->lines;
  ProjectedEdge stroke;
  if (!overlay_stroke(&projection->overlay, edge, &stroke)) return false;
  for (int i = 0; i < 2; i++) {
    Crossing at = stroke_at(&stroke, (float)i, 0);
    ends[i] = feature_at(map->left + map->pixel * at.x, map->top + map->pixel * at.y);
  }
  return true;
}

bool projection_explains(const Projector *projector, const Projection *projection, int segment,
                         int32_t *view_end) {
  const float across = 3, beyond = 10;
  Crossing a = scene_point(projector, 2 * (size_t)segment),
           b = scene_point(projector, 2 * (size_t)segment + 1);
  for (int edge = 0; edge < projection->overlay.edge_count; edge++) {
    ProjectedEdge stroke;
    if (!overlay_stroke(&projection->overlay, edge, &stroke) ||
        !stroke_is_near(&stroke, a, across, beyond) || !stroke_is_near(&stroke, b, across, beyond))
      continue;
    *view_end = 2 * edge + (stroke_along(&stroke, a) > stroke_along(&stroke, b));
    return true;
  }
  return false;
}

void projector_free(Projector *projector) {
  free(projector->sights.at);
  free(projector->log_priors.at);

  edges_free(&projector->lines);
}
