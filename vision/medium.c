// In a drawing, all the contrast lies along a few sharp edges, and the rest is paper or even ink. A
// photograph also has shading and texture between its edges.
#include "vision/medium.h"

#include "base/sort.h"
#include "io/pixels.h"
#include "signal/pyramid.h"

enum { SAMPLED = 9, LONGEST_SIDE = 200, CELL = 3 };
// As shares of an image's strongest gradients: an edge, and the least that is shading.
static const float EDGE = 0.35f, SHADING = 0.07f;
// A photograph has at least this many cells of shading, away from edges, for each cell of edge.
static const double PHOTOGRAPH = 0.15;

// The strongest gradient in each cell, and then in them all.
static float find_gradients(const Octave *octave, int columns, int rows, float *cells) {
  float strongest = 0;
  for (int y = 1; y < MIN(rows * CELL, octave->height - 1); y++)
    for (int x = 1; x < MIN(columns * CELL, octave->width - 1); x++) {
      const float *at = octave->levels[0] + (ptrdiff_t)y * octave->width + x;
      float *cell = &cells[y / CELL * columns + x / CELL];
      *cell = fmaxf(*cell, hypotf(at[1] - at[-1], at[octave->width] - at[-octave->width]));
      strongest = fmaxf(strongest, *cell);
    }
  return strongest;
}

// Paper has grain, but it covers most of the image, and is much the same everywhere. `calm` are the
// gradients of the cells that are away from edges, and `spare` has room for as many.
static bool is_paper(uint64_t *calm, size_t count, size_t cells, uint64_t *spare) {
  sort_keys(calm, count, spare);
  return 2 * count > cells && 2 * calm[count * 4 / 5] < 5 * calm[count / 5];
}

// NaN if memory runs out.
static double shading_of(const Octave *octave) {
  int columns = octave->width / CELL, rows = octave->height / CELL, edges = 1, shaded = 0;
  size_t count = (size_t)columns * (size_t)rows, calm_count = 0;
  uint64_t *calm = calloc(count + 1, 2 * sizeof *calm + sizeof(float));
  if (!calm) return NAN;
  float *cells = (float *)(calm + 2 * count),
        strongest = find_gradients(octave, columns, rows, cells);
  for (int y = 1; y < rows - 1; y++)
    for (int x = 1; x < columns - 1; x++) {
      float own = cells[y * columns + x], around = 0;
      for (int i = 0; i < 9; i++)
        around = fmaxf(around, cells[(y + i / 3 - 1) * columns + x + i % 3 - 1]);
      edges += own > EDGE * strongest;
      if (around > EDGE * strongest) continue;
      shaded += own > SHADING * strongest;
      calm[calm_count++] = (uint64_t)(1000 * own);
    }
  bool paper = is_paper(calm, calm_count, count, calm + count);
  free(calm);
  return paper ? 0 : (double)shaded / edges;
}

bool scenes_are_photographs(const Scenes *scenes, bool *photographs, Job *job) {
  size_t count = scenes->pictures.count, sampled = MIN(count, SAMPLED);
  double shadings[SAMPLED] = {0};
  Image read = {0};
  Pyramid pyramid = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < sampled; i++) {
    const Picture *picture = scenes_picture(scenes, (2 * i + 1) * count / (2 * sampled));
    if (!picture) continue;
    ok = (!picture->path || image_read(&read, picture->path, job)) &&
         pyramid_build(&pyramid, picture->path ? &read : &picture->image, LONGEST_SIDE, job) &&
         (!pyramid.count || !isnan(shadings[i] = shading_of(pyramid.octaves)) || fail_memory(job));
  }
  *photographs = quantile(shadings, (int)sampled, 0.5) > PHOTOGRAPH;
  free(read.grey.at);
  pyramid_free(&pyramid);
  return ok;
}
