#include "verify/pose3d.h"

#include "base/least_squares.h"

// Where lines leave a freedom open, a turn of a radian costs this many squared pixels, and a move
// of the solid's own distance likewise.
static const double DAMPING = 10;

Pose3d pose3d_between(Vector sight, const Vector points[2], const Vector rays[2]) {
  Vector across = vector_minus(points[1], points[0]), chord = vector_minus(rays[1], rays[0]);
  Axes own = axes_along(sight, across), seen = axes_along(vector_plus(rays[0], rays[1]), chord);
  Pose3d pose = {axes_onto(own, seen)};
  Vector middle = vector_times(seen.z, vector_dot(own.x, across) / vector_length(chord));
  pose.shift =
      vector_minus(middle, axes_into(pose.turn, vector_between(points[0], points[1], 0.5)));
  return pose;
}

void pose_step_add(PoseStep *step, Vector point, Crossing line, double weight) {
  Camera camera = step->camera;
  Vector at = pose3d_apply(step->pose, point);
  // The normal of the plane through the line and the camera.
  Vector plane = {line.normal_x * camera.fx, line.normal_y * camera.fy,
                  line.normal_x * (camera.cx - line.x) + line.normal_y * (camera.cy - line.y)};
  double near = 1 / at.z, error = vector_dot(plane, at) * near;
  Vector slope = vector_times((Vector){plane.x, plane.y, plane.z - error}, near);
  Vector turn = vector_cross(vector_minus(at, step->pivot), slope),
         move = vector_times(slope, step->pivot.z);
  const double row[FREEDOMS] = {turn.x, turn.y, turn.z, move.x, move.y, move.z};
#pragma GCC unroll 6
  for (size_t i = 0; i < FREEDOMS; i++) {
    step->side[i] -= weight * row[i] * error;
    for (size_t j = 0; j <= i; j++) step->normal[packed_at(i, j)] += weight * row[i] * row[j];
  }
  step->squared_error += weight * error * error;
}

// Cayley's form is an exact rotation, and agrees with the rotation vector to second order.
static Vector turned(Vector at, Vector rotation) {
  Vector half = vector_times(rotation, 0.5), swing = vector_cross(half, at);
  return vector_plus(at, vector_times(vector_plus(swing, vector_cross(half, swing)),
                                      2 / (1 + vector_dot(half, half))));
}

void pose3d_turn(Pose3d *pose, Vector rotation, Vector pivot) {
  Vector back = vector_times(rotation, -1);
  pose->turn = (Axes){axes_out_of(pose->turn, turned((Vector){1, 0, 0}, back)),
                      axes_out_of(pose->turn, turned((Vector){0, 1, 0}, back)),
                      axes_out_of(pose->turn, turned((Vector){0, 0, 1}, back))};
  pose->shift = vector_plus(turned(vector_minus(pose->shift, pivot), rotation), pivot);
}

bool pose_step_take(PoseStep *step) {
  for (size_t i = 0; i < FREEDOMS; i++) step->normal[packed_at(i, i)] += DAMPING;
  if (!least_squares_solve(step->normal, FREEDOMS, step->side, 1)) return false;
  const double *change = step->side;
  Pose3d *pose = step->pose;
  pose3d_turn(pose, (Vector){change[0], change[1], change[2]}, step->pivot);
  Vector move = vector_times((Vector){change[3], change[4], change[5]}, step->pivot.z);
  pose->shift = vector_plus(pose->shift, move);
  return isfinite(vector_length(pose->shift));
}

// The rows of 4 q q^T, for the quaternion q, follow from the matrix. The longest is the most exact.
static Vector rotation_of(const Pose3d *pose) {
  Vector x = pose->turn.x, y = pose->turn.y, z = pose->turn.z;
  const double rows[4][4] = {{1 + x.x + y.y + z.z, z.y - y.z, x.z - z.x, y.x - x.y},
                             {z.y - y.z, 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x},
                             {x.z - z.x, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                             {y.x - x.y, x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}};
  int best = 0;
  for (int i = 1; i < 4; i++) best = rows[i][i] > rows[best][best] ? i : best;
  const double *q = rows[best];
  Vector axis = {q[1], q[2], q[3]};
  double sine = vector_length(axis);
  return sine > 0 ? vector_times(axis, copysign(2, q[0]) * atan2(sine, fabs(q[0])) / sine) : axis;
}

DendexStance pose3d_report(const Pose3d *pose) {
  Vector shift = pose->shift, rotation = rotation_of(pose);
  return (DendexStance){shift.x, shift.y, shift.z, rotation.x, rotation.y, rotation.z};
}
