// Segments are traced through the edge map. From a strong edgel, a line grows both ways, taking in
// edgels that lie on it and run along it, and is fitted to them as it goes.
//
// Texture and changes of background break an object's edge into pieces. So each piece is traced
// again, this time across gaps, and both the pieces and the whole are kept.
//
// A fine map parts edges that lie close, and a coarse one shows those that are faint or blurred. So
// segments are traced at three scales, and a coarser one is kept unless a finer one repeats it.
#include "vision/segments.h"

#include "base/sort.h"
#include "signal/drawing.h"
#include "vision/edgels.h"

enum { MOST_SEGMENTS = 2400 };  // at the finest scale, and half as many at each coarser one
// In pixels: the longest gap within a piece, the shortest run that is taken in after a longer gap,
// the shortest piece and segment, and the shortest segment that a coarser scale adds.
enum { STUMBLE = 2, FOOTHOLD = 4, SHORTEST_PIECE = 6, SHORTEST_SEGMENT = 10, SHORTEST_COARSE = 20 };

static const float SEED_CONTRAST = 1.5f;  // times the least
static const double SAME_END = 6;         // in the coarser pixels
static const float STRAY = 1.2f;

// Sums over edgels, measured from the first.
typedef struct {
  Crossing fitted;
  float origin_x, origin_y;
  double count, x, y, xx, xy, yy;
  const Edgel *ends[2];
} Line;

typedef struct {
  const EdgeMap *edges;
  uint8_t *traced;  // by edgel: the last pass that took it in
  uint8_t pass;
  LIST(Line) lines;
  Keys keys;
} Tracer;

// An edgel counts as a short stroke along its own direction, which steadies a line's first steps.
static void line_take(Line *line, const Edgel *edgel) {
  const double stroke = 2;
  double x = edgel->x - line->origin_x, y = edgel->y - line->origin_y;
  line->count++;
  line->x += x;
  line->y += y;
  line->xx += x * x + stroke * edgel->normal_y * edgel->normal_y;
  line->xy += x * y - stroke * edgel->normal_x * edgel->normal_y;
  line->yy += y * y + stroke * edgel->normal_x * edgel->normal_x;
}

// One step of power iteration from the last direction, which is already near, and keeps its sign.
static void line_fit(Line *line) {
  double x = line->x / line->count, y = line->y / line->count;
  double xx = line->xx - x * line->x, xy = line->xy - x * line->y, yy = line->yy - y * line->y;
  double along_x = line->fitted.normal_y, along_y = -line->fitted.normal_x;
  double dx = xx * along_x + xy * along_y, dy = xy * along_x + yy * along_y;
  double length = sqrt(dx * dx + dy * dy);
  line->fitted = (Crossing){(float)x + line->origin_x, (float)y + line->origin_y,
                            (float)(-dy / length), (float)(dx / length)};
}

static float line_place(const Line *line, const Edgel *edgel) {
  Crossing at = line->fitted;
  return (edgel->x - at.x) * at.normal_y - (edgel->y - at.y) * at.normal_x;
}

static Crossing line_at(const Line *line, float place) {
  Crossing at = line->fitted;
  return (Crossing){at.x + place * at.normal_y, at.y - place * at.normal_x, at.normal_x,
                    at.normal_y};
}

static float line_length(const Line *line) {
  return line_place(line, line->ends[1]) - line_place(line, line->ends[0]);
}

static uint8_t *mark_of(const Tracer *tracer, const Edgel *edgel) {
  return &tracer->traced[edgel - tracer->edges->edgels.at];
}

// Finds the edgels that carry a line on from one end: the next alone, or a run of them after a gap.
static int look_ahead(const Tracer *tracer, const Line *line, int end, float bridge,
                      const Edgel *run[FOOTHOLD]) {
  float stride = 1 / MAX(fabsf(line->fitted.normal_x), fabsf(line->fitted.normal_y));
  float from = line_place(line, line->ends[end]), step = end ? stride : -stride;
  int count = 0;
  for (int steps = 1; steps <= STUMBLE + 1 || count || (float)steps * stride <= bridge; steps++) {
    Crossing at = line_at(line, from + (float)steps * step);
    const Edgel *edgel = edges_across(tracer->edges, at, STRAY, SECTOR_COSINE);
    if (!edgel || *mark_of(tracer, edgel) == tracer->pass) {
      count = 0;
      continue;
    }
    run[count++] = edgel;
    if (steps <= STUMBLE + 1 || count == FOOTHOLD) return count;
  }
  return 0;
}

