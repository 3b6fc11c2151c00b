// A line has an edge on each side, and how far apart they lie depends on the pen. So each point of
// a whole figure moves into the ink by half the ink's width there. Where that would be further than
// DEEPEST, it moves less and less, and not at all from twice that depth. The two edges of a line
// thus meet in its middle, a filled shape keeps its outline, and one turns into the other
// gradually. Points that end up close together are merged.
#include "signal/contours.h"

enum { MOST_SAMPLES = 512 };

static const float DEEPEST = 0.25f, SPACING = 0.11f;  // in the figure's RMS radius
static const float FAINTEST = 0.5f;                   // of the strongest point's strength
static const float OPPOSITE = 0.1f;  // the greatest cosine between the two sides of some ink

// Measured from the centroid, with the normals leading into the ink.
typedef struct {
  int count, clear;
  double centre_x, centre_y;
  float radius;
  float x[MOST_SAMPLES], y[MOST_SAMPLES], normal_x[MOST_SAMPLES], normal_y[MOST_SAMPLES];
  uint16_t source[MOST_SAMPLES];
} Samples;

static bool is_clear(const Feature *point, float spared, float faintest) {
  return point->strength >= faintest && point->strength * spared > 0 && !isnan(point->angle);
}

static void take_samples(Samples *samples, FeatureMap map, const float *spared) {
  Feature taken[MOST_SAMPLES];
  float strongest = 0, outwards = 0;
  int clear = 0, count = 0;
  for (int i = 0; i < map.count; i++) strongest = MAX(strongest, map.at[i].strength);
  float faintest = FAINTEST * strongest;
  for (int i = 0; i < map.count; i++)
    clear += is_clear(&map.at[i], spared ? spared[i] : 1, faintest);
  for (int i = 0, due = 0; i < map.count; i++) {
    if (!is_clear(&map.at[i], spared ? spared[i] : 1, faintest)) continue;
    if ((due += MIN(clear, MOST_SAMPLES)) < clear) continue;
    due -= clear;
    samples->source[count] = (uint16_t)i;
    taken[count++] = map.at[i];
  }
  Spread spread = spread_of((FeatureMap){taken, count});
  samples->centre_x = spread.x;
  samples->centre_y = spread.y;
  samples->radius = (float)spread_radius(spread);
  samples->clear = clear;
  samples->count = 0;
  for (int i = 0; i < count; i++) {
    if (is_wild(spread, &taken[i])) continue;
    int at = samples->count++;
    Normal normal = normal_of(&taken[i]);
    samples->source[at] = samples->source[i];
    outwards +=
        (samples->x[at] = (float)(taken[i].x - spread.x)) * (samples->normal_x[at] = normal.x);
    outwards +=
        (samples->y[at] = (float)(taken[i].y - spread.y)) * (samples->normal_y[at] = normal.y);
  }
  // By the divergence theorem, the sum is twice the ink's area if the normals lead out of it.
  for (int i = 0; outwards > 0 && i < samples->count; i++) {
    samples->normal_x[i] = -samples->normal_x[i];
    samples->normal_y[i] = -samples->normal_y[i];
  }
}

// The far side is where the largest disc that touches the point and lies in the ink touches again.
VECTORISED static void measure_depths(const Samples *samples, float deepest,
                                      float *restrict depths) {
  float curvatures[MOST_SAMPLES] = {0};
  for (int i = 0; i < samples->count; i++) depths[i] = 0;
  for (int j = 0; j < samples->count; j++)
#pragma omp simd
    for (int i = 0; i < samples->count; i++) {
      float dx = samples->x[j] - samples->x[i], dy = samples->y[j] - samples->y[i];
      float across = dx * samples->normal_x[i] + dy * samples->normal_y[i];
      float facing =
          samples->normal_x[i] * samples->normal_x[j] + samples->normal_y[i] * samples->normal_y[j];
      float curvature = across / (squared(dx, dy) + 1e-30f);
      bool nearer = (facing < OPPOSITE) & (curvature > curvatures[i]);
      curvatures[i] = nearer ? curvature : curvatures[i];
      depths[i] = nearer ? MAX(deepest - fabsf(across / 2 - deepest), 0) : depths[i];
    }
}

// Stops as soon as the count is over the limit.
static int space_out(const Samples *samples, float spacing, int *kept) {
  int count = 0;
  for (int i = 0; i < samples->count && count <= MOST_FIGURE_SAMPLES; i++) {
    int near = count - 1;
    while (near >= 0 && squared(samples->x[i] - samples->x[kept[near]],
                                samples->y[i] - samples->y[kept[near]]) >= spacing * spacing)
      near--;
    if (near < 0) kept[count++] = i;
  }
  return count;
}

// The mean place and orientation around a sample. Angles are doubled, so that opposites agree.
static Feature merge_around(const Samples *samples, int centre, float spacing) {
  float x = 0, y = 0, cos = 0, sin = 0, count = 0;
  for (int i = 0; i < samples->count; i++) {
    if (squared(samples->x[i] - samples->x[centre], samples->y[i] - samples->y[centre]) >
        spacing * spacing)
      continue;
    x += samples->x[i];
    y += samples->y[i];
    cos +=
        samples->normal_y[i] * samples->normal_y[i] - samples->normal_x[i] * samples->normal_x[i];
    sin -= 2 * samples->normal_x[i] * samples->normal_y[i];
    count++;
  }
  Feature merged = feature_at(samples->centre_x + x / count, samples->centre_y + y / count);
  merged.angle = 180 * direction_of(cos, sin);
  merged.length = 1;
  return merged;
}

