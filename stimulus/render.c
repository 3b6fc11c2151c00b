// Hidden lines are removed exactly: each face hides the stretches of an edge that lie inside its
// outline and behind its plane, and what no face hides is drawn.
#include "stimulus/render.h"

#include "signal/drawing.h"

// In radii. Rounding leaves slivers where faces meet, and lets a face graze its own edges.
static const double SLIVER = 1e-4, GRAZE = 2e-5, EDGE_ON = 1e-9;

static const float FAINT_STRENGTH = 0.25f;

// Part of an edge, from 0 at its start to 1 at its end.
typedef struct {
  double from, to;
} Stretch;

typedef struct {
  const Solid *solid;
  Axes camera;
  Lines lines;
  Features *features;
  Places *places;
  LIST(double) crossings;
  LIST(Stretch) hidden;
} View;

// An edge, and the strip that it sweeps towards the camera. Only a face that meets the strip can
// hide the edge. A box misses it if they are apart along any of three axes.
typedef struct {
  Vector a, b;  // the edge's ends, in the camera's coordinates
  Axes axes;    // in the mesh's: along the edge as it is seen, across it, and away
  Box span;     // of the strip, along those axes
} Strip;

static Vector point_seen(const View *view, uint32_t point) {
  return axes_into(view->camera, view->solid->points.at[point]);
}

static Vector corner_of(const View *view, const Face *face, uint32_t corner) {
  return point_seen(view, view->solid->corners.at[face->first + corner]);
}

static Strip strip_of(const View *view, const Edge *edge) {
  Vector from = view->solid->points.at[edge->from], to = view->solid->points.at[edge->to];
  Axes axes = axes_along(view->camera.z, vector_minus(to, from));
  Vector a = axes_into(axes, from), b = axes_into(axes, to);
  return (Strip){
      point_seen(view, edge->from),
      point_seen(view, edge->to),
      axes,
      {{a.x - GRAZE, a.y - GRAZE, -INFINITY}, {b.x + GRAZE, a.y + GRAZE, MAX(a.z, b.z)}}};
}

static ALWAYS_INLINE bool overlaps(const Box *box, Vector axis, double low, double high) {
  Vector one = {box->low.x * axis.x, box->low.y * axis.y, box->low.z * axis.z},
         other = {box->high.x * axis.x, box->high.y * axis.y, box->high.z * axis.z};
  return MIN(one.x, other.x) + MIN(one.y, other.y) + MIN(one.z, other.z) <= high &&
         MAX(one.x, other.x) + MAX(one.y, other.y) + MAX(one.z, other.z) >= low;
}

static bool strip_meets(const Strip *strip, const Box *box) {
  Vector low = strip->span.low, high = strip->span.high;
  return overlaps(box, strip->axes.y, low.y, high.y) &&
         overlaps(box, strip->axes.x, low.x, high.x) && overlaps(box, strip->axes.z, low.z, high.z);
}

