#include "signal/viewing.h"

#include "signal/geometry.h"

const Param viewing_params[] = {
    {PARAM(Viewing, count), PARAM_INTEGER, "200", "Views learned of each mesh file.", 1, 1e7},
    {PARAM(Viewing, layout), PARAM_CHOICE, "random",
     "Where training views lie on the viewing sphere. `even` tessellates it.",
     .choices = CHOICES("random", "even", "listed")},
    {PARAM(Viewing, azimuths), PARAM_REALS, "0",
     "`listed`: each view's turn about the y axis, in degrees.", -720, 720},
    {PARAM(Viewing, elevations), PARAM_REALS, "0",
     "`listed`: each view's height above the x-z plane, in degrees. The shorter list repeats.",
     -720, 720},
    {PARAM(Viewing, lines), PARAM_CHOICE, "visible",
     "Whether hidden lines are removed, or solids are see-through.",
     .choices = CHOICES("visible", "all")},
    {PARAM(Viewing, noise), PARAM_REAL, "0",
     "The standard deviation of noise on the ends in a mesh file's views, in its radii.", 0, 1},
    {0},
};

Axes viewpoint_axes(Viewpoint viewpoint) {
  double azimuth = radians(viewpoint.azimuth), elevation = radians(viewpoint.elevation);
  Vector x = {cos(azimuth), 0, sin(azimuth)};
  Vector z = {-sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
  return (Axes){x, vector_cross(z, x), z};
}

double viewpoints_cosine(Viewpoint a, Viewpoint b) {
  double first = radians(a.elevation), second = radians(b.elevation);
  return sin(first) * sin(second) + cos(first) * cos(second) * cos(radians(a.azimuth - b.azimuth));
}
