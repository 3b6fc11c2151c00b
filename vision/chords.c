// The front end for contours. Its first fixation takes in the whole figure. The others are chords.
//
// A chord starts where a contour is nearly straight, follows the normal there, and ends on a
// contour that it meets. Both ends move with the figure, so a chord fixes its place, turn and size,
// and is found again however much else is hidden. An L has hardly a chord of that kind, and nor has
// half of a round figure. So there are oblique ones too, which leave at 45 degrees and come later.
//
// The n-th point has a rank r between 0 and 1, from van der Corput's sequence, and a chord of
// length L is attended to in the order of r L. So at any moment, chords are spaced in proportion to
// their length, and every size of figure has had the same attention. In clutter, most chords run
// from one figure to another, and no view has learned those. So r L is multiplied by a delay, which
// is greater if a chord's ends seem to be on different figures, or are on thin lines.
//
// The constants were chosen on cluttered scenes of random outlines and of the glyphs of fonts.
#include "base/sort.h"
#include "signal/contours.h"
#include "vision/front_end.h"

enum { MOST_LEARNED = 500, FEWEST_LEARNED = 120, FEWEST_SOUGHT = 500, MOST_CROSSINGS = 4 };
enum { LONGEST_RAY = 3 * LARGEST_EDGE_MAP };  // more than the diagonal of any map of contours

// The greatest r L, with its delays.
static const float LEARNED_DENSITY = 40, SOUGHT_DENSITY = 30;
// The delays, which multiply. The first two are for an oblique chord, and the rest only for
// clutter.
static const float LEARNED_OBLIQUE_DELAY = 6, SOUGHT_OBLIQUE_DELAY = 3;
// For each end that is on a thin line. If only one is, its square root is a further factor.
static const float LINE_DELAY = 4;
// For ends whose lighter sides face the same way; and the most for the ratio of their contrasts.
static const float POLARITY_DELAY = 2.5f, CONTRAST_DELAY = 2;
static const float THIN_LINE = 5;  // pixels
// The shortest chords, in pixels and as a share of a view's longer side. A thin figure has few
// chords but the short ones across it.
static const float SHORTEST_SOUGHT = 11, SHORTEST_LEARNED = 13, LEARNED_SHARE = 0.11f,
                   OBLIQUE_SHARE = 0.25f;
// The most that a contour bends where a chord starts, in radians, and the least cosine between a
// chord and the normal where it ends.
static const float MOST_BEND = 1, LEAST_INCIDENCE = 0.5f;
static const float LINKED_WITHIN = 2.5f;  // pixels
static const float NO_NORMAL = 9;         // the bend near the end of a contour

typedef struct {
  int64_t chords;
} ChordKeys;

typedef struct {
  Contours contours;
  LIST(Normal) sums;   // of a contour's normals so far
  LIST(float) delays;  // by point: from 1 on an edge, up to LINE_DELAY on a thin line
  LIST(Group) groups;
  Keys chords;  // by delay, each with its two ends
} Chords;

// Which chords are wanted.
typedef struct {
  float shortest, longest, density;
  int crossings;
  float oblique_delay;
  const Feature *scene;  // NULL if there is only one figure, and so no clutter to put off
} Casting;

static bool are_linked(const Edgel *a, const Edgel *b) {
  return squared(a->x - b->x, a->y - b->y) < LINKED_WITHIN * LINKED_WITHIN &&
         a->normal_x * b->normal_x + a->normal_y * b->normal_y > 0;
}

// The bend is the angle between the mean normals before a point and after it.
static Normal normal_around(const Normal *sums, int reach) {
  float ax = sums[1].x - sums[-reach].x, ay = sums[1].y - sums[-reach].y;
  float bx = sums[reach + 1].x - sums[0].x, by = sums[reach + 1].y - sums[0].y;
  float scale = 1 / sqrtf(squared(ax + bx, ay + by) + 1e-9f);
  float cosine = (ax * bx + ay * by) / sqrtf(squared(ax, ay) * squared(bx, by) + 1e-9f);
  return (Normal){(ax + bx) * scale, (ay + by) * scale, sqrtf(MAX(2 - 2 * cosine, 0))};
}

