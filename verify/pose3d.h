// Where a solid stands before a pinhole camera, solved from lines (Lowe 1987).
//
// A point of the solid that should fall on a line of the image gives one equation, in its distance
// from that line. Gauss-Newton steps turn the solid about a pivot within it, and move it.
#pragma once

#include "signal/percept.h"
#include "signal/space.h"

// Takes a point of the mesh to the camera's coordinates: turn p + shift.
typedef struct {
  Axes turn;
  Vector shift;
} Pose3d;

static inline Vector pose3d_apply(const Pose3d *pose, Vector point) {
  return vector_plus(axes_into(pose->turn, point), pose->shift);
}

// The direction that a place in the image is seen in.
static inline Vector camera_ray(Camera camera, double x, double y) {
  return vector_unit((Vector){(x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1});
}

// A point's place in the image, with its depth for z.
static inline Vector camera_project(Camera camera, Vector point) {
  double near = 1 / point.z;
  return (Vector){camera.fx * point.x * near + camera.cx, camera.fy * point.y * near + camera.cy,
                  point.z};
}

// The pose that shows a solid along `sight`, with two of its points on two rays.
Pose3d pose3d_between(Vector sight, const Vector points[2], const Vector rays[2]);

// By a small rotation vector about a pivot, both in the camera's coordinates.
void pose3d_turn(Pose3d *pose, Vector rotation, Vector pivot);

enum { FREEDOMS = 6 };

// The normal equations of one step. Set the first three; the rest starts as zeros.
typedef struct {
  Camera camera;
  Pose3d *pose;
  Vector pivot;  // in the camera's coordinates
  double normal[FREEDOMS * (FREEDOMS + 1) / 2], side[FREEDOMS];
  double squared_error;  // before the step, in pixels
} PoseStep;

// Asks that a point of the mesh fall on a line.
void pose_step_add(PoseStep *step, Vector point, Crossing line, double weight);
// Moves the pose. False if it cannot be solved for.
bool pose_step_take(PoseStep *step);

static const DendexStance NO_POSE3D = {NAN, NAN, NAN, NAN, NAN, NAN};

DendexStance pose3d_report(const Pose3d *pose);
