#include "verify/registration.h"

#include "base/sort.h"

// A solid is first matched at the coarsest scale at which its radius is this many pixels.
static const double WORKING_RADIUS = 60;

typedef struct {
  size_t view;
  double cosine;  // of its angle from the line of sight
} NearView;

// An unknown camera is taken to look at the map's middle, with its longer side for a focal length.
static Camera camera_of(const Percept *percept) {
  const EdgeMap *map = percept->edges;
  double side = MAX(map->width, map->height) * map->pixel;
  return percept->camera.fx ? percept->camera
                            : (Camera){side, side, map->left + map->pixel * (map->width - 1) / 2,
                                       map->top + map->pixel * (map->height - 1) / 2};
}

bool registrar_begin(Registrar *registrar, const Views *views, const Percept *percept) {
  if (!list_reserve(&registrar->summaries, views_count(views))) return false;
  for (size_t view = registrar->summaries.count; view < views_count(views); view++)
    registrar->summaries.at[registrar->summaries.count++] =
        (ViewSummary){viewpoint_axes(views_viewpoint(views, view)).z};
  registrar->views = views;
  registrar->percept = percept;
  Camera camera = camera_of(percept);
  Scale *scale = registrar->scales;
  for (const EdgeMap *map = percept->edges; map; map = map->coarser, scale++) {
    scale->edges = map;
    scale->camera =
        (Camera){camera.fx / map->pixel, camera.fy / map->pixel,
                 (camera.cx - map->left) / map->pixel, (camera.cy - map->top) / map->pixel};
    if (!edges_draw_like(&scale->lines, map, percept->given)) return false;
  }
  scale->edges = NULL;
  return true;
}

void registrar_free(Registrar *registrar) {
  free(registrar->summaries.at);
  for (int i = 0; i < MOST_SCALES; i++) edges_free(&registrar->scales[i].lines);
}

// The longest edges that a photograph would show. Keeping to those bounds the work on a hypothesis.
static void choose_edges(FeatureMap view, ChosenEdges *chosen) {
  for (int edge = 0; edge < view.count / 2; edge++) {
    const Feature *end = &view.at[2 * (size_t)edge];
    if (end->strength >= 1)
      chosen->count =
          (int)keep_best(chosen->at, (size_t)chosen->count, MOST_STROKES, (uint16_t)edge,
                         end->length > view.at[2 * (size_t)other].length);
  }
}

// False if the view has no edges to look for.
static bool take_view(Registrar *registrar, size_t view, Projection *match) {
  if (view >= registrar->summaries.count) return false;
  ChosenEdges *chosen = &registrar->summaries.at[view].chosen;
  if (!chosen->count) choose_edges(views_map(registrar->views, view), chosen);
  if (!chosen->count) return false;
  match->view = view;
  match->overlay.chosen = chosen;
  match->overlay.places = views_places(registrar->views, view);
  return true;
}

static Crossing scene_point(const Registrar *registrar, size_t point) {
  const Feature *at = &registrar->percept->features.at[point];
  return edges_place(registrar->scales->edges, at->x, at->y);
}

// The line of a scene's segment, through one of its ends.
static Crossing scene_line(const Registrar *registrar, size_t end) {
  Crossing line = scene_point(registrar, end), other = scene_point(registrar, end ^ 1);
  float length = sqrtf(squared(other.x - line.x, other.y - line.y));
  return (Crossing){line.x, line.y, (line.y - other.y) / length, (other.x - line.x) / length};
}

// Starts from the view's own line of sight. Three lines leave a flat chain free to tilt, so its
// loose ends have a small say. Gives the squared error, in the finest pixels.
static double fit_chain(const Registrar *registrar, const Chain *chain, const int32_t *ends,
                        Projection *match) {
  enum { STEPS = 3 };
  const double loose_weight = 0.02;
  Overlay *overlay = &match->overlay;
  size_t last = (size_t)chain->size - 1;
  Crossing a = scene_point(registrar, chain->points[1]),
           b = scene_point(registrar, chain->points[last]), lines[LONGEST_CHAIN] = {0};
  Vector corners[2] = {overlay->places[ends[2]], overlay->places[ends[2 * last]]};
  Vector rays[2] = {camera_ray(overlay->scale->camera, a.x, a.y),
                    camera_ray(overlay->scale->camera, b.x, b.y)};
  overlay->pose = pose3d_between(registrar->summaries.at[match->view].sight, corners, rays);
  for (size_t i = 0; i <= last; i++) lines[i] = scene_line(registrar, chain->ends[i]);
  Crossing stop = squared_off(scene_line(registrar, chain->ends[last] ^ 1));
  for (int round = 0;; round++) {
    PoseStep step = pose_step_about(overlay, vector_between(corners[0], corners[1], 0.5));
    for (int i = 0; i < 2 * chain->size; i++)
      pose_step_add(&step, overlay->places[ends[i]], lines[i / 2], 1);
    if (round == STEPS) return step.squared_error;
    if (chain->size < LONGEST_CHAIN) {
      pose_step_add(&step, overlay->places[ends[0]], squared_off(lines[0]), loose_weight);
      pose_step_add(&step, overlay->places[ends[2 * last + 1]], stop, loose_weight);
    }
    if (!pose_step_take(&step)) return INFINITY;
  }
}

