// A view's edges, laid over an edge map as a camera would see them. Lengths are in the map's
// pixels.
#pragma once

#include "verify/pose3d.h"

// A scene at one scale.
typedef struct {
  const EdgeMap *edges;
  EdgeMap lines;  // the scene's segments alone, drawn
  Camera camera;  // in the maps' pixels
} Scale;

enum { MOST_STROKES = 64 };

// The edges of a view that MATCH looks for, by their numbers in it.
typedef struct {
  int count;
  uint16_t at[MOST_STROKES + 1];
} ChosenEdges;

typedef struct {
  const Scale *scale;
  Pose3d pose;
  const Vector *places;  // the two ends of each of the view's edges, on the mesh
  const ChosenEdges *chosen;
} Overlay;

typedef struct {
  Vector from, to;  // on the mesh
  Crossing start;
  float dx, dy, length;
  float depth_ratio;  // its start's over its end's
} ProjectedEdge;

// One of the two ends of each chosen edge, on the mesh.
static inline Vector overlay_end(const Overlay *overlay, int end) {
  return overlay->places[2 * overlay->chosen->at[end / 2] + end % 2];
}

// Whether an edge starts at a point of the mesh.
static inline bool edge_starts_at(Vector from, Vector to, Vector point) {
  Vector along = vector_minus(to, from), apart = vector_minus(point, from);
  return vector_dot(apart, apart) <= 1e-8 * vector_dot(along, along);
}

// An edgel runs along a stroke if they are within 17 degrees.
static const float ALONG_COSINE = 0.956f;

// Projects an edge of the view. False if it is behind the camera, or seen end on, or far outside
// any map.
static inline bool overlay_stroke(const Overlay *overlay, int edge, ProjectedEdge *stroke) {
  const double furthest = 4 * LARGEST_EDGE_MAP;
  Vector from = overlay->places[2 * (size_t)edge], to = overlay->places[2 * (size_t)edge + 1];
  Vector a = camera_project(overlay->scale->camera, pose3d_apply(&overlay->pose, from)),
         b = camera_project(overlay->scale->camera, pose3d_apply(&overlay->pose, to));
  double dx = b.x - a.x, dy = b.y - a.y, length = sqrt(dx * dx + dy * dy);
  if (!(a.z > 0 && b.z > 0 && length >= 1 && length + fabs(a.x) + fabs(a.y) < furthest))
    return false;
  *stroke = (ProjectedEdge){from,
                            to,
                            {(float)a.x, (float)a.y, (float)(-dy / length), (float)(dx / length)},
                            (float)dx,
                            (float)dy,
                            (float)length,
                            (float)fmin(a.z / b.z, furthest)};
  return true;
}

// The middle of one of `count` equal parts.
static inline float sample_share(int sample, int count) {
  return ((float)sample + 0.5f) / (float)count;
}

static inline Crossing stroke_at(const ProjectedEdge *stroke, float share, float aside) {
  Crossing at = stroke->start;
  at.x += share * stroke->dx + aside * at.normal_x;
  at.y += share * stroke->dy + aside * at.normal_y;
  return at;
}

// How far along a stroke a place is.
static inline float stroke_along(const ProjectedEdge *stroke, Crossing at) {
  Crossing from = stroke->start;
  return (at.x - from.x) * from.normal_y - (at.y - from.y) * from.normal_x;
}

// How far to its side a place is.
static inline float stroke_aside(const ProjectedEdge *stroke, Crossing at) {
  Crossing from = stroke->start;
  return (at.x - from.x) * from.normal_x + (at.y - from.y) * from.normal_y;
}

static inline bool stroke_is_near(const ProjectedEdge *stroke, Crossing at, float across,
                                  float beyond) {
  float along = stroke_along(stroke, at);
  return (fabsf(stroke_aside(stroke, at)) <= across) & (along >= -beyond) &
         (along <= stroke->length + beyond);
}

// The line at right angles, through the same place.
static inline Crossing squared_off(Crossing line) {
  return (Crossing){line.x, line.y, line.normal_y, -line.normal_x};
}

// The point of the mesh that is seen there. Perspective crowds the far end.
static inline Vector stroke_point(const ProjectedEdge *stroke, float share) {
  float near = share * stroke->depth_ratio;
  return vector_between(stroke->from, stroke->to, near / (near + 1 - share));
}

// About a point of the mesh.
static inline PoseStep pose_step_about(Overlay *overlay, Vector pivot) {
  return (PoseStep){overlay->scale->camera, &overlay->pose, pose3d_apply(&overlay->pose, pivot)};
}

// Where the chosen edges lie: their ends' mean on the mesh and in the camera's sight, and their RMS
// distance from it in the mesh's units and in pixels.
typedef struct {
  Vector middle, ray;
  double radius, pixels;
} Footprint;

Footprint overlay_footprint(const Overlay *overlay);

// Draws the edges towards the edgels within reach of them. False if too few find any.
bool overlay_snap(const EdgeMap *edges, Overlay *overlay, Vector pivot, float reach);