static int reach_at(int level) { return ((6 << level) + 2) / 5; }

static bool smooth_contour(Chords *chords, int first, int count) {
  const Edgel *edgels = chords->contours.edges.edgels.at + first;
  int pad = reach_at(DETAILS - 1);
  bool closed = count > 12 && are_linked(&edgels[count - 1], edgels);
  if (!list_resize(&chords->sums, (size_t)(count + 2 * pad + 1))) return false;
  Normal *sums = chords->sums.at + pad;
  sums[-pad] = (Normal){0};
  for (int i = -pad; i < count + pad; i++) {
    Edgel edgel = i >= 0 && i < count ? edgels[i]
                  : closed            ? edgels[(i + pad * count) % count]
                                      : (Edgel){0};
    sums[i + 1] = (Normal){sums[i].x + edgel.normal_x, sums[i].y + edgel.normal_y};
  }
  for (int level = 0; level < DETAILS; level++)
    for (int i = 0, reach = reach_at(level); i < count; i++) {
      Normal *normal = &chords->contours.normals[level].at[first + i];
      *normal = normal_around(sums + i, reach);
      if (!closed && 2 * MIN(i, count - 1 - i) < reach) normal->bend = NO_NORMAL;
    }
  return true;
}

// A thin line has a contour on each side, so stray ones would take most of the chords. Each end on
// one delays a chord by up to LINE_DELAY, according to how much of its contour is thin.
static void delay_if_thin(Chords *chords, int first, int count) {
  enum { STRIDE = 4 };
  const EdgeMap *edges = &chords->contours.edges;
  int thin = 0, tested = 0;
  for (int i = first; i < first + count; i += STRIDE, tested++)
    thin += line_width_at(edges, &edges->edgels.at[i], THIN_LINE) != 0;
  float delay = 1 + (LINE_DELAY - 1) * powf((float)thin / (float)tested, 3);
  for (int i = first; i < first + count; i++) chords->delays.at[i] = delay;
}

static bool smooth_normals(Chords *chords, bool cluttered) {
  const Edgel *edgels = chords->contours.edges.edgels.at;
  int count = (int)chords->contours.edges.edgels.count;
  bool ok = list_resize(&chords->delays, (size_t)count);
  for (int level = 0; level < DETAILS; level++)
    ok = ok && list_resize(&chords->contours.normals[level], (size_t)count);
  for (int first = 0, end = 1; ok && first < count; first = end++) {
    while (end < count && are_linked(&edgels[end - 1], &edgels[end])) end++;
    if (cluttered) delay_if_thin(chords, first, end - first);
    ok = smooth_contour(chords, first, end - first);
  }
  return ok;
}

static int cell_of(const ContourLayer *layer, const Edgel *edgel) {
  return (int)edgel->y / layer->cell * layer->columns + (int)edgel->x / layer->cell;
}

static bool sort_layer(Contours *contours, int level) {
  ContourLayer *layer = &contours->layers[level];
  const EdgeMap *edges = &contours->edges;
  size_t count = edges->edgels.count, step = (size_t)1 << level;
  layer->cell = 8 << level;
  layer->columns = edges->width / layer->cell + 1;
  layer->rows = edges->height / layer->cell + 1;
  if (!list_resize(&layer->starts, (size_t)(layer->columns * layer->rows + 2)) ||
      !list_reserve(&layer->x, count + LANES) || !list_reserve(&layer->y, count + LANES) ||
      !list_reserve(&layer->orientation, count + LANES))
    return false;
  uint32_t *starts = memset(layer->starts.at, 0, layer->starts.count * sizeof *starts);
  for (size_t i = 0; i < count; i += step)
    starts[cell_of(layer, &edges->edgels.at[i]) + 2] += edges->edgels.at[i].contrast > 0;
  for (size_t cell = 1; cell < layer->starts.count; cell++) starts[cell] += starts[cell - 1];
  layer->x.count = starts[layer->starts.count - 1];
  for (size_t i = 0; i < count; i += step) {
    const Edgel *edgel = &edges->edgels.at[i];
    if (!(edgel->contrast > 0)) continue;
    uint32_t at = starts[cell_of(layer, edgel) + 1]++;
    layer->x.at[at] = edgel->x;
    layer->y.at[at] = edgel->y;
    layer->orientation.at[at] =
        direction_of(contours->normals[level].at[i].x, contours->normals[level].at[i].y);
  }
  return true;
}