static bool grow_end(const Tracer *tracer, Line *line, int end, float bridge) {
  const Edgel *run[FOOTHOLD];
  int count = look_ahead(tracer, line, end, MIN(bridge, (float)line->count), run);
  for (int i = 0; i < count; i++) {
    *mark_of(tracer, run[i]) = tracer->pass;
    line_take(line, line->ends[end] = run[i]);
  }
  if (count) line_fit(line);
  return count;
}

static void grow(const Tracer *tracer, Line *line, float bridge) {
  for (bool open[2] = {true, true}; open[0] || open[1];)
    for (int end = 0; end < 2; end++) open[end] = open[end] && grow_end(tracer, line, end, bridge);
}

static bool trace_pieces(Tracer *tracer, float seed_contrast) {
  const Edgel *edgels = tracer->edges->edgels.at;
  for (uint32_t i = 0; i < tracer->edges->edgels.count; i++)
    if (edgels[i].contrast >= seed_contrast &&
        !list_push(&tracer->keys, sort_key(-edgels[i].contrast, i)))
      return false;
  if (!keys_sort(&tracer->keys)) return false;
  tracer->pass++;
  for (size_t i = 0; i < tracer->keys.count; i++) {
    const Edgel *seed = &edgels[(uint32_t)tracer->keys.at[i]];
    if (*mark_of(tracer, seed)) continue;
    *mark_of(tracer, seed) = tracer->pass;
    Line line = {
        {seed->x, seed->y, seed->normal_x, seed->normal_y}, seed->x, seed->y, .ends = {seed, seed}};
    line_take(&line, seed);
    grow(tracer, &line, 0);
    if (line_length(&line) >= SHORTEST_PIECE && !list_push(&tracer->lines, line)) return false;
  }
  return true;
}

static bool order_by_length(Tracer *tracer) {
  if (!list_resize(&tracer->keys, tracer->lines.count)) return false;
  for (uint32_t i = 0; i < tracer->lines.count; i++)
    tracer->keys.at[i] = sort_key(-line_length(&tracer->lines.at[i]), i);
  return keys_sort(&tracer->keys);
}

static bool trace_wholes(Tracer *tracer, float bridge) {
  if (!order_by_length(tracer)) return false;
  tracer->pass++;
  for (size_t i = 0; i < tracer->keys.count; i++) {
    Line *piece = &tracer->lines.at[(uint32_t)tracer->keys.at[i]], whole = *piece;
    if (*mark_of(tracer, piece->ends[0]) == tracer->pass &&
        *mark_of(tracer, piece->ends[1]) == tracer->pass)
      continue;
    grow(tracer, &whole, bridge);
    if (line_length(&whole) < line_length(piece) + SHORTEST_PIECE)
      *piece = whole;
    else if (!list_push(&tracer->lines, whole))
      return false;
  }
  return true;
}

static bool is_repeat(FeatureMap finer, const Feature ends[2], double within) {
  for (int i = 0; i < finer.count; i++)
    if (fabs(finer.at[i].x - ends[0].x) <= within && fabs(finer.at[i].y - ends[0].y) <= within &&
        fabs(finer.at[i ^ 1].x - ends[1].x) <= within &&
        fabs(finer.at[i ^ 1].y - ends[1].y) <= within)
      return true;
  return false;
}

static bool add_segments(Tracer *tracer, size_t most, Features *features) {
  const EdgeMap *edges = tracer->edges;
  int finer = (int)features->count;
  if (!order_by_length(tracer)) return false;
  for (size_t i = 0; i < MIN(tracer->keys.count, most); i++) {
    const Line *line = &tracer->lines.at[(uint32_t)tracer->keys.at[i]];
    if (line_length(line) < (finer ? SHORTEST_COARSE : SHORTEST_SEGMENT)) break;
    Feature ends[2];
    for (int end = 0; end < 2; end++) {
      Crossing at = line_at(line, line_place(line, line->ends[end]));
      ends[end] = feature_at(edges->left + edges->pixel * at.x, edges->top + edges->pixel * at.y);
    }
    if (!is_repeat((FeatureMap){features->at, finer}, ends, SAME_END * edges->pixel) &&
        !segment_add(features, ends[0].x, ends[0].y, ends[1].x, ends[1].y))
      return false;
  }
  return true;
}

