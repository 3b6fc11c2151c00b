#include "signal/edges.h"

bool edges_clear(EdgeMap *edges, int width, int height) {
  edges->width = edges->height = 0;
  edges->edgels.count = 0;
  size_t pixels = (size_t)width * (size_t)height + 1;
  if (!list_resize(&edges->numbers, pixels) ||
      !list_resize(&edges->planes, (SECTORS * pixels + 2 * (size_t)PLANE_MARGIN) / 8))
    return false;
  memset(edges->planes.at, 0, edges->planes.count);
  memset(edges->numbers.at, 0, edges->numbers.count * sizeof *edges->numbers.at);
  edges->width = width;
  edges->height = height;
  return true;
}

void edges_enter(EdgeMap *edges, int column, int row, uint32_t place) {
  uint32_t *number = &edges->numbers.at[(ptrdiff_t)row * edges->width + column];
  if (*number) return;
  *number = place + 1;
  int sector = sector_of(edges->edgels.at[place].normal_x, edges->edgels.at[place].normal_y);
  for (int beside = SECTORS - 1; beside <= SECTORS + 1; beside++) {
    size_t bit = plane_bit(edges, (sector + beside) % SECTORS, column, row);
    edges->planes.at[bit / 8] |= (uint8_t)(1 << bit % 8);
  }
}

bool edges_add(EdgeMap *edges, int column, int row, Edgel edgel) {
  if (edges->numbers.at[(ptrdiff_t)row * edges->width + column]) return true;
  if (!list_push(&edges->edgels, edgel)) return false;
  edges_enter(edges, column, row, (uint32_t)edges->edgels.count - 1);
  return true;
}

static bool draw_segment(EdgeMap *edges, const Feature ends[2]) {
  float x = (float)((ends[0].x - edges->left) / edges->pixel),
        y = (float)((ends[0].y - edges->top) / edges->pixel);
  float dx = (float)((ends[1].x - ends[0].x) / edges->pixel),
        dy = (float)((ends[1].y - ends[0].y) / edges->pixel);
  float length = sqrtf(squared(dx, dy));
  // A segment with a wild end leads far off the map, and says nothing of where edges are.
  if (!(fabsf(x) + fabsf(y) + length <= 4 * (float)(edges->width + edges->height))) return true;
  int steps = (int)ceilf(MAX(fabsf(dx), fabsf(dy)));
  for (int step = 0; length >= 1 && step <= steps; step++) {
    float share = (float)step / (float)steps;
    Edgel edgel = {x + share * dx, y + share * dy, -dy / length, dx / length, 1};
    int column = (int)lrintf(edgel.x), row = (int)lrintf(edgel.y);
    bool inside = column >= 0 && row >= 0 && column < edges->width && row < edges->height;
    if (inside && !edges_add(edges, column, row, edgel)) return false;
  }
  return true;
}

bool edges_draw(EdgeMap *edges, FeatureMap segments, double pixel) {
  enum { MARGIN = 4 };
  double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
  Spread spread = spread_of(segments);
  for (int i = 0; i < segments.count; i++) {
    if (is_wild(spread, &segments.at[i])) continue;
    left = fmin(left, segments.at[i].x);
    top = fmin(top, segments.at[i].y);
    right = fmax(right, segments.at[i].x);
    bottom = fmax(bottom, segments.at[i].y);
  }
  edges->pixel = pixel * fmax(ceil(fmax(right - left, bottom - top) / pixel / LARGEST_EDGE_MAP), 1);
  if (!segments.count) return edges_clear(edges, 0, 0);
  edges->left = left - MARGIN * edges->pixel;
  edges->top = top - MARGIN * edges->pixel;
  edges->width = (int)((right - left) / edges->pixel) + 2 * MARGIN;
  edges->height = (int)((bottom - top) / edges->pixel) + 2 * MARGIN;
  return edges_draw_like(edges, edges, segments);
}

bool edges_draw_like(EdgeMap *edges, const EdgeMap *other, FeatureMap segments) {
  edges->left = other->left;
  edges->top = other->top;
  edges->pixel = other->pixel;
  bool ok = edges_clear(edges, other->width, other->height);
  for (int i = 0; ok && i + 1 < segments.count; i += 2) ok = draw_segment(edges, segments.at + i);
  return ok;
}

void edges_free(EdgeMap *edges) {
  free(edges->numbers.at);
  free(edges->edgels.at);
  free(edges->planes.at);
  if (edges->coarser) edges_free(edges->coarser);
  free(edges->coarser);
}