static float rank_of(uint32_t number) {
  uint32_t reversed = 0;
#pragma GCC unroll 16
  for (int bit = 0; bit < 16; bit++) reversed |= ((number + 1) >> bit & 1) << (15 - bit);
  return (float)reversed / (1 << 16);
}

static float ratio_of(float a, float b) { return MAX(a, b) / MIN(a, b); }

// The two sides of one figure mostly face opposite ways, have the same contrast, and are both
// edges or both lines.
static float delay_for_end(const Chords *chords, const Feature *scene, uint32_t from, uint32_t to) {
  const Edgel *a = &chords->contours.edges.edgels.at[from],
              *b = &chords->contours.edges.edgels.at[to];
  float x = b->x - a->x, y = b->y - a->y, start = chords->delays.at[from],
        end = chords->delays.at[to];
  bool opposite = (a->normal_x * x + a->normal_y * y) * (b->normal_x * x + b->normal_y * y) < 0;
  return end * sqrtf(ratio_of(start, end)) * (opposite ? 1 : POLARITY_DELAY) *
         MIN(ratio_of(scene[from].strength, scene[to].strength), CONTRAST_DELAY);
}

// Lists the edgels in the pixels of a ray's steps, from the first up to the end, and counts them.
VECTORISED static int list_crossed(const EdgeMap *edges, Crossing ray, int first, int end,
                                   uint32_t *restrict crossed) {
  int pixels[LANES], count = 0, width = edges->width, height = edges->height;
  for (; first < end; first += LANES) {
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
      int x = (int)(ray.x + (float)(first + i) * ray.normal_x + 0.5f),
          y = (int)(ray.y + (float)(first + i) * ray.normal_y + 0.5f);
      int inside = (first + i < end) & (x > 0) & (y > 0) & (x < width) & (y < height);
      // The map's first pixel is in its margin, and so is empty.
      pixels[i] = inside ? y * width + x : 0;
    }
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
      uint32_t number = edges->numbers.at[pixels[i]];
      crossed[count] = number - 1;
      count += number != 0;
    }
    if (!pixels[LANES - 1]) break;
  }
  return count;
}

// Adds the chords along one ray, whose delay is in proportion to their length. Attention is slow to
// reach what a lesion has weakened.
static bool cast_ray(Chords *chords, Casting casting, uint32_t from, int level, Normal way,
                     float delay) {
  const Contours *contours = &chords->contours;
  const EdgeMap *edges = &contours->edges;
  const Edgel *start = &edges->edgels.at[from];
  uint32_t crossed[LONGEST_RAY + LANES];
  int count =
      list_crossed(edges, (Crossing){start->x, start->y, way.x, way.y}, (int)casting.shortest - 1,
                   (int)MIN(casting.longest + 2, LONGEST_RAY), crossed);
  float last = 0;
  for (int i = 0, met = 0; i < count && met < casting.crossings; i++) {
    uint32_t to = crossed[i];
    Normal normal = contours->normals[level].at[to];
    float length =
        sqrtf(squared(edges->edgels.at[to].x - start->x, edges->edgels.at[to].y - start->y));
    if (fabsf(normal.x * way.x + normal.y * way.y) < LEAST_INCIDENCE ||
        normal.bend > 2 * MOST_BEND || length < MAX(last + 2, casting.shortest) ||
        length >= casting.longest)
      continue;
    float spared = contours->spared.at[from] * contours->spared.at[to];
    float wait =
        delay * length * (casting.scene ? delay_for_end(chords, casting.scene, from, to) : 1);
    last = length;
    if (wait > casting.density) continue;
    if (!list_push(&chords->chords, sort_key(wait / (spared * spared), from << 16 | to)))
      return false;
    met++;
  }
  return true;
}