void whole_figure_sample(WholeFigure *figure, FeatureMap map, const float *spared) {
  Samples samples;
  float depths[MOST_SAMPLES];
  int kept[MOST_FIGURE_SAMPLES + 1];
  take_samples(&samples, map, spared);
  figure->count = 0;
  if (!(samples.radius > 1e-15f)) return;
  figure->clear_share = (float)samples.clear / (float)map.count;
  // Points that did not come from an image have no sides.
  measure_depths(&samples, map.at[0].length > 0 ? DEEPEST * samples.radius : 0, depths);
  for (int i = 0; i < samples.count; i++) {
    samples.x[i] += depths[i] * samples.normal_x[i];
    samples.y[i] += depths[i] * samples.normal_y[i];
  }
  float spacing = SPACING * samples.radius;
  while ((figure->count = space_out(&samples, spacing, kept)) > MOST_FIGURE_SAMPLES)
    spacing *= 1.1f;
  for (int i = 0; i < figure->count; i++) {
    figure->at[i] = merge_around(&samples, kept[i], spacing);
    figure->source[i] = samples.source[kept[i]];
  }
}

double contour_pixel(FeatureMap map) {
  double pixel = !map.count ? 0 : map.at[0].length > 0 ? map.at[0].length : spacing_of(map);
  return pixel > 0 && isfinite(pixel) ? pixel : 1;
}

// A map covers the features that are not wild, with pixels no finer than theirs.
static bool frame_edges(EdgeMap *edges, FeatureMap map) {
  double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
  Spread spread = spread_of(map);
  for (const Feature *at = map.at; at < map.at + map.count; at++) {
    if (is_wild(spread, at) && !(at->length > 0)) continue;
    left = MIN(left, at->x), right = MAX(right, at->x);
    top = MIN(top, at->y), bottom = MAX(bottom, at->y);
  }
  edges->pixel = MAX(contour_pixel(map), MAX(right - left, bottom - top) / (2 * LARGEST_EDGE_MAP));
  edges->left = left - CONTOUR_MARGIN * edges->pixel;
  edges->top = top - CONTOUR_MARGIN * edges->pixel;
  return edges_clear(edges, (int)((right - left) / edges->pixel) + 2 * CONTOUR_MARGIN,
                     (int)((bottom - top) / edges->pixel) + 2 * CONTOUR_MARGIN) &&
         list_resize(&edges->edgels, (size_t)map.count);
}

// Each edgel is entered in the two pixels that it lies between, so that no ray slips through.
bool contours_draw(EdgeMap *edges, FeatureMap map, const float *spared) {
  if (!frame_edges(edges, map)) return false;
  for (int i = 0; i < map.count; i++) {
    double x = (map.at[i].x - edges->left) / edges->pixel,
           y = (map.at[i].y - edges->top) / edges->pixel;
    bool seen = x > 1 && y > 1 && x < edges->width - 2 && y < edges->height - 2 &&
                map.at[i].strength * (spared ? spared[i] : 1) > 0 && !isnan(map.at[i].angle);
    Normal normal = normal_of(&map.at[i]);
    edges->edgels.at[i] = seen ? (Edgel){(float)x, (float)y, normal.x, normal.y, 1} : (Edgel){0};
  }
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < map.count; i++) {
      const Edgel *edgel = &edges->edgels.at[i];
      int column = (int)(edgel->x + 0.5f), row = (int)(edgel->y + 0.5f);
      if (fabsf(edgel->normal_x) > fabsf(edgel->normal_y))
        column += edgel->x > (float)column ? side : -side;
      else
        row += edgel->y > (float)row ? side : -side;
      if (edgel->contrast > 0) edges_enter(edges, column, row, (uint32_t)i);
    }
  return true;
}

float line_width_at(const EdgeMap *edges, const Edgel *from, float widest) {
  const float facing_away = -0.7f;  // the greatest cosine between the normals of the two sides
  Crossing at = {from->x, from->y, from->normal_x, from->normal_y};
  for (int step = 1; (float)step <= widest; step++)
    for (int way = -step; way <= step; way += 2 * step) {
      float x = at.x + (float)way * at.normal_x + 0.5f, y = at.y + (float)way * at.normal_y + 0.5f;
      if (!(x >= 0 && y >= 0 && x < (float)edges->width && y < (float)edges->height)) continue;
      uint32_t number = edges->numbers.at[(int)y * edges->width + (int)x];
      if (!number) continue;
      const Edgel *to = &edges->edgels.at[number - 1];
      if (to->normal_x * at.normal_x + to->normal_y * at.normal_y < facing_away)
        return crossing_offset(at, to);
    }
  return 0;
}

bool chord_pose(const Percept *percept, Fixation fixation, FeatureMap view, const Origin *origin,
                Similarity *pose) {
  if (MAX((uint32_t)origin->ends[0], (uint32_t)origin->ends[1]) >= (uint32_t)view.count)
    return false;
  const uint16_t *ends = percept->groups[fixation.anchors[0]].features;
  const Feature *a = &view.at[origin->ends[0]], *b = &view.at[origin->ends[1]];
  const Feature *c = &percept->features.at[ends[0]], *d = &percept->features.at[ends[1]];
  double x = b->x - a->x, y = b->y - a->y, u = d->x - c->x, v = d->y - c->y, norm = x * x + y * y;
  if (!(norm > 0)) return false;
  *pose = (Similarity){(x * u + y * v) / norm, (x * v - y * u) / norm};
  Feature moved = similarity_move(*pose, *a);
  pose->x = c->x - moved.x;
  pose->y = c->y - moved.y;
  return true;
}
