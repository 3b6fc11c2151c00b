// An edge that passes behind something stops at a T-junction: one line passes across it, and is
// seen on both sides. Such a stop speaks for the view, and hides the vertex that the edge leads to.
// An edge that stops at a corner, or in a blank, does neither.
#include "verify/gaps.h"

// Where the ends of edges meet on the mesh. A lone end is where the solid hides its own edge.
typedef struct {
  int degree;
  bool reached;  // an edge is seen all the way to it
  bool hidden;
} Vertex;

static int count_of(Samples samples) { return __builtin_popcountll(samples); }

static bool is_seen_at_next_scale(const Scale *scales, const Scale *own, Crossing at) {
  const EdgeMap *map = own->edges;
  double x = map->left + map->pixel * at.x, y = map->top + map->pixel * at.y;
  for (const Scale *other = scales; other->edges; other++) {
    if (labs(other - own) != 1) continue;
    Crossing there = edges_place(other->edges, x, y);
    if (edgel_on(other->edges, (Crossing){there.x, there.y, at.normal_x, at.normal_y})) return true;
  }
  return false;
}

// A gap of one sample is closed. A run of under four is then dropped, since texture gives those.
static Trail trail_of(const Scale *scales, const Scale *own, const EdgeSupport *edge) {
  const float margin = 3;
  Trail trail = {edge->found | edge->repeated};
  for (int i = 0; i < edge->samples; i++) {
    if (trail.seen >> i & 1) continue;
    Crossing at = stroke_at(&edge->stroke, sample_share(i, edge->samples), 0);
    if (MIN(at.x, at.y) < margin || at.x > (float)own->edges->width - margin ||
        at.y > (float)own->edges->height - margin)
      trail.outside |= (Samples)1 << i;
    else if (is_seen_at_next_scale(scales, own, at))
      trail.seen |= (Samples)1 << i;
  }
  Samples closed = trail.seen | (trail.seen << 1 & trail.seen >> 1);
  Samples starts = closed & closed >> 1 & closed >> 2 & closed >> 3;
  trail.seen = edge->samples < 8 ? closed : starts | starts << 1 | starts << 2 | starts << 3;
  trail.outside &= ~trail.seen;
  trail.share = (float)count_of(trail.seen) / (float)edge->samples;
  trail.unseen =
      1 - (float)count_of(trail.seen | trail.outside | edge->repeated) / (float)edge->samples;
  trail.gaps[0] = trail.seen ? __builtin_ctzll(trail.seen) : edge->samples;
  trail.gaps[1] = trail.seen ? edge->samples - 64 + __builtin_clzll(trail.seen) : edge->samples;
  return trail;
}

static Vector end_of(const Support *support, int end) {
  const ProjectedEdge *stroke = &support->edges[end / 2].stroke;
  return end % 2 ? stroke->to : stroke->from;
}

// A vertex goes by the number of its first end.
static void join_ends(const Support *support, Trail *trails, Vertex *vertices) {
  for (int end = 0; end < 2 * support->count; end++) {
    Vector at = end_of(support, end), far = end_of(support, end ^ 1);
    int first = 0;
    while (first < end && !edge_starts_at(at, far, end_of(support, first))) first++;
    trails[end / 2].vertices[end % 2] = first;
    vertices[first].degree++;
  }
}

// Whether another edge of the solid carries an edge's line on past one end.
static bool is_carried_on(const Support *support, int edge, int end) {
  const float pixels = 7;
  const ProjectedEdge *own = &support->edges[edge].stroke;
  Crossing at = stroke_at(own, end ? 1 + pixels / own->length : -pixels / own->length, 0);
  for (int i = 0; i < support->count; i++) {
    const ProjectedEdge *other = &support->edges[i].stroke;
    if (i != edge && stroke_is_near(other, at, 3, 0) &&
        fabsf(other->start.normal_x * at.normal_x + other->start.normal_y * at.normal_y) > 0.9f)
      return true;
  }
  return false;
}

static float cosine_between(const Edgel *a, const Edgel *b) {
  return a->normal_x * b->normal_x + a->normal_y * b->normal_y;
}

