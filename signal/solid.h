// Solids: wire frames, and the faces that can hide them.
#pragma once

#include <stdint.h>

#include "base/job.h"
#include "base/names.h"
#include "signal/space.h"

enum { MOST_FACES = 200000, MOST_CORNERS = 1000000, MOST_EDGES = 2000 };

// A polygon, which need not be convex. One of two corners is a bare wire.
typedef struct {
  uint32_t first, count;  // in `corners`
  Vector normal;          // zero if it has no area
  double thickness;       // how far it is from flat
} Face;

typedef struct {
  uint32_t from, to;
  Vector normals[2];  // of its faces, on the same side of the surface; zeros unless it has two
} Edge;

// Whether its faces bend by 15 degrees or less, as the facets of a curved surface do.
static inline bool edge_is_slight(const Edge *edge) {
  return vector_dot(edge->normals[0], edge->normals[1]) > 0.9657;
}

typedef struct {
  Vector low, high;
} Box;

// A tree of faces is laid out as a kd-tree is: the middle node of a run divides it. That node's box
// holds all the faces of the run.
typedef struct {
  uint32_t face;
  Box box;
} FaceNode;

// All zeros is empty.
typedef struct {
  LIST(Vector) points;
  LIST(uint32_t) corners;
  LIST(Face) faces;
  LIST(Edge) edges;
  LIST(FaceNode) tree;
  // In the mesh's own coordinates.
  Vector centre;
  double radius;
} Solid;

// Makes a face of the corners added since the last. Fails only for lack of memory.
bool solid_close_face(Solid *solid);

// Fits the points to the unit ball and finds the edges, or says why the mesh is no use.
bool solid_finish(Solid *solid, Job *job);

void solid_free(Solid *solid);

// Named solids. All zeros is empty.
typedef struct {
  LIST(Solid) solids;
  Names names;
} Gallery;

// Takes a finished solid, and frees it on failure.
bool gallery_add(Gallery *gallery, Solid *solid, const char *name, Job *job);
void gallery_truncate(Gallery *gallery, size_t count);
void gallery_free(Gallery *gallery);
