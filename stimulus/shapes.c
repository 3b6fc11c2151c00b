#include "stimulus/shapes.h"

#include <math.h>

typedef enum { FORM_PRISM, FORM_PYRAMID, FORM_DIPYRAMID } Form;

// A base in the x-y plane, raised along z.
typedef struct {
  const char *name;
  Form form;
  double height;
  uint32_t corners;
  double base[8][2];
} Recipe;

static const Recipe recipes[SHAPES] = {
    {"tetrahedron", FORM_PYRAMID, M_SQRT2, 3, {{1, 0}, {-0.5, 0.8660254}, {-0.5, -0.8660254}}},
    {"pyramid", FORM_PYRAMID, 1.5, 4, {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}},
    {"octahedron", FORM_DIPYRAMID, 1, 4, {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}},
    {"wedge", FORM_PRISM, 1.5, 3, {{0, 0}, {2, 0}, {0, 1}}},
    {"cube", FORM_PRISM, 1, 4, {{0, 0}, {1, 0}, {1, 1}, {0, 1}}},
    {"house", FORM_PRISM, 3, 5, {{0, 0}, {1, -1}, {2, 0}, {2, 1.5}, {0, 1.5}}},
    {"ell", FORM_PRISM, 1, 6, {{0, 0}, {1, 0}, {1, 2}, {2, 2}, {2, 3}, {0, 3}}},
    {"tee", FORM_PRISM, 1, 8, {{0, 0}, {3, 0}, {3, 1}, {2, 1}, {2, 3}, {1, 3}, {1, 1}, {0, 1}}},
    {"channel", FORM_PRISM, 2, 8, {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 0}, {3, 0}, {3, 2}, {0, 2}}},
    {"stairs", FORM_PRISM, 2, 8, {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {3, 2}, {3, 3}, {0, 3}}},
};

static bool add_face(Solid *solid, const uint32_t *corners, size_t count) {
  return list_append(&solid->corners, corners, count) && solid_close_face(solid);
}

static Vector draw_step(Vector last, Random *random) {
  const double sharpest = -0.8660254;  // the cosine of 150 degrees
  for (;;) {
    Vector step;
    step.x = random_between(random, -1, 1);
    step.y = random_between(random, -1, 1);
    step.z = random_between(random, -1, 1);
    if (vector_dot(step, last) >= sharpest * sqrt(vector_dot(step, step) * vector_dot(last, last)))
      return step;
  }
}

bool shape_paperclip(Solid *solid, int vertices, Random *random) {
  Vector at = {0}, step = {0};
  for (uint32_t i = 0; i < (uint32_t)vertices; i++) {
    if (!list_push(&solid->points, at) || (i && !add_face(solid, (uint32_t[]){i - 1, i}, 2)))
      return false;
    step = draw_step(step, random);
    at = vector_plus(at, step);
  }
  return true;
}

const char *shape_name(int shape) { return recipes[shape].name; }

static bool add_outline(Solid *solid, const Recipe *recipe, double z, bool filled) {
  for (uint32_t i = 0; i < recipe->corners; i++)
    if ((filled && !list_push(&solid->corners, (uint32_t)solid->points.count)) ||
        !list_push(&solid->points, (Vector){recipe->base[i][0], recipe->base[i][1], z}))
      return false;
  return !filled || solid_close_face(solid);
}

static bool add_apex(Solid *solid, uint32_t corners, double z) {
  uint32_t apex = (uint32_t)solid->points.count;
  for (uint32_t i = 0; i < corners; i++)
    if (!add_face(solid, (uint32_t[]){i, (i + 1) % corners, apex}, 3)) return false;
  return list_push(&solid->points, (Vector){0, 0, z});
}

bool shape_make(Solid *solid, int shape) {
  const Recipe *recipe = &recipes[shape];
  uint32_t n = recipe->corners;
  if (!add_outline(solid, recipe, 0, recipe->form != FORM_DIPYRAMID)) return false;
  if (recipe->form != FORM_PRISM)
    return add_apex(solid, n, recipe->height) &&
           (recipe->form == FORM_PYRAMID || add_apex(solid, n, -recipe->height));
  if (!add_outline(solid, recipe, recipe->height, true)) return false;
  for (uint32_t i = 0; i < n; i++)
    if (!add_face(solid, (uint32_t[]){i, (i + 1) % n, n + (i + 1) % n, n + i}, 4)) return false;
  return true;
}