static bool cast_chords(Chords *chords, Casting casting, bool oblique, Heartbeat *beat) {
  const Contours *contours = &chords->contours;
  const float half = (float)M_SQRT1_2;
  for (uint32_t i = 0; i < contours->edges.edgels.count && heartbeat(beat, 500); i++) {
    float delay = rank_of(i) * (oblique ? casting.oblique_delay : 1) *
                  (casting.scene ? chords->delays.at[i] : 1);
    for (int level = detail_for(casting.shortest); level < DETAILS; level++) {
      Casting part = casting;
      part.shortest = MAX(casting.shortest, level ? (float)(24 << level) : 0);
      part.longest = MIN(casting.longest, casting.density / delay);
      if (part.longest <= part.shortest) break;
      if (level < DETAILS - 1) part.longest = MIN(part.longest, (float)(48 << level));
      Normal way = contours->normals[level].at[i];
      if (way.bend > MOST_BEND) continue;
      if (oblique) way = (Normal){half * (way.x - way.y), half * (way.x + way.y)};
      for (int ray = 0; ray < 4; ray++, way = (Normal){-way.y, way.x})
        if ((oblique || ray % 2 == 0) && !cast_ray(chords, part, i, level, way, delay))
          return false;
    }
  }
  return true;
}

static bool cast_both_kinds(Chords *chords, Casting casting, Heartbeat *beat) {
  return cast_chords(chords, casting, false, beat) && cast_chords(chords, casting, true, beat);
}

// A view learns its long chords, since those see the most of it. A short oblique one sees a mere
// arc, which most outlines have, so it is learned only to make up the number.
static bool cast_for_learning(Chords *chords, float pixel, Heartbeat *beat) {
  const EdgeMap *edges = &chords->contours.edges;
  float side = (float)(MAX(edges->width, edges->height) - 2 * CONTOUR_MARGIN),
        least = SHORTEST_LEARNED * pixel;
  Casting straight = {MAX(LEARNED_SHARE * side, least), INFINITY, LEARNED_DENSITY, INT32_MAX,
                      LEARNED_OBLIQUE_DELAY},
          oblique = straight;
  oblique.shortest = MAX(OBLIQUE_SHARE * side, least);
  if (!cast_chords(chords, straight, false, beat) || !cast_chords(chords, oblique, true, beat))
    return false;
  if (chords->chords.count >= FEWEST_LEARNED) return true;
  chords->chords.count = 0;
  straight.shortest = MAX(straight.shortest / 2, least);
  straight.density *= 2;
  return cast_both_kinds(chords, straight, beat);
}

// The delays for clutter leave few chords in a scene that is mostly thin lines, so then they are
// cast again, more densely.
static bool cast_for_recall(Chords *chords, const Feature *scene, float pixel, Heartbeat *beat) {
  Casting sought = {SHORTEST_SOUGHT * pixel, INFINITY, SOUGHT_DENSITY, MOST_CROSSINGS,
                    SOUGHT_OBLIQUE_DELAY,    scene};
  if (!cast_both_kinds(chords, sought, beat)) return false;
  if (!scene || chords->chords.count >= FEWEST_SOUGHT) return true;
  chords->chords.count = 0;
  sought.density *= LINE_DELAY;
  return cast_both_kinds(chords, sought, beat);
}

static bool add_chords(Chords *chords, size_t most, Perceiving how, FeatureMap map) {
  Contours *contours = &chords->contours;
  if (!contours_draw(&contours->edges, map, contours->spared.at)) return false;
  // Enlarging a small image adds no detail, so its shortest chords grow too, and by half again.
  bool enlarged = map.at[0].length > 0 && contours->edges.pixel < 1;
  float pixel = enlarged ? 1.5f / (float)contours->edges.pixel : 1;
  // So small an image has room for only one figure, like a view.
  bool cluttered = !how.learning && !enlarged;
  chords->chords.count = 0;
  bool ok = smooth_normals(chords, cluttered) &&
            (how.learning ? cast_for_learning(chords, pixel, how.beat)
                          : cast_for_recall(chords, cluttered ? map.at : NULL, pixel, how.beat)) &&
            keys_sort(&chords->chords);
  for (int level = 0; ok && level < DETAILS; level++) ok = sort_layer(contours, level);
  for (size_t i = 0; ok && i < MIN(chords->chords.count, how.learning ? MOST_LEARNED : most); i++) {
    uint16_t from = (uint16_t)(chords->chords.at[i] >> 16), to = (uint16_t)chords->chords.at[i];
    ok = list_push(&chords->groups, (Group){CHORD_ANCHORS, {from, to}, {from, to}});
  }
  return ok;
}