// Fails only for lack of memory.
static bool trace_scale(const SegmentKeys *keys, Image *image, EdgeMap *edges, size_t most,
                        Features *features) {
  edges->left = edges->top = (edges->pixel - 1) / 2;
  float least = edgels_find_faint(image, keys->contrast, 2 * keys->contrast, edges);
  Tracer tracer = {edges, calloc(edges->edgels.count + 1, 1)};
  bool ok = !isnan(least) && tracer.traced && trace_pieces(&tracer, SEED_CONTRAST * least) &&
            trace_wholes(&tracer, (float)keys->bridge) && add_segments(&tracer, most, features);
  free(tracer.traced);
  free(tracer.lines.at);
  free(tracer.keys.at);
  return ok;
}

// Each new pixel is three quarters the old one that it lies in, and a quarter the next, each way.
static bool image_double(const Image *image, Image *large) {
  size_t width = (size_t)image->width, height = (size_t)image->height;
  if (!list_resize(&large->grey, 4 * width * height)) return false;
  large->width = 2 * image->width;
  large->height = 2 * image->height;
  for (size_t y = 0; y < 2 * height; y++) {
    const float *near = image->grey.at + y / 2 * width,
                *far =
                    image->grey.at + MIN(y % 2 ? y / 2 + 1 : MAX(y / 2, 1) - 1, height - 1) * width;
    float *row = large->grey.at + y * 2 * width, last = row[0] = (3 * near[0] + far[0]) / 4;
    for (size_t x = 1; x < width; x++) {
      float next = (3 * near[x] + far[x]) / 4;
      row[2 * x - 1] = (3 * last + next) / 4;
      row[2 * x] = (last + 3 * next) / 4;
      last = next;
    }
    row[2 * width - 1] = last;
  }
  return true;
}

// Gives the side of the finest scale's pixel, or 0 on failure.
static double finest_scale(const Image *image, Image *finest, Job *job) {
  if (2 * MAX(image->width, image->height) > LARGEST_EDGE_MAP)
    return image_shrink(image, LARGEST_EDGE_MAP, finest, job);
  return image_double(image, finest) ? 0.5 : fail_memory(job);
}

// The mean of each block of four pixels.
static bool image_halve(const Image *image, Image *small) {
  small->width = image->width / 2;
  small->height = image->height / 2;
  size_t width = (size_t)small->width, height = (size_t)small->height;
  if (!list_resize(&small->grey, width * height)) return false;
  for (size_t y = 0; y < height; y++) {
    const float *upper = image->grey.at + 2 * y * (size_t)image->width,
                *lower = upper + image->width;
    for (size_t x = 0; x < width; x++)
      small->grey.at[y * width + x] =
          (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / 4;
  }
  return true;
}

static bool detect(const void *own, const Image *image, Detection *found, Job *job) {
  Image scaled = {0}, next = {0};
  double pixel = finest_scale(image, &scaled, job);
  bool ok = pixel > 0;
  EdgeMap *edges = &found->edges;
  for (int scale = 0; ok && scale < MOST_SCALES; scale++, edges = edges->coarser) {
    edges->pixel = ldexp(pixel, scale);
    bool last = scale == MOST_SCALES - 1;
    if (!last && !edges->coarser) edges->coarser = calloc(1, sizeof *edges);
    ok = ((last || (edges->coarser && image_halve(&scaled, &next))) &&
          trace_scale(own, &scaled, edges, MOST_SEGMENTS >> scale, &found->features)) ||
         fail_memory(job);
    SWAP(scaled, next);
  }
  free(scaled.grey.at);
  free(next.grey.at);
  return ok;
}

static const Param params[] = {
    {KEY(vision, SegmentKeys, contrast), PARAM_REAL, "0.004",
     "The least gradient of an edge, as a share of the image's range of greys in each pixel. Noise "
     "can double it.",
     1e-4, 1},
    {KEY(vision, SegmentKeys, bridge), PARAM_REAL, "15",
     "The longest gap that is bridged in a straight edge, in pixels.", 0, 100},
    {0},
};

const Detector segment_detector = {
    {"segments", "Finds the straight edges in a photograph.", .gives = EDGE_MAPS, .params = params,
     .size = sizeof(SegmentKeys)},
    detect};
