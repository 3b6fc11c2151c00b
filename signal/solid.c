#include "signal/solid.h"

#include "signal/geometry.h"

// In radii. Files round their coordinates, often to a float.
static const double SAME_PLACE = 1e-5, NO_AREA = 1e-9;
// Faces, or edges, that bend by less than about a degree are one.
static const double STRAIGHT_COSINE = 0.99985;

// One face's side.
typedef struct {
  Edge edge;
  uint32_t face;
} Side;

bool solid_close_face(Solid *solid) {
  const Face *last = solid->faces.count ? &solid->faces.at[solid->faces.count - 1] : NULL;
  uint32_t first = last ? last->first + last->count : 0;
  return list_push(&solid->faces, (Face){first, (uint32_t)solid->corners.count - first});
}

static Vector corner_at(const Solid *solid, size_t corner) {
  return solid->points.at[solid->corners.at[corner]];
}

static bool check_mesh(const Solid *solid, Job *job) {
  if (!solid->corners.count) return fail(job, "the mesh is degenerate: it has no faces or lines");
  if (solid->faces.count > MOST_FACES)
    return fail(job, "the mesh has %zu faces, over the limit of %d; simplify it",
                solid->faces.count, MOST_FACES);
  if (solid->corners.count > MOST_CORNERS)
    return fail(job, "the mesh's faces have %zu corners, over the limit of %d; simplify it",
                solid->corners.count, MOST_CORNERS);
  for (size_t i = 0; i < solid->corners.count; i++) {
    if (solid->corners.at[i] >= solid->points.count)
      return fail(job, "a face names vertex %u, but the mesh has only %zu", solid->corners.at[i],
                  solid->points.count);
    if (!(vector_length(corner_at(solid, i)) <= LARGEST_COORDINATE))
      return fail(job, "the mesh's coordinates must be numbers within %g of zero",
                  LARGEST_COORDINATE);
  }
  return true;
}

// About the middle of the bounding box, which does not depend on how faces are divided.
static bool fit_to_ball(Solid *solid, Job *job) {
  Vector low = corner_at(solid, 0), high = low;
  for (size_t i = 0; i < solid->corners.count; i++) {
    Vector at = corner_at(solid, i);
    low = (Vector){MIN(low.x, at.x), MIN(low.y, at.y), MIN(low.z, at.z)};
    high = (Vector){MAX(high.x, at.x), MAX(high.y, at.y), MAX(high.z, at.z)};
  }
  Vector centre = solid->centre = vector_times(vector_plus(low, high), 0.5);
  for (size_t i = 0; i < solid->corners.count; i++)
    solid->radius = fmax(solid->radius, vector_length(vector_minus(corner_at(solid, i), centre)));
  if (solid->radius < 1 / LARGEST_COORDINATE)
    return fail(job, "the mesh is degenerate: all its vertices are in one place");
  for (Vector *at = solid->points.at; at < solid->points.at + solid->points.count; at++)
    *at = vector_times(vector_minus(*at, centre), 1 / solid->radius);
  return true;
}

// A direction along which no likely mesh has many points in a row.
static double skew_of(Vector point) { return vector_dot(point, (Vector){0.6172, 0.5381, 0.574}); }

static int compare_skews(const void *a, const void *b, void *solid) {
  uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
  double apart = skew_of(corner_at(solid, first)) - skew_of(corner_at(solid, second));
  return apart ? (apart > 0) - (apart < 0) : (first > second) - (first < second);
}

// Many files repeat a point for each face that it is in.
static bool weld(Solid *solid) {
  size_t count = solid->corners.count, kept = 0;
  uint32_t *order = calloc(count + 1, sizeof *order);
  Vector *points = calloc(count + 1, sizeof *points);
  if (!order || !points) {
    free(order);
    free(points);
    return false;
  }
  for (uint32_t i = 0; i < count; i++) order[i] = i;
  qsort_r(order, count, sizeof *order, compare_skews, solid);
  for (size_t i = 0; i < count; i++) {
    Vector at = corner_at(solid, order[i]);
    size_t same = kept;
    for (size_t j = kept; j > 0 && skew_of(at) - skew_of(points[j - 1]) <= SAME_PLACE; j--)
      if (vector_length(vector_minus(at, points[j - 1])) <= SAME_PLACE) same = j - 1;
    if (same == kept) points[kept++] = at;
    solid->corners.at[order[i]] = (uint32_t)same;
  }
  free(order);
  free(solid->points.at);
  solid->points.at = points;
  solid->points.count = kept;
  solid->points.room = count;
  return true;
}