static bool is_among(int edge, const int32_t *ends, int count) {
  for (int i = 0; i < count; i++)
    if (ends[i] / 2 == edge) return true;
  return false;
}

// The share of a few samples of each edge that find a segment within reach. The edges whose
// features are among the `count` ends are left out.
static float share_on_lines(const Overlay *overlay, float reach, const int32_t *ends, int count) {
  enum { SAMPLES = 4 };
  int hits = 0, tried = 0;
  for (int at = 0; at < overlay->chosen->count; at++) {
    ProjectedEdge stroke;
    if (is_among(overlay->chosen->at[at], ends, count)) continue;
    tried += SAMPLES;
    if (!overlay_stroke(overlay, overlay->chosen->at[at], &stroke)) continue;
    for (int i = 0; i < SAMPLES; i++)
      hits += edges_across(&overlay->scale->lines, stroke_at(&stroke, sample_share(i, SAMPLES), 0),
                           reach, ALONG_COSINE) != NULL;
  }
  return tried ? (float)hits / (float)tried : 1;
}

// The line of sight to a point of the mesh, in the mesh's coordinates.
static Vector sight_of(const Pose3d *pose, Vector point) {
  return axes_out_of(pose->turn, pose3d_apply(pose, point));
}

// Lists up to `most` of the object's views, the nearest to the line of sight first.
static size_t list_near_views(const Registrar *registrar, Vector middle, const Projection *match,
                              size_t most, NearView *views) {
  const Ragged *by_object = &registrar->views->by_object;
  Vector sight = sight_of(&match->overlay.pose, middle);
  Span own = ragged_row(by_object, match->object);
  size_t count = 0;
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = MIN(array_get(&by_object->items, i), registrar->summaries.count - 1);
    NearView near = {view, vector_dot(sight, registrar->summaries.at[view].sight)};
    count = keep_best(views, count, most, near, near.cosine > other.cosine);
  }
  return count;
}

// It is the view that says which edges are hidden.
static void take_nearest_view(Registrar *registrar, Vector middle, Projection *match) {
  NearView nearest[2];
  if (list_near_views(registrar, middle, match, 1, nearest))
    take_view(registrar, nearest->view, match);
}

// Two edges that meet span a face. This sums the areas of those that show the camera one side and
// the view the other, as the camera sees them.
static double area_turned_over(const Overlay *overlay, Vector view_sight) {
  double area = 0;
  for (int end = 0; end < 2 * overlay->chosen->count; end++)
    for (int other = 0; other < (end & ~1); other++) {
      Vector at = overlay_end(overlay, end), far = overlay_end(overlay, end ^ 1);
      if (!edge_starts_at(at, far, overlay_end(overlay, other))) continue;
      Vector normal =
          vector_cross(vector_minus(far, at), vector_minus(overlay_end(overlay, other ^ 1), at));
      double facing = vector_dot(normal, sight_of(&overlay->pose, at));
      if (facing * vector_dot(normal, view_sight) < 0) area += fabs(facing);
    }
  return area;
}

// Where a face is seen nearly edge on, the nearest view may show it although the camera cannot.
static void take_truest_view(Registrar *registrar, Vector middle, Projection *match) {
  enum { VIEWS = 6 };
  NearView near[VIEWS + 1];
  size_t count = list_near_views(registrar, middle, match, VIEWS, near);
  double least = INFINITY;
  Projection tried = *match;
  for (size_t i = 0; i < count && least > 0; i++) {
    if (!take_view(registrar, near[i].view, &tried)) continue;
    double area = area_turned_over(&tried.overlay, registrar->summaries.at[tried.view].sight);
    if (!(area < least)) continue;
    least = area;
    *match = tried;
  }
}

// Draws the edges onto the edgels that are near them.
static void settle(Vector middle, Projection *match) {
  Overlay *overlay = &match->overlay;
  const EdgeMap *edges = overlay->scale->edges;
  Support support;
  match->support =
      overlay_snap(edges, overlay, middle, 3) && overlay_snap(edges, overlay, middle, 2)
          ? support_find(overlay, &support)
          : -INFINITY;
}

// From afar only segments draw the edges, since texture has edgels everywhere.
static void extend(Registrar *registrar, Vector middle, Projection *match) {
  Overlay *overlay = &match->overlay;
  const EdgeMap *lines = &overlay->scale->lines;
  match->support = -INFINITY;
  if (!overlay_snap(lines, overlay, middle, 9) || !overlay_snap(lines, overlay, middle, 5)) return;
  take_nearest_view(registrar, middle, match);
  settle(middle, match);
}