// Its anchor is the point nearest its middle.
static bool add_whole_figure(Chords *chords) {
  const WholeFigure *figure = &chords->contours.figure;
  Spread spread = spread_of((FeatureMap){figure->at, figure->count});
  uint16_t anchor = 0;
  double nearest = INFINITY;
  for (int i = 0; i < figure->count; i++) {
    double x = figure->at[i].x - spread.x, y = figure->at[i].y - spread.y;
    if (x * x + y * y < nearest) anchor = figure->source[i];
    nearest = MIN(nearest, x * x + y * y);
  }
  return figure->count < 2 ||
         list_push(&chords->groups, (Group){FIGURE_ANCHORS, {anchor}, {anchor}});
}

static bool perceive(const void *own, void *scratch, Perceiving how, Percept *percept) {
  Chords *chords = scratch;
  Contours *contours = &chords->contours;
  FeatureMap map = percept->features = percept->given;
  percept->contours = contours;
  percept->grouped = true;
  percept->group_count = chords->groups.count = 0;
  if (!list_resize(&contours->spared, (size_t)map.count)) return false;
  for (int i = 0; i < map.count; i++)
    contours->spared.at[i] = (float)damage_spares(how.map, map.at[i].x, map.at[i].y, how.cell);
  // A warped copy is made from the whole figure, and teaches nothing else.
  if (how.warped) {
    contours->figure.count = 0;
    contours->figure.clear_share = 1;
    for (int i = 0; i < MIN(map.count, MOST_FIGURE_SAMPLES); i++) {
      contours->figure.at[contours->figure.count] = map.at[i];
      contours->figure.source[contours->figure.count] = (uint16_t)i;
      contours->figure.count += contours->spared.at[i] > 0;
    }
  } else {
    whole_figure_sample(&contours->figure, map, contours->spared.at);
  }
  bool ok = (!(how.sizes >> FIGURE_ANCHORS & 1) || add_whole_figure(chords)) &&
            (!(how.sizes >> CHORD_ANCHORS & 1) || how.warped || !contours->figure.count ||
             add_chords(chords, (size_t)((const ChordKeys *)own)->chords, how, map));
  percept->groups = chords->groups.at;
  percept->group_count = chords->groups.count;
  return ok;
}

static bool abridge(FeatureMap view, Features *abridged) {
  WholeFigure figure;
  whole_figure_sample(&figure, view, NULL);
  return list_append(abridged, figure.at, (size_t)figure.count);
}

static void free_scratch(void *scratch) {
  Chords *chords = scratch;
  Contours *contours = &chords->contours;
  edges_free(&contours->edges);
  free(contours->spared.at);
  for (int level = 0; level < DETAILS; level++) {
    free(contours->normals[level].at);
    free(contours->layers[level].starts.at);
    free(contours->layers[level].x.at);
    free(contours->layers[level].y.at);
    free(contours->layers[level].orientation.at);
  }
  free(chords->sums.at);
  free(chords->delays.at);
  free(chords->groups.at);
  free(chords->chords.at);
}

static const Param params[] = {
    {KEY(contours, ChordKeys, chords), PARAM_INTEGER, "3000",
     "The most chords that are looked at in a scene.", 0, 65000},
    {0},
};

const FrontEnd chord_front_end = {
    {"chords",
     "Attends to contours: first as one whole figure, and then along chords between them.",
     ZOOMS | SCENE_UNITS, CONTOURS | WARPABLE, params, .size = sizeof(ChordKeys),
     .scratch_size = sizeof(Chords), .free_scratch = free_scratch},
    perceive,
    .lack = "no contour",
    .advice = "Give images, or features with angles",
    abridge};
