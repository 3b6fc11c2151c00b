// An edge map: the points of an image at which the gradient peaks, indexed by pixel.
#pragma once

#include "base/memory.h"
#include "signal/geometry.h"

typedef struct {
  float x, y;
  float normal_x, normal_y;  // a unit vector
  float contrast;            // in grey levels a pixel
} Edgel;

// Larger images are shrunk, so that lengths in pixels mean much the same in all.
enum { LARGEST_EDGE_MAP = 1024 };

// Edgels are placed in the map's own pixels. All zeros is empty.
typedef struct {
  int width, height;
  double left, top, pixel;  // in the scene: where pixel (0, 0) is, and a pixel's side
  LIST(uint32_t) numbers;   // by pixel: its edgel's place, plus one
  LIST(Edgel) edgels;
} EdgeMap;

// A place on a line, and the line's unit normal.
typedef struct {
  float x, y, normal_x, normal_y;
} Crossing;

// These fail only for lack of memory.
bool edges_clear(EdgeMap *edges, int width, int height);
bool edges_add(EdgeMap *edges, int column, int row, Edgel edgel);
// Makes the map that an image of these segments would give, if its pixels were this large.
bool edges_draw(EdgeMap *edges, FeatureMap segments, double pixel);
// The same, laid over another map.
bool edges_draw_like(EdgeMap *edges, const EdgeMap *other, FeatureMap segments);
void edges_free(EdgeMap *edges);

static inline float crossing_offset(Crossing at, const Edgel *edgel) {
  return (edgel->x - at.x) * at.normal_x + (edgel->y - at.y) * at.normal_y;
}

// The nearest edgel within `reach` across a line that runs along it, of either polarity, or NULL.
static inline const Edgel *edges_across(const EdgeMap *edges, Crossing at, float reach,
                                        float least_cosine) {
  if (!(at.x >= 0 && at.y >= 0 && at.x < (float)edges->width - 1 &&
        at.y < (float)edges->height - 1))
    return NULL;
  int column = (int)(at.x + 0.5f), row = (int)(at.y + 0.5f);
  bool upright = fabsf(at.normal_x) > fabsf(at.normal_y);
  int start = upright ? column : row, limit = upright ? edges->width : edges->height;
  int steps = (int)(reach / MAX(fabsf(at.normal_x), fabsf(at.normal_y)) + 0.75f);
  ptrdiff_t stride = upright ? 1 : edges->width;
  const uint32_t *middle = edges->numbers.at + (ptrdiff_t)row * edges->width + column;
  for (int step = 0; step <= steps; step = step > 0 ? -step : 1 - step) {
    if (start + step < 0 || start + step >= limit || !middle[step * stride]) continue;
    const Edgel *edgel = &edges->edgels.at[middle[step * stride] - 1];
    if (fabsf(edgel->normal_x * at.normal_x + edgel->normal_y * at.normal_y) >= least_cosine &&
        fabsf(crossing_offset(at, edgel)) <= reach)
      return edgel;
  }
  return NULL;
}
