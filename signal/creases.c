#include "signal/creases.h"

#include "base/compiler.h"
#include "base/sort.h"

// Faces, or edges, that bend by less than about a degree are one.
static const double STRAIGHT_COSINE = 0.99985;

// One face's side, from its lower point to its higher.
typedef struct {
  uint32_t from, to, face;
  bool backwards;  // the face runs along it the other way
} Side;

static int compare_sides(const void *a, const void *b) {
  const Side *first = a, *second = b;
  if (first->from != second->from) return first->from < second->from ? -1 : 1;
  return (first->to > second->to) - (first->to < second->to);
}

static size_t list_sides(const Solid *solid, Side *sides) {
  size_t count = 0;
  for (uint32_t at = 0; at < solid->faces.count; at++) {
    const Face *face = &solid->faces.at[at];
    if (face->count != 2 && vector_length(face->normal) == 0) continue;
    for (uint32_t i = 0; i < face->count; i++) {
      uint32_t a = solid->corners.at[face->first + i];
      uint32_t b = solid->corners.at[face->first + (i + 1) % face->count];
      if (a != b) sides[count++] = (Side){MIN(a, b), MAX(a, b), at, a > b};
    }
  }
  qsort(sides, count, sizeof *sides, compare_sides);
  return count;
}

// Whether a side only divides a flat face, whichever way the parts are wound.
static bool is_seam(const Solid *solid, const Side *sides, size_t count) {
  bool flat = count > 1;
  for (size_t i = 1; i < count; i++)
    flat &= fabs(vector_dot(solid->faces.at[sides[0].face].normal,
                            solid->faces.at[sides[i].face].normal)) > STRAIGHT_COSINE;
  return flat;
}

// Two faces are wound alike if they run along their common side in opposite directions.
static Edge edge_of(const Solid *solid, const Side *sides, size_t count) {
  Edge edge = {sides->from, sides->to};
  for (size_t i = 0; count == 2 && i < 2; i++)
    edge.normals[i] = vector_times(solid->faces.at[sides[i].face].normal,
                                   sides[i].backwards == (i == 0) ? -1 : 1);
  return edge;
}

static bool find_edges(Solid *solid) {
  Side *sides = calloc(solid->corners.count, sizeof *sides);
  bool ok = sides;
  size_t count = ok ? list_sides(solid, sides) : 0;
  for (size_t first = 0, end = 0; ok && first < count; first = end) {
    while (end < count && compare_sides(&sides[first], &sides[end]) == 0) end++;
    ok = is_seam(solid, sides + first, end - first) ||
         list_push(&solid->edges, edge_of(solid, sides + first, end - first));
  }
  free(sides);
  return ok;
}

// The first two edges at a point, and the number of all.
typedef struct {
  uint32_t edges[2], count;
} Meeting;

static uint32_t far_end(Edge edge, uint32_t near) {
  return edge.from == near ? edge.to : edge.from;
}

static void straighten_at(Solid *solid, Meeting *meetings, uint32_t point) {
  uint32_t kept = meetings[point].edges[0], dropped = meetings[point].edges[1];
  Edge *edges = solid->edges.at;
  Edge whole = {far_end(edges[kept], point), far_end(edges[dropped], point)};
  Vector in = vector_minus(solid->points.at[point], solid->points.at[whole.from]);
  Vector out = vector_minus(solid->points.at[whole.to], solid->points.at[point]);
  if (vector_dot(in, out) <= STRAIGHT_COSINE * vector_length(in) * vector_length(out)) return;
  edges[kept].from = whole.from;
  edges[kept].to = whole.to;
  edges[dropped] = (Edge){0};
  for (int i = 0; i < 2; i++)
    if (meetings[whole.to].edges[i] == dropped) meetings[whole.to].edges[i] = kept;
}

// A point part way along a straight edge is no vertex.
static bool straighten(Solid *solid) {
  Meeting *meetings = calloc(solid->points.count, sizeof *meetings);
  if (!meetings) return false;
  for (uint32_t i = 0; i < 2 * solid->edges.count; i++) {
    Meeting *meeting = &meetings[i % 2 ? solid->edges.at[i / 2].to : solid->edges.at[i / 2].from];
    if (meeting->count++ < 2) meeting->edges[meeting->count - 1] = i / 2;
  }
  for (uint32_t point = 0; point < solid->points.count; point++)
    if (meetings[point].count == 2) straighten_at(solid, meetings, point);
  size_t kept = 0;
  for (size_t i = 0; i < solid->edges.count; i++)
    if (solid->edges.at[i].from != solid->edges.at[i].to)
      solid->edges.at[kept++] = solid->edges.at[i];
  solid->edges.count = kept;
  free(meetings);
  return true;
}

// Any bend of 40 degrees or more is as plain to see as another, so the longest of those come first.
static float rank_of(const Solid *solid, const Edge *edge) {
  const double sharp_cosine = 0.766, cosine = vector_dot(edge->normals[0], edge->normals[1]);
  Vector along = vector_minus(solid->points.at[edge->to], solid->points.at[edge->from]);
  return (float)(cosine > sharp_cosine ? cosine : -vector_length(along));
}

static bool keep_sharpest(Solid *solid, size_t count) {
  Keys keys = {0};
  Edge *kept = calloc(count, sizeof *kept);
  bool ok = kept && list_resize(&keys, solid->edges.count);
  for (uint32_t i = 0; ok && i < keys.count; i++)
    keys.at[i] = sort_key(rank_of(solid, &solid->edges.at[i]), i);
  if ((ok = ok && keys_sort(&keys))) {
    for (size_t i = 0; i < count; i++) kept[i] = solid->edges.at[(uint32_t)keys.at[i]];
    SWAP(kept, solid->edges.at);
    solid->edges.count = solid->edges.room = count;
  }
  free(kept);
  free(keys.at);
  return ok;
}

// The facets of a curved or rough surface go first, all together, since they break the sharp edges
// that they meet into pieces. A mesh that has little else keeps the sharpest of them.
bool creases_find(Solid *solid) {
  enum { FEWEST_SHARP = 12 };
  if (!find_edges(solid) || !straighten(solid)) return false;
  size_t sharp = 0;
  for (size_t i = 0; i < solid->edges.count; i++) sharp += !edge_is_slight(&solid->edges.at[i]);
  if (solid->edges.count > MOST_EDGES && sharp >= FEWEST_SHARP &&
      !(keep_sharpest(solid, sharp) && straighten(solid)))
    return false;
  return solid->edges.count <= MOST_EDGES || keep_sharpest(solid, MOST_EDGES);
}
