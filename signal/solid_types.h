// What a solid is made of. signal/solid.h builds one.
#pragma once

#include <stdint.h>

#include "base/memory.h"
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