// Stretches too are ordered by the number that they start with.
static int compare_numbers(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Where the line through a and b enters and leaves a face's outline, in order.
static size_t cross_outline(View *view, const Face *face, Vector a, Vector b) {
  double dx = b.x - a.x, dy = b.y - a.y, *crossings = view->crossings.at;
  size_t count = 0;
  Vector last = vector_minus(corner_of(view, face, face->count - 1), a);
  for (uint32_t i = 0; i < face->count; i++) {
    Vector next = vector_minus(corner_of(view, face, i), a);
    double before = dx * last.y - dy * last.x, after = dx * next.y - dy * next.x;
    if ((before > 0) != (after > 0))
      crossings[count++] = (next.x * last.y - next.y * last.x) / (before - after);
    last = next;
  }
  if (count) qsort(crossings, count, sizeof *crossings, compare_numbers);
  return count;
}

static bool hide_behind(View *view, const Face *face, Vector a, Vector b) {
  Vector normal = axes_into(view->camera, face->normal);
  if (fabs(normal.z) < EDGE_ON) return true;
  Vector away = vector_times(normal, normal.z > 0 ? 1 : -1), origin = corner_of(view, face, 0);
  double start = vector_dot(vector_minus(a, origin), away);
  double end = vector_dot(vector_minus(b, origin), away);
  if (MAX(start, end) <= GRAZE + 2 * face->thickness) return true;
  if (!list_reserve(&view->crossings, face->count)) return false;
  Stretch behind = {start < 0 ? start / (start - end) : 0, end < 0 ? start / (start - end) : 1};
  size_t count = cross_outline(view, face, a, b);
  for (size_t i = 0; i + 1 < count; i += 2) {
    Stretch both = {MAX(view->crossings.at[i], behind.from),
                    MIN(view->crossings.at[i + 1], behind.to)};
    if (both.from < both.to && !list_push(&view->hidden, both)) return false;
  }
  return true;
}

static bool find_hidden(View *view, const Strip *strip, const FaceNode *nodes, size_t count) {
  size_t middle = count / 2;
  return !count || !strip_meets(strip, &nodes[middle].box) ||
         (hide_behind(view, &view->solid->faces.at[nodes[middle].face], strip->a, strip->b) &&
          find_hidden(view, strip, nodes, middle) &&
          find_hidden(view, strip, nodes + middle + 1, count - middle - 1));
}

// A slight bend shows in a photograph only where the surface turns away from the camera.
static bool is_faint(const View *view, const Edge *edge) {
  Vector sight = view->camera.z;
  return edge_is_slight(edge) &&
         vector_dot(edge->normals[0], sight) * vector_dot(edge->normals[1], sight) > 0;
}

static bool draw_stretch(View *view, size_t number, const Strip *strip, Stretch stretch) {
  const Solid *solid = view->solid;
  const Edge *edge = &solid->edges.at[number];
  Vector a = vector_between(strip->a, strip->b, stretch.from),
         b = vector_between(strip->a, strip->b, stretch.to);
  size_t first = view->features->count;
  if (!segment_add(view->features, a.x, a.y, b.x, b.y)) return false;
  for (size_t end = 0; view->places && first + end < view->features->count; end++) {
    Vector at = vector_between(solid->points.at[edge->from], solid->points.at[edge->to],
                               end ? stretch.to : stretch.from);
    view->features->at[first + end].type = (uint32_t)(2 * number + end);
    if (is_faint(view, edge)) view->features->at[first + end].strength = FAINT_STRENGTH;
    if (!list_push(view->places, vector_plus(solid->centre, vector_times(at, solid->radius))))
      return false;
  }
  return true;
}

static bool draw_edge(View *view, size_t number) {
  const Solid *solid = view->solid;
  Strip strip = strip_of(view, &solid->edges.at[number]);
  double dx = strip.b.x - strip.a.x, dy = strip.b.y - strip.a.y;
  double least = SLIVER / sqrt(dx * dx + dy * dy), from = 0;
  view->hidden.count = 0;
  if (view->lines == LINES_VISIBLE && !find_hidden(view, &strip, solid->tree.at, solid->tree.count))
    return false;
  if (view->hidden.count)
    qsort(view->hidden.at, view->hidden.count, sizeof(Stretch), compare_numbers);
  for (size_t i = 0; i <= view->hidden.count; i++) {
    bool last = i == view->hidden.count;
    Stretch hidden = last ? (Stretch){1, 1} : view->hidden.at[i];
    if (!last && hidden.to - hidden.from < least / 100) continue;
    if (hidden.from - from > least &&
        !draw_stretch(view, number, &strip, (Stretch){from, hidden.from}))
      return false;
    from = MAX(from, hidden.to);
  }
  return true;
}

bool solid_draw(const Solid *solid, Viewpoint viewpoint, Lines lines, Features *features,
                Places *places) {
  View view = {solid, viewpoint_axes(viewpoint), lines, features, places};
  bool ok = true;
  for (size_t i = 0; ok && i < solid->edges.count; i++) ok = draw_edge(&view, i);
  free(view.crossings.at);
  free(view.hidden.at);
  return ok;
}
