#include "signal/viewing.h"

#include "signal/geometry.h"

static const Param params[] = {
    {KEY(views, Viewing, count), PARAM_INTEGER, "200", "Views learned of each mesh file.", 1, 1e7},
    {KEY(views, Viewing, layout), PARAM_CHOICE, "random",
     "Where training views lie on the viewing sphere. `even` tessellates it.",
     .choices = CHOICES("random", "even", "listed")},
    {KEY(views, Viewing, azimuths), PARAM_REALS, "0",
     "`listed`: each view's turn about the y axis, in degrees.", -720, 720},
    {KEY(views, Viewing, elevations), PARAM_REALS, "0",
     "`listed`: each view's height above the x-z plane, in degrees. The shorter list repeats.",
     -720, 720},
    {KEY(views, Viewing, lines), PARAM_CHOICE, "visible",
     "Whether hidden lines are removed, or solids are see-through.",
     .choices = CHOICES("visible", "all")},
    {KEY(views, Viewing, noise), PARAM_REAL, "0",
     "The standard deviation of noise on the ends in a mesh file's views, in its radii.", 0, 1,
     .needs = FREE_FIXATIONS},
    {0},
};

const Stage viewing_stage = {"views", "How meshes become flat views.", .params = params};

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
