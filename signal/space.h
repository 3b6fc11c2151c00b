// Geometry in three dimensions.
#pragma once

#include <math.h>

typedef struct {
  double x, y, z;
} Vector;

static inline Vector vector_minus(Vector a, Vector b) {
  return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Vector vector_plus(Vector a, Vector b) {
  return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Vector vector_times(Vector a, double by) {
  return (Vector){a.x * by, a.y * by, a.z * by};
}
static inline double vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vector vector_cross(Vector a, Vector b) {
  return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double vector_length(Vector a) { return sqrt(vector_dot(a, a)); }
static inline Vector vector_unit(Vector a) { return vector_times(a, 1 / vector_length(a)); }
static inline Vector vector_between(Vector a, Vector b, double share) {
  return vector_plus(a, vector_times(vector_minus(b, a), share));
}

// A right-handed frame. As the rows of a matrix, it is the rotation into that frame.
typedef struct {
  Vector x, y, z;
} Axes;

// The frame whose z axis is along `z`, and whose x axis is as near to `x` as it can be.
static inline Axes axes_along(Vector z, Vector x) {
  Vector y = vector_unit(vector_cross(z, x));
  z = vector_unit(z);
  return (Axes){vector_cross(y, z), y, z};
}

static inline Vector axes_into(Axes axes, Vector at) {
  return (Vector){vector_dot(axes.x, at), vector_dot(axes.y, at), vector_dot(axes.z, at)};
}

static inline Vector axes_out_of(Axes axes, Vector at) {
  return vector_plus(vector_plus(vector_times(axes.x, at.x), vector_times(axes.y, at.y)),
                     vector_times(axes.z, at.z));
}

// The rotation that lays one frame on another.
static inline Axes axes_onto(Axes from, Axes to) {
  return (Axes){axes_out_of(from, (Vector){to.x.x, to.y.x, to.z.x}),
                axes_out_of(from, (Vector){to.x.y, to.y.y, to.z.y}),
                axes_out_of(from, (Vector){to.x.z, to.y.z, to.z.z})};
}
