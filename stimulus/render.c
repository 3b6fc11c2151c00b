// Hidden lines are removed exactly: each face hides the stretches of an edge that lie inside its
// outline and behind its plane, and what no face hides is drawn.
#include "stimulus/render.h"

#include "signal/drawing.h"

// In radii. Rounding leaves slivers where faces meet, and lets a face graze its own edges.
static const double SLIVER = 1e-4, GRAZE = 2e-5, EDGE_ON = 1e-9;

// Part of an edge, from 0 at its start to 1 at its end.
typedef struct {
  double from, to;
} Stretch;

// A face as the camera sees it. Its normal points away.
typedef struct {
  const Face *face;
  Vector normal, low, high;
} Screen;

typedef struct {
  const Solid *solid;
  Features *features;
  Places *places;
  LIST(Vector) points;
  LIST(Screen) screens;
  LIST(double) crossings;
  LIST(Stretch) hidden;
} View;

static Vector corner_of(const View *view, const Face *face, uint32_t corner) {
  return view->points.at[view->solid->corners.at[face->first + corner]];
}

static void add_screen(View *view, const Face *face, Vector normal) {
  if (fabs(normal.z) < EDGE_ON) return;
  Vector low = corner_of(view, face, 0), high = low;
  for (uint32_t i = 1; i < face->count; i++) {
    Vector at = corner_of(view, face, i);
    low = (Vector){MIN(low.x, at.x), MIN(low.y, at.y), MIN(low.z, at.z)};
    high = (Vector){MAX(high.x, at.x), MAX(high.y, at.y), MAX(high.z, at.z)};
  }
  view->screens.at[view->screens.count++] =
      (Screen){face, vector_times(normal, normal.z > 0 ? 1 : -1), low, high};
}

// Where the line through a and b enters and leaves a face's outline, in order.
static size_t cross_outline(View *view, const Face *face, Vector a, Vector b) {
  double dx = b.x - a.x, dy = b.y - a.y, *crossings = view->crossings.at;
  size_t count = 0;
  Vector last = vector_minus(corner_of(view, face, face->count - 1), a);
  for (uint32_t i = 0; i < face->count; i++) {
    Vector next = vector_minus(corner_of(view, face, i), a);
    double before = dx * last.y - dy * last.x, after = dx * next.y - dy * next.x;
    if ((before > 0) != (after > 0)) {
      size_t at = count++;
      crossings[at] = (next.x * last.y - next.y * last.x) / (before - after);
      for (; at && crossings[at] < crossings[at - 1]; at--) SWAP(crossings[at], crossings[at - 1]);
    }
    last = next;
  }
  return count;
}

static bool hide(View *view, Stretch stretch) {
  if (!list_push(&view->hidden, stretch)) return false;
  Stretch *all = view->hidden.at;
  for (size_t at = view->hidden.count - 1; at && all[at].from < all[at - 1].from; at--)
    SWAP(all[at], all[at - 1]);
  return true;
}

static bool hide_behind(View *view, const Screen *screen, Vector a, Vector b) {
  Vector origin = corner_of(view, screen->face, 0);
  double start = vector_dot(vector_minus(a, origin), screen->normal);
  double end = vector_dot(vector_minus(b, origin), screen->normal);
  if (MAX(start, end) <= GRAZE + 2 * screen->face->thickness) return true;
  Stretch behind = {start < 0 ? start / (start - end) : 0, end < 0 ? start / (start - end) : 1};
  size_t count = cross_outline(view, screen->face, a, b);
  for (size_t i = 0; i + 1 < count; i += 2) {
    Stretch both = {MAX(view->crossings.at[i], behind.from),
                    MIN(view->crossings.at[i + 1], behind.to)};
    if (both.from < both.to && !hide(view, both)) return false;
  }
  return true;
}

static bool find_hidden(View *view, Vector a, Vector b) {
  Vector low = {MIN(a.x, b.x), MIN(a.y, b.y), 0};
  Vector high = {MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)};
  view->hidden.count = 0;
  for (size_t i = 0; i < view->screens.count; i++) {
    const Screen *screen = &view->screens.at[i];
    bool near = (screen->low.x <= high.x) & (screen->high.x >= low.x) & (screen->low.y <= high.y) &
                (screen->high.y >= low.y) & (screen->low.z < high.z);
    if (near && !hide_behind(view, screen, a, b)) return false;
  }
  return true;
}

static bool draw_stretch(View *view, size_t number, Stretch stretch) {
  const Solid *solid = view->solid;
  Edge edge = solid->edges.at[number];
  Vector a = vector_between(view->points.at[edge.from], view->points.at[edge.to], stretch.from),
         b = vector_between(view->points.at[edge.from], view->points.at[edge.to], stretch.to);
  size_t first = view->features->count;
  if (!segment_add(view->features, a.x, a.y, b.x, b.y)) return false;
  for (size_t end = 0; view->places && first + end < view->features->count; end++) {
    Vector at = vector_between(solid->points.at[edge.from], solid->points.at[edge.to],
                               end ? stretch.to : stretch.from);
    view->features->at[first + end].type = (uint32_t)(2 * number + end);
    if (!list_push(view->places, vector_plus(solid->centre, vector_times(at, solid->radius))))
      return false;
  }
  return true;
}

static bool draw_edge(View *view, size_t number) {
  Edge edge = view->solid->edges.at[number];
  Vector a = view->points.at[edge.from], b = view->points.at[edge.to];
  double dx = b.x - a.x, dy = b.y - a.y, least = SLIVER / sqrt(dx * dx + dy * dy), from = 0;
  if (!find_hidden(view, a, b)) return false;
  for (size_t i = 0; i <= view->hidden.count; i++) {
    bool last = i == view->hidden.count;
    Stretch hidden = last ? (Stretch){1, 1} : view->hidden.at[i];
    if (!last && hidden.to - hidden.from < least / 100) continue;
    if (hidden.from - from > least && !draw_stretch(view, number, (Stretch){from, hidden.from}))
      return false;
    from = MAX(from, hidden.to);
  }
  return true;
}

bool solid_draw(const Solid *solid, Viewpoint viewpoint, Lines lines, Features *features,
                Places *places) {
  View view = {solid, features, places};
  Axes camera = viewpoint_axes(viewpoint);
  bool ok = list_resize(&view.points, solid->points.count) &&
            list_reserve(&view.screens, solid->faces.count) &&
            list_reserve(&view.crossings, solid->corners.count);
  for (size_t i = 0; ok && i < solid->points.count; i++)
    view.points.at[i] = axes_into(camera, solid->points.at[i]);
  for (size_t i = 0; ok && lines == LINES_VISIBLE && i < solid->faces.count; i++)
    add_screen(&view, &solid->faces.at[i], axes_into(camera, solid->faces.at[i].normal));
  for (size_t i = 0; ok && i < solid->edges.count; i++) ok = draw_edge(&view, i);
  free(view.points.at);
  free(view.screens.at);
  free(view.crossings.at);
  free(view.hidden.at);
  return ok;
}
