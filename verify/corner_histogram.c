#include "verify/corner_histogram.h"

enum { MOST_ARMS = 12 };

static const float FULL_CORNER = 24;

// Shares a corner among the four nearest bins.
static void add_corner(float *sums, float angle, float ratio) {
  int row = MIN((int)angle, ANGLE_BINS - 2), column = MIN((int)ratio, RATIO_BINS - 2);
  float down = angle - (float)row, across = ratio - (float)column;
  float *bin = &sums[row * RATIO_BINS + column];
  bin[0] += (1 - down) * (1 - across);
  bin[1] += (1 - down) * across;
  bin[RATIO_BINS] += down * (1 - across);
  bin[RATIO_BINS + 1] += down * across;
}

// The arms are taken in clockwise order, so a mirror image has another histogram.
static void add_vertex(float *sums, const Drawing *drawing, size_t end) {
  Junction junction = drawing->junctions.at[end];
  const Feature *ends = drawing->ends.at;
  int count = (int)MIN(junction.degree, (uint32_t)MOST_ARMS);
  float directions[MOST_ARMS], lengths[MOST_ARMS];
  for (int i = 0; i < count; i++) {
    const Feature *far = &ends[drawing->spokes.at[junction.first_spoke + (uint32_t)i]];
    float dx = (float)(far->x - ends[end].x), dy = (float)(far->y - ends[end].y);
    directions[i] = direction_of(dx, dy);
    lengths[i] = sqrtf(dx * dx + dy * dy) + 1e-30f;
    for (int j = 0; j < i; j++) {
      float turns = directions[i] - directions[j];
      turns -= rintf(turns);
      float share = lengths[turns > 0 ? i : j] / (lengths[i] + lengths[j]);
      add_corner(sums, 2 * fabsf(turns) * (ANGLE_BINS - 1), share * (RATIO_BINS - 1));
    }
  }
}

CornerHistogram corner_histogram_of(const Drawing *drawing) {
  float sums[HISTOGRAM_BINS] = {0};
  for (size_t end = 0; end < drawing->ends.count; end++) add_vertex(sums, drawing, end);
  CornerHistogram histogram;
  for (int i = 0; i < HISTOGRAM_BINS; i++)
    histogram.bins[i] = (uint8_t)MIN(FULL_CORNER * sums[i] + 0.5f, UINT8_MAX);
  return histogram;
}
