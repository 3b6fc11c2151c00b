// An edge map: the points of an image at which the gradient peaks, indexed by pixel.
#pragma once

#include <endian.h>
#include <string.h>

#include "base/memory.h"
#include "signal/geometry.h"

typedef struct {
  float x, y;
  float normal_x, normal_y;  // a unit vector
  float contrast;            // in grey levels a pixel
} Edgel;

// Larger images are shrunk, and much smaller ones doubled, so that lengths in a map's pixels mean
// much the same in all.
enum { LARGEST_EDGE_MAP = 1024, MOST_SCALES = 3 };

// Edgels are placed in the map's own pixels. All zeros is empty.
typedef struct EdgeMap {
  int width, height;
  double left, top, pixel;  // in the scene: where pixel (0, 0) is, and a pixel's side
  LIST(uint32_t) numbers;   // by pixel: its edgel's place, plus one
  LIST(Edgel) edgels;
  // For each sector, a bit for each pixel: whether its edgel's normal is in that sector or beside
  // it. The bits run along rows or columns, whichever is nearer the sector.
  LIST(uint8_t) planes;
  struct EdgeMap *coarser;  // the same image at half the size, or NULL
} EdgeMap;

// A place on a line, and the line's unit normal.
typedef struct {
  float x, y, normal_x, normal_y;
} Crossing;

// These fail only for lack of memory.
bool edges_clear(EdgeMap *edges, int width, int height);
bool edges_add(EdgeMap *edges, int column, int row, Edgel edgel);
// Enters one of the map's edgels in a pixel, unless that has one already.
void edges_enter(EdgeMap *edges, int column, int row, uint32_t place);
// Makes the map that an image of these segments would give, if its pixels were this large.
bool edges_draw(EdgeMap *edges, FeatureMap segments, double pixel);
// The same, laid over another map.
bool edges_draw_like(EdgeMap *edges, const EdgeMap *other, FeatureMap segments);
// Frees the coarser maps too.
void edges_free(EdgeMap *edges);

// Where a place in the scene is on the map.
static inline Crossing edges_place(const EdgeMap *edges, double x, double y) {
  return (Crossing){(float)((x - edges->left) / edges->pixel),
                    (float)((y - edges->top) / edges->pixel)};
}

static inline float crossing_offset(Crossing at, const Edgel *edgel) {
  return (edgel->x - at.x) * at.normal_x + (edgel->y - at.y) * at.normal_y;
}

// The directions of normals, of either polarity, fall in sectors of 22.5 degrees. The first half of
// them are nearer the x axis.
enum { SECTORS = 8, PLANE_MARGIN = 64 };
static const float SECTOR_COSINE = 0.924f;

static ALWAYS_INLINE int sector_of(float x, float y) {
  int slope = (fabsf(y) > 0.41421356f * fabsf(x)) + (fabsf(y) >= fabsf(x)) +
              (0.41421356f * fabsf(y) > fabsf(x));
  return ((x < 0) != (y < 0) ? 9 - slope : 2 + slope) % SECTORS;
}

static ALWAYS_INLINE size_t plane_bit(const EdgeMap *edges, int sector, int column, int row) {
  ptrdiff_t within = sector < SECTORS / 2 ? (ptrdiff_t)row * edges->width + column
                                          : (ptrdiff_t)column * edges->height + row;
  return PLANE_MARGIN + (size_t)sector * edges->numbers.count + (size_t)within;
}

// The nearest edgel within `reach` across a line that runs along it, of either polarity, or NULL.
// It looks at most 28 pixels each way, and is much quicker if the cosine is SECTOR_COSINE or more.
static ALWAYS_INLINE const Edgel *edges_across(const EdgeMap *edges, Crossing at, float reach,
                                               float least_cosine) {
  enum { MIDDLE = 28 };
  if (!(at.x >= 0 && at.y >= 0 && at.x < (float)edges->width - 1 &&
        at.y < (float)edges->height - 1))
    return NULL;
  int column = (int)(at.x + 0.5f), row = (int)(at.y + 0.5f);
  int sector = sector_of(at.normal_x, at.normal_y);
  bool upright = sector < SECTORS / 2;
  int start = upright ? column : row, limit = upright ? edges->width : edges->height;
  int steps = MIN((int)(reach / MAX(fabsf(at.normal_x), fabsf(at.normal_y)) + 0.75f), MIDDLE);
  uint64_t bits = UINT64_MAX;
  if (least_cosine >= SECTOR_COSINE) {
    size_t first = plane_bit(edges, sector, column, row) - MIDDLE;
    memcpy(&bits, edges->planes.at + first / 8, sizeof bits);
    bits = le64toh(bits) >> first % 8;
  }
  bits &= (UINT64_C(2) << (MIDDLE + MIN(steps, limit - 1 - start))) -
          (UINT64_C(1) << (MIDDLE - MIN(steps, start)));
  ptrdiff_t stride = upright ? 1 : edges->width;
  const uint32_t *middle = edges->numbers.at + (ptrdiff_t)row * edges->width + column;
  while (bits) {
    int up = __builtin_ctzll(bits >> MIDDLE | UINT64_C(1) << 62),
        down = __builtin_clzll(bits << (63 - MIDDLE) | 1), step = up <= down ? up : -down;
    bits ^= UINT64_C(1) << (MIDDLE + step);
    if (!middle[step * stride]) continue;
    const Edgel *edgel = &edges->edgels.at[middle[step * stride] - 1];
    if ((fabsf(edgel->normal_x * at.normal_x + edgel->normal_y * at.normal_y) >= least_cosine) &
        (fabsf(crossing_offset(at, edgel)) <= reach))
      return edgel;
  }
  return NULL;
}