// An edgel of a line that leaves a stroke to one side, near a place on it, or NULL.
static const Edgel *line_leaving(const EdgeMap *map, const ProjectedEdge *stroke, float share,
                                 float side) {
  const float cosine = 0.4f;
  Crossing inner = squared_off(stroke_at(stroke, share, 3.5f * side)),
           outer = squared_off(stroke_at(stroke, share, 6 * side));
  const Edgel *near = edges_across(map, inner, 7, cosine),
              *far = edges_across(map, outer, 10, cosine);
  return near && far && cosine_between(near, far) > 0.9f ? far : NULL;
}

static bool is_t_junction(const EdgeMap *map, const ProjectedEdge *stroke, float share) {
  const Edgel *left = line_leaving(map, stroke, share, -1),
              *right = line_leaving(map, stroke, share, 1);
  return left && right && fabsf(cosine_between(left, right)) > 0.93f;
}

// The share of samples past one end that find the line going on. Texture has edgels everywhere, so
// these must fit closely.
static float share_beyond(const EdgeMap *map, const ProjectedEdge *stroke, int end) {
  enum { SAMPLES = 6 };
  const float reach = 1, cosine = 0.985f;
  int hits = 0;
  for (int i = 0; i < SAMPLES; i++) {
    float beyond = (float)(4 + 2 * i) / stroke->length;
    hits +=
        edges_across(map, stroke_at(stroke, end ? 1 + beyond : -beyond, 0), reach, cosine) != NULL;
  }
  return (float)hits / SAMPLES;
}

// Sees whether an edge reaches one of its vertices, or is hidden on the way.
static void follow_to_end(const EdgeMap *map, const EdgeSupport *edge, const Trail *trail, int end,
                          Vertex *vertex, Cues *cues) {
  enum { SHORTEST_EDGE = 12, FEWEST_SEEN = 6 };
  const ProjectedEdge *stroke = &edge->stroke;
  bool outside = trail->outside >> (end ? edge->samples - 1 : 0) & 1;
  vertex->hidden |= outside;
  if (outside || !trail->seen || vertex->degree < 2 || stroke->length < SHORTEST_EDGE) return;
  float gap = (float)trail->gaps[end] / (float)edge->samples;
  if (gap * stroke->length <= MAX(5, 0.08f * stroke->length)) {
    vertex->reached |= 2 * count_of(edge->repeated) < edge->samples;
  } else if (count_of(trail->seen) >= FEWEST_SEEN &&
             is_t_junction(map, stroke, end ? 1 - gap : gap)) {
    vertex->hidden = true;
    cues->occlusions++;
  }
}

// An edge that is never seen, and has one hidden vertex, is taken to be hidden to its other.
static void spread_hiding(const Trail *trail, Vertex *vertices) {
  Vertex *a = &vertices[trail->vertices[0]], *b = &vertices[trail->vertices[1]];
  if (trail->seen || !(a->hidden || b->hidden)) return;
  a->hidden |= !a->reached;
  b->hidden |= !b->reached;
}

void gaps_find(const Overlay *overlay, const Support *support, const Scale *scales, Trail *trails,
               Cues *cues) {
  const EdgeMap *map = overlay->scale->edges;
  int count = support->count;
  Vertex vertices[2 * MOST_STROKES] = {0};
  for (int i = 0; i < count; i++) trails[i] = trail_of(scales, overlay->scale, &support->edges[i]);
  join_ends(support, trails, vertices);
  for (int i = 0; i < count; i++)
    for (int end = 0; end < 2; end++) {
      const EdgeSupport *edge = &support->edges[i];
      follow_to_end(map, edge, &trails[i], end, &vertices[trails[i].vertices[end]], cues);
      if (!is_carried_on(support, i, end))
        cues->overshoots += squared(share_beyond(map, &edge->stroke, end), 0);
    }
  for (int i = 0; i < count; i++) spread_hiding(&trails[i], vertices);
  for (const Vertex *vertex = vertices; vertex < vertices + 2 * count; vertex++)
    cues->loose += vertex->degree >= 2 && !vertex->reached && !vertex->hidden;
}
