#include "signal/solid.h"

#include "base/sort.h"
#include "signal/creases.h"
#include "signal/geometry.h"

// In radii. Files round their coordinates, often to a float.
static const double SAME_PLACE = 1e-5, NO_AREA = 1e-9;

bool solid_close_face(Solid *solid) {
  const Face *last = solid->faces.count ? &solid->faces.at[solid->faces.count - 1] : NULL;
  uint32_t first = last ? last->first + last->count : 0;
  return list_push(&solid->faces, (Face){first, (uint32_t)solid->corners.count - first});
}

static Vector corner_at(const Solid *solid, size_t corner) {
  return solid->points.at[solid->corners.at[corner]];
}

static const Box NO_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static Vector box_middle(Box box) { return vector_times(vector_plus(box.low, box.high), 0.5); }

static Box box_around(Box a, Box b) {
  return (Box){{MIN(a.low.x, b.low.x), MIN(a.low.y, b.low.y), MIN(a.low.z, b.low.z)},
               {MAX(a.high.x, b.high.x), MAX(a.high.y, b.high.y), MAX(a.high.z, b.high.z)}};
}

static Box box_of(const Solid *solid, size_t first_corner, size_t count) {
  Box box = NO_BOX;
  for (size_t i = first_corner; i < first_corner + count; i++)
    box = box_around(box, (Box){corner_at(solid, i), corner_at(solid, i)});
  return box;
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
  Vector centre = solid->centre = box_middle(box_of(solid, 0, solid->corners.count));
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

// Orders a run of faces by their middles, along the axis on which those spread furthest, and then
// each half likewise. Gives the box that holds them all.
static Box build_subtree(const Box *boxes, uint64_t *keys, size_t count, uint64_t *spare,
                         FaceNode *nodes) {
  if (!count) return NO_BOX;
  Box middles = NO_BOX;
  for (size_t i = 0; i < count; i++) {
    Vector at = box_middle(boxes[(uint32_t)keys[i]]);
    middles = box_around(middles, (Box){at, at});
  }
  Vector size = vector_minus(middles.high, middles.low);
  Vector axis = size.x >= MAX(size.y, size.z) ? (Vector){1, 0, 0}
                : size.y >= size.z            ? (Vector){0, 1, 0}
                                              : (Vector){0, 0, 1};
  for (size_t i = 0; i < count; i++)
    keys[i] =
        sort_key((float)vector_dot(box_middle(boxes[(uint32_t)keys[i]]), axis), (uint32_t)keys[i]);
  sort_keys(keys, count, spare);
  size_t middle = count / 2, next = middle + 1;
  uint32_t face = (uint32_t)keys[middle];
  Box halves = box_around(build_subtree(boxes, keys, middle, spare, nodes),
                          build_subtree(boxes, keys + next, count - next, spare, nodes + next));
  nodes[middle] = (FaceNode){face, box_around(halves, boxes[face])};
  return nodes[middle].box;
}

static bool build_face_tree(Solid *solid) {
  size_t count = solid->faces.count;
  Box *boxes = calloc(count, sizeof *boxes);
  uint64_t *keys = calloc(2 * count, sizeof *keys);
  bool ok = boxes && keys && list_resize(&solid->tree, count);
  for (size_t i = 0; ok && i < count; i++) {
    boxes[i] = box_of(solid, solid->faces.at[i].first, solid->faces.at[i].count);
    keys[i] = i;
  }
  if (ok) build_subtree(boxes, keys, count, keys + count, solid->tree.at);
  free(boxes);
  free(keys);
  return ok;
}

bool solid_finish(Solid *solid, Job *job) {
  if (!check_mesh(solid, job) || !fit_to_ball(solid, job)) return false;
  if (!weld(solid)) return fail_memory(job);
  for (size_t i = 0; i < solid->faces.count; i++) measure_face(solid, &solid->faces.at[i]);
  if (!creases_find(solid) || !build_face_tree(solid)) return fail_memory(job);
  return solid->edges.count >= 2 ||
         fail(job, "the mesh is degenerate: its faces have no area, or no edges that meet");
}

void solid_free(Solid *solid) {
  free(solid->points.at);
  free(solid->corners.at);
  free(solid->faces.at);
  free(solid->edges.at);
  free(solid->tree.at);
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