static void measure_face(const Solid *solid, Face *face) {
  Vector area = {0};
  for (uint32_t i = 2; i < face->count; i++) {
    Vector origin = corner_at(solid, face->first);
    area =
        vector_plus(area, vector_cross(vector_minus(corner_at(solid, face->first + i - 1), origin),
                                       vector_minus(corner_at(solid, face->first + i), origin)));
  }
  if (vector_length(area) < NO_AREA) return;
  face->normal = vector_times(area, 1 / vector_length(area));
  for (uint32_t i = 1; i < face->count; i++) {
    Vector along = vector_minus(corner_at(solid, face->first + i), corner_at(solid, face->first));
    face->thickness = fmax(face->thickness, fabs(vector_dot(along, face->normal)));
  }
}

static int compare_sides(const void *a, const void *b) {
  Edge first = ((const Side *)a)->edge, second = ((const Side *)b)->edge;
  if (first.from != second.from) return first.from < second.from ? -1 : 1;
  return (first.to > second.to) - (first.to < second.to);
}

static size_t list_sides(const Solid *solid, Side *sides) {
  size_t count = 0;
  for (uint32_t at = 0; at < solid->faces.count; at++) {
    const Face *face = &solid->faces.at[at];
    if (face->count != 2 && vector_length(face->normal) == 0) continue;
    for (uint32_t i = 0; i < face->count; i++) {
      uint32_t a = solid->corners.at[face->first + i];
      uint32_t b = solid->corners.at[face->first + (i + 1) % face->count];
      if (a != b) sides[count++] = (Side){{MIN(a, b), MAX(a, b)}, at};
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

static bool find_edges(Solid *solid) {
  Side *sides = calloc(solid->corners.count, sizeof *sides);
  bool ok = sides;
  size_t count = ok ? list_sides(solid, sides) : 0;
  for (size_t first = 0, end = 0; ok && first < count; first = end) {
    while (end < count && compare_sides(&sides[first], &sides[end]) == 0) end++;
    ok = is_seam(solid, sides + first, end - first) || list_push(&solid->edges, sides[first].edge);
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
  edges[kept] = whole;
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

bool solid_finish(Solid *solid, Job *job) {
  if (!check_mesh(solid, job) || !fit_to_ball(solid, job)) return false;
  if (!weld(solid)) return fail_memory(job);
  for (size_t i = 0; i < solid->faces.count; i++) measure_face(solid, &solid->faces.at[i]);
  if (!find_edges(solid) || !straighten(solid)) return fail_memory(job);
  if (solid->edges.count < 2)
    return fail(job, "the mesh is degenerate: its faces have no area, or no edges that meet");
  return solid->edges.count <= MOST_EDGES ||
         fail(job, "the mesh has %zu edges that bend, over the limit of %d; simplify it",
              solid->edges.count, MOST_EDGES);
}

void solid_free(Solid *solid) {
  free(solid->points.at);
  free(solid->corners.at);
  free(solid->faces.at);
  free(solid->edges.at);
}

bool gallery_add(Gallery *gallery, Solid *solid, const char *name, Job *job) {
  if (list_reserve(&gallery->solids, gallery->solids.count + 1) &&
      names_append(&gallery->names, name))
    return list_push(&gallery->solids, *solid);
  solid_free(solid);
  return fail_memory(job);
}

void gallery_truncate(Gallery *gallery, size_t count) {
  while (gallery->solids.count > count) solid_free(&gallery->solids.at[--gallery->solids.count]);
  names_truncate(&gallery->names, count);
}

void gallery_free(Gallery *gallery) {
  gallery_truncate(gallery, 0);
  free(gallery->solids.at);
  names_free(&gallery->names);
}