Projection register_chain(Registrar *registrar, const Chain *chain, const Origin *origin) {
  const double worst_squared_error = 16, least_share = 0.2;
  size_t view = (size_t)origin->view;
  Projection match = {views_object(registrar->views, view), .overlay.scale = registrar->scales,
                      .support = -INFINITY};
  Overlay *overlay = &match.overlay;
  if (!take_view(registrar, view, &match)) return match;
  for (int i = 0, count = views_map(registrar->views, view).count; i < 2 * chain->size; i++)
    if (origin->ends[i] < 0 || origin->ends[i] >= count) return match;
  double squared_error = fit_chain(registrar, chain, origin->ends, &match);
  Footprint footprint = overlay_footprint(overlay);
  for (; overlay->scale[1].edges && footprint.pixels >= 2 * WORKING_RADIUS; overlay->scale++) {
    footprint.pixels /= 2;
    squared_error /= 4;
  }
  // A quick look at the other edges turns most hypotheses away.
  if (squared_error <= worst_squared_error &&
      share_on_lines(overlay, 4, origin->ends, 2 * chain->size) >= least_share)
    extend(registrar, footprint.middle, &match);
  return match;
}

Projection register_closely(Registrar *registrar, Projection match) {
  enum { TILTS = 8 };
  const double tilt = 0.15, golden_angle = 2.4;
  Vector middle = overlay_footprint(&match.overlay).middle;
  for (int i = 0; i < TILTS; i++) {
    Projection tried = match;
    Pose3d *pose = &tried.overlay.pose;
    pose3d_turn(pose, (Vector){tilt * cos(i * golden_angle), tilt * sin(i * golden_angle)},
                pose3d_apply(pose, middle));
    extend(registrar, middle, &tried);
    if (tried.support > match.support) match = tried;
  }
  take_truest_view(registrar, middle, &match);
  Projection best = match;
  best.support = -INFINITY;
  for (const Scale *scale = registrar->scales; scale->edges; scale++) {
    if (labs(scale - match.overlay.scale) > 1) continue;
    Projection tried = match;
    tried.overlay.scale = scale;
    settle(middle, &tried);
    if (tried.support > best.support) best = tried;
  }
  return isinf(best.support) ? match : best;
}

// Lengthens a solid along a direction, about the plane that lies at `anchor` along it. The pose's
// turn is then no longer a rotation, which does not matter to a pose step.
static Pose3d stretched(Pose3d pose, Vector direction, double anchor, double factor) {
  Vector seen = vector_times(axes_into(pose.turn, direction), factor - 1);
  return (Pose3d){{vector_plus(pose.turn.x, vector_times(direction, seen.x)),
                   vector_plus(pose.turn.y, vector_times(direction, seen.y)),
                   vector_plus(pose.turn.z, vector_times(direction, seen.z))},
                  vector_minus(pose.shift, vector_times(seen, anchor))};
}

// Holds either end of the solid in place, and moves the other.
static double support_stretched_along(Projection match, Vector direction) {
  enum { STEPS = 5 };
  const double step = 1.15;
  Overlay *overlay = &match.overlay, tried = *overlay;
  Footprint footprint = overlay_footprint(overlay);
  double anchors[2] = {INFINITY, -INFINITY};
  for (int i = 0; i < 2 * overlay->chosen->count; i++) {
    double along = vector_dot(overlay_end(overlay, i), direction);
    anchors[0] = MIN(anchors[0], along);
    anchors[1] = MAX(anchors[1], along);
  }
  Pose3d own = overlay->pose;
  float reach = (float)CLAMP(0.08 * footprint.pixels, 3, 9), most = -1;
  for (int i = 0; i < 4 * STEPS; i++) {
    int steps = STEPS - i / 4;
    tried.pose = stretched(own, direction, anchors[i % 2], pow(step, i & 2 ? steps : -steps));
    float share = share_on_lines(&tried, reach, NULL, 0);
    if (share <= most) continue;
    most = share;
    overlay->pose = tried.pose;
  }
  if (!overlay_snap(&overlay->scale->lines, overlay, footprint.middle, reach + 2)) return 0;
  settle(footprint.middle, &match);
  return match.support;
}

double support_if_stretched(const Projection *match) {
  const Overlay *overlay = &match->overlay;
  Vector directions[3];
  size_t count = 0;
  double most = 0;
  for (int i = 0; i < overlay->chosen->count && count < LENGTH(directions); i++) {
    Vector along =
        vector_unit(vector_minus(overlay_end(overlay, 2 * i + 1), overlay_end(overlay, 2 * i)));
    bool fresh = true;
    for (size_t j = 0; j < count; j++) fresh &= fabs(vector_dot(along, directions[j])) < 0.65;
    if (!fresh) continue;
    directions[count++] = along;
    most = fmax(most, support_stretched_along(*match, along));
  }
  return most;
}
