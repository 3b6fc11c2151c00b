// In a drawing, all the contrast lies along a few sharp edges, and the rest is paper or even ink. A
// photograph also has shading and texture between its edges. So does a photograph of a page, but
// there the marks are all darker than their ground, and the ground changes slowly. Smooth objects
// and tiny photographs show little texture, and are known by their edges (vision/step_edges.h).
// Dense texture and dense drawing leave little between their edges, and are known by how many of
// those are faint (vision/faint_edges.h).
//
// The limits were set by hand on samples of the public data, and on simulated photographs of pages.
#include "vision/medium.h"

#include "base/sort.h"
#include "io/pixels.h"
#include "signal/pyramid.h"
#include "vision/faint_edges.h"
#include "vision/step_edges.h"

enum { SAMPLED = 9, LONGEST_SIDE = 200, CELL = 3, BLOCKS = 8 };
// As shares of an image's strongest gradients: an edge, and the least that is shading.
static const float EDGE = 0.35f, SHADING = 0.07f;
// A photograph has at least this many cells of shading, away from edges, for each cell of edge.
static const double PHOTOGRAPH = 0.15;
// So many steps and halftones make a photograph, and so few halftones a drawing.
static const double MANY_STEPS = 0.15, MANY_HALFTONES = 0.17, FEW_HALFTONES = 0.1;
// So many faint edges for each strong one make a photograph. So few make a drawing, if it is of
// strokes.
static const double MANY_FAINT = 0.4, FEW_FAINT = 0.2;
// In an image that is no larger, a shadow cannot be told from texture.
enum { TINY = 40 };

// The strongest gradient in each cell, and then in them all.
static float find_gradients(const Octave *octave, int columns, int rows, float *cells) {
  float strongest = 0;
  for (int y = 1; y < MIN(rows * CELL, octave->height - 1); y++)
    for (int x = 1; x < MIN(columns * CELL, octave->width - 1); x++) {
      const float *at = octave->levels[0] + (ptrdiff_t)y * octave->width + x;
      float *cell = &cells[y / CELL * columns + x / CELL];
      *cell = fmaxf(*cell, gradient_at(at, octave->width));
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

// A block's middle grey level, and that of its ground, which is its upper quartile.
typedef struct {
  float median, ground;
} Tones;

static Tones tones_of(const float *block, int width, int side) {
  int counts[UINT8_MAX + 1] = {0}, level = 0, darker = 0;
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++) counts[(int)CLAMP(block[y * width + x] + 0.5f, 0, UINT8_MAX)]++;
  while (2 * (darker + counts[level]) < side * side) darker += counts[level++];
  int median = level;
  while (4 * (darker + counts[level]) < 3 * side * side) darker += counts[level++];
  return (Tones){(float)median, (float)level};
}

static bool is_writing(const Octave *octave) {
  // The least share of the contrast that is dark, the most that the ground bends for that contrast,
  // and the deepest shadow on it.
  const double dark_share = 0.65, bending = 0.9, shadow = 0.25;
  int side = MAX(octave->width, octave->height) / BLOCKS + 1, width = octave->width;
  int columns = width / side, rows = octave->height / side, bend_count = 0;
  float grounds[BLOCKS][BLOCKS], darkest = INFINITY, lightest = 0;
  double dark = 0, all = 0, bends = 0;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      const float *block = octave->levels[0] + (ptrdiff_t)side * (y * width + x);
      Tones tones = tones_of(block, width, side);
      for (int i = 0; i < side * side; i++) {
        float contrast = block[i / side * width + i % side] - tones.median;
        all += contrast * contrast;
        dark += contrast < 0 ? contrast * contrast : 0;
      }
      float own = grounds[y][x] = tones.ground;
      darkest = MIN(darkest, own), lightest = MAX(lightest, own);
      if (x > 1) bends += fabsf(own - 2 * grounds[y][x - 1] + grounds[y][x - 2]), bend_count++;
      if (y > 1) bends += fabsf(own - 2 * grounds[y - 1][x] + grounds[y - 2][x]), bend_count++;
    }
  return dark > dark_share * all && darkest > shadow * lightest &&
         bends < bending * bend_count * sqrt(all / (rows * columns * side * side));
}

// NaN if memory runs out.
static double shading_of(const Octave *octave) {
  if (is_writing(octave)) return 0;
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

// Adds one to `count` for a photograph.
static bool count_photograph(const Image *image, Pyramid *pyramid, size_t *count, Job *job) {
  Steps edges;
  if (!steps_measure(image, &edges, job)) return false;
  bool plainly = edges.steps > MANY_STEPS && edges.halftones > MANY_HALFTONES;
  *count += plainly;
  if (plainly || edges.halftones < FEW_HALFTONES || MAX(image->width, image->height) <= TINY)
    return true;
  if (!pyramid_build(pyramid, image, LONGEST_SIDE, job)) return false;
  if (!pyramid->count) return true;
  double faint = faint_edges_per_strong(pyramid->octaves);
  *count += faint > MANY_FAINT;
  if (faint > MANY_FAINT || (faint < FEW_FAINT && edges.steps <= MANY_STEPS)) return true;
  double shading = shading_of(pyramid->octaves);
  *count += shading > PHOTOGRAPH;
  return !isnan(shading) || fail_memory(job);
}

bool scenes_are_photographs(const Scenes *scenes, bool *photographs, Job *job) {
  size_t count = scenes->pictures.count, sampled = MIN(count, SAMPLED), votes = 0;
  Image read = {0};
  Pyramid pyramid = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < sampled; i++) {
    const Picture *picture = scenes_picture(scenes, (2 * i + 1) * count / (2 * sampled));
    if (!picture) continue;
    ok = (!picture->path || image_read(&read, picture->path, job)) &&
         count_photograph(picture->path ? &read : &picture->image, &pyramid, &votes, job);
  }
  *photographs = 2 * votes > sampled;
  free(read.grey.at);
  pyramid_free(&pyramid);
  return ok;
}
