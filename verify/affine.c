// The fit is by robust least squares, from each point's tangent to the nearest edgel that runs the
// same way. Its first rounds take half of the points, and reach further.
//
// A view's contours are counted in pieces. Those that lie on one line count for less, since one
// straight edge in the scene fits them all. Any fit can lay FREE_PIECES on something. Of the n that
// are left, a share s lie within a tolerance t of an edgel, and chance would give the share
//
//   p = 1 - exp(-t / (CHANCE_SPREAD the view's diameter in the scene))
//
// The evidence is the exponent of the binomial tail, at the best of several tolerances:
//
//   n (s log(s / p) + (1 - s) log((1 - s) / (1 - p)))
//
// A missing piece that may be hidden only lowers s. One that is exposed, with no other figure's
// contours around it, is charged for. So is one that is astray, with a contour beside it but too
// far away, and so is each place where a contour peels away from the view. Figures are more alike
// than chance would make them, so a stretch and a loose tolerance are charged for too. A small fit
// is charged for how many more places there are to try it.
//
// The constants were chosen on cluttered scenes of random outlines and of the glyphs of fonts.
#include "verify/affine.h"

#include <string.h>

#include "base/least_squares.h"

enum { MOST_SAMPLES = 384, UNKNOWNS = 6, FIRST_STRETCH = 4, TOLERANCES = 4 };
enum { ROUGH_BLOCKS = 4, ROUGH_ROUNDS = 4, FINE_ROUNDS = 4 };

// In the view's diameter.
static const float IN_LINE = 0.02f, PIECE = 1.0f / 16, FIRST_REACH = 0.055f, CHANCE_SPREAD = 0.021f;
static const float COARSEST = 0.016f;  // within more, most smooth outlines fit one another
// In pixels.
static const float ROUGH_REACH = 0.7f, FINE_REACH = 0.4f, FINEST = 0.15f, WEIGHED_WITHIN = 3,
                   FOLLOWED_WITHIN = 8, SMALLEST = 16, SMALL = 48;
// The least cosines between normals, in fitting and weighing, and in following a contour.
static const float PARALLEL = 0.925f, ROUGHLY_PARALLEL = 0.8f;

static const float COLLINEAR = 0.7f;  // n pieces in a line each count as n to minus this power
// A fit is given up if a smaller share of points are close, in its first round and in a later one.
static const float HOPELESS_START = 0.29f, HOPELESS = 0.33f;
// What holds back a stretch, and the factor on each round's reach.
static const float STIFFNESS = 0.1f, SHRINKING = 0.62f;
// Costs are in evidence, for each piece, drift or departure.
static const float FREE_PIECES = 3.5f, EXPOSED_COST = 1.25f, ASTRAY_COST = 1, DRIFT_COST = 1.3f,
                   DEPARTURE_COST = 1;
static const float FOLLOWING = 1.33f, DEPARTED = 4;  // in tolerances
// These costs are for the logarithm of a ratio to what is usual. The tolerance is in diameters.
static const float LEAST_TOLERANCE = 1.0f / 800, USUAL_TOLERANCE = 1.0f / 250, TOLERANCE_COST = 2;
static const float LEAST_STRETCH = 0.004f, USUAL_STRETCH = 0.05f, MOST_STRETCH = 0.2f,
                   STRETCH_COST = 1.5f;

typedef struct {
  int count;
  float x[MOST_SAMPLES], y[MOST_SAMPLES], normal_x[MOST_SAMPLES], normal_y[MOST_SAMPLES];
} Samples;

// How many samples lie on each one's tangent, and run along it.
VECTORISED static void count_in_line(const Samples *samples, float *restrict counts) {
  for (int j = 0; j < samples->count; j++)
#pragma omp simd
    for (int i = 0; i < samples->count; i++) {
      float x = samples->normal_x[i], y = samples->normal_y[i];
      float off = (samples->x[j] - samples->x[i]) * x + (samples->y[j] - samples->y[i]) * y;
      counts[i] += ((fabsf(samples->normal_x[j] * x + samples->normal_y[j] * y) > 0.985f) &
                    (fabsf(off) < IN_LINE))
                       ? 1.0f
                       : 0.0f;
    }
}

// Points are dealt out to the blocks in steps of 3, so that neighbours land far apart.
static int block_of(int point) { return 3 * point % OUTLINE_BLOCKS; }

static ALWAYS_INLINE Crossing block_get(const CrossingBlock *block, int lane) {
  return (Crossing){block->x[lane], block->y[lane], block->normal_x[lane], block->normal_y[lane]};
}

static ALWAYS_INLINE void block_set(CrossingBlock *block, int lane, Crossing at) {
  block->x[lane] = at.x, block->normal_x[lane] = at.normal_x;
  block->y[lane] = at.y, block->normal_y[lane] = at.normal_y;
}

static Crossing point_of(const Outline *outline, int point) {
  return block_get(&outline->blocks[block_of(point)], point / OUTLINE_BLOCKS);
}

static void frame_outline(Outline *outline, FeatureMap view, const uint16_t *source, int count) {
  double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY, furthest = 0;
  for (int i = 0; i < count; i++) {
    const Feature *at = &view.at[source[i]];
    left = MIN(left, at->x), right = MAX(right, at->x);
    top = MIN(top, at->y), bottom = MAX(bottom, at->y);
  }
  outline->centre_x = (left + right) / 2;
  outline->centre_y = (top + bottom) / 2;
  for (int i = 0; i < count; i++) {
    double x = view.at[source[i]].x - outline->centre_x,
           y = view.at[source[i]].y - outline->centre_y;
    furthest = MAX(furthest, x * x + y * y);
  }
  outline->diameter = 2 * sqrt(furthest);
}

void outline_sample(Outline *outline, FeatureMap view) {
  uint16_t source[MOST_SAMPLES] = {0};
  Samples samples = {0};
  int most = MIN(view.count, MOST_SAMPLES);
  for (int i = 0; i < most; i++) {
    const Feature *at = &view.at[source[samples.count] = (uint16_t)(i * view.count / most)];
    samples.count += at->strength >= 0.3f && !isnan(at->angle);
  }
  frame_outline(outline, view, source, samples.count);
  outline->count = 0;
  outline->slack = 0;
  if (!(outline->diameter > 1e-15)) return;
  for (int i = 0; i < samples.count; i++) {
    Normal normal = normal_of(&view.at[source[i]]);
    samples.x[i] = (float)((view.at[source[i]].x - outline->centre_x) / outline->diameter);
    samples.y[i] = (float)((view.at[source[i]].y - outline->centre_y) / outline->diameter);
    samples.normal_x[i] = normal.x;
    samples.normal_y[i] = normal.y;
  }
  float weights[MOST_SAMPLES] = {0}, total = 0;
  float pieces = (float)(contour_pixel(view) * view.count / most / outline->diameter) / PIECE;
  count_in_line(&samples, weights);
  for (int i = 0; i < samples.count; i++)
    total += weights[i] = pieces * powf(MAX(weights[i] * pieces, 1), -COLLINEAR);
  outline->information = total;
  float due = 0.5f + weights[0] * OUTLINE_POINTS / total;
  for (int i = 0; outline->count < OUTLINE_POINTS; outline->count++) {
    while (due < 1 && i + 1 < samples.count) due += weights[++i] * OUTLINE_POINTS / total;
    due--;
    outline->source[outline->count] = source[i];
    block_set(&outline->blocks[block_of(outline->count)], outline->count / OUTLINE_BLOCKS,
              (Crossing){samples.x[i], samples.y[i], samples.normal_x[i], samples.normal_y[i]});
  }
}

static ALWAYS_INLINE Crossing moved(Affine by, Crossing at) {
  float x = by.yy * at.normal_x - by.yx * at.normal_y,
        y = by.xx * at.normal_y - by.xy * at.normal_x;
  float scale = 1 / sqrtf(squared(x, y));
  return (Crossing){by.xx * at.x + by.xy * at.y + by.x, by.yx * at.x + by.yy * at.y + by.y,
                    x * scale, y * scale};
}

// The diameter in the scene, and the share by which one axis is longer than that and the other
// shorter.
static float size_of(Affine pose) {
  return sqrtf(squared(pose.xx + pose.yy, pose.yx - pose.xy)) / 2;
}
static float stretch_of(Affine pose) {
  return sqrtf(squared(pose.xx - pose.yy, pose.yx + pose.xy)) / 2 / size_of(pose);
}

// A quicker, rougher edges_across for a block of points, with no branches to mispredict. It takes
// only the nearest edgel in each point's sector or beside it, and leaves the caller to test that.
static ALWAYS_INLINE void find_nearest(const EdgeMap *edges, const CrossingBlock *at,
                                       CrossingBlock *nearest) {
  enum { MIDDLE = 28 };
  uint32_t firsts[LANES], pixels[LANES], strides[LANES], numbers[LANES];
  uint32_t width = (uint32_t)edges->width, spare = (uint32_t)edges->numbers.count - 1;
  float right = (float)edges->width - 1, bottom = (float)edges->height - 1;
#pragma omp simd
  for (int i = 0; i < LANES; i++) {
    int column = (int)(CLAMP(at->x[i], 0, right) + 0.5f),
        row = (int)(CLAMP(at->y[i], 0, bottom) + 0.5f);
    int sector = sector_of(at->normal_x[i], at->normal_y[i]);
    firsts[i] = (uint32_t)plane_bit(edges, sector, column, row) - MIDDLE;
    pixels[i] = (uint32_t)row * width + (uint32_t)column;
    strides[i] = sector < SECTORS / 2 ? 1 : width;
  }
  for (int i = 0; i < LANES; i++) {
    uint64_t bits;
    memcpy(&bits, edges->planes.at + firsts[i] / 8, sizeof bits);
    bits = le64toh(bits) >> firsts[i] % 8;
    int up = __builtin_ctzll(bits >> MIDDLE | 1U << MIDDLE),
        down = __builtin_clzll(bits << (63 - MIDDLE) | 1);
    uint32_t pixel = pixels[i] + (uint32_t)(up <= down ? up : -down) * strides[i];
    numbers[i] = edges->numbers.at[MIN(pixel, spare)];
  }
  Crossing found[LANES];
  for (int i = 0; i < LANES; i++)
    memcpy(&found[i], &edges->edgels.at[numbers[i] - (numbers[i] > 0)], sizeof *found);
#pragma omp simd
  for (int i = 0; i < LANES; i++) {
    float present = numbers[i] ? 1.0f : 0.0f;
    block_set(nearest, i,
              (Crossing){found[i].x, found[i].y, present * found[i].normal_x,
                         present * found[i].normal_y});
  }
}

// The equations that move some of an outline's points along their normals, onto edgels. The
// unknowns are a shift, a turn with a zoom, and a stretch. The last row is the offsets.
typedef struct {
  int count;
  float rows[UNKNOWNS + 1][OUTLINE_POINTS];
} Equations;

// The order of the sum is the same on every processor.
static ALWAYS_INLINE float sum_lanes(float sums[LANES]) {
  _Static_assert(LANES == 16, "the sum is written out for 16 lanes");
  for (int i = 0; i < 8; i++) sums[i] += sums[i + 8];
  for (int i = 0; i < 4; i++) sums[i] += sums[i + 4];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Takes some blocks, from the first on. Gives the share of their points that had an edgel close by.
VECTORISED static float list_equations(const Outline *outline, const EdgeMap *edges, Affine pose,
                                       int first, float reach, Equations *restrict equations) {
  float close[LANES] = {0}, falloff = 3 / (reach * reach);
  for (int start = 0; start < equations->count; start += LANES) {
    const CrossingBlock *from = &outline->blocks[(first + start / LANES) % OUTLINE_BLOCKS];
    CrossingBlock at, to;
#pragma omp simd
    for (int i = 0; i < LANES; i++) block_set(&at, i, moved(pose, block_get(from, i)));
    find_nearest(edges, &at, &to);
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
      float x = at.normal_x[i], y = at.normal_y[i], dx = to.x[i] - at.x[i], dy = to.y[i] - at.y[i];
      float off = dx * x + dy * y;
      bool paired = (fabsf(to.normal_x[i] * x + to.normal_y[i] * y) >= PARALLEL) &
                    (fabsf(off) <= reach + 0.8f) & (fabsf(dx * y - dy * x) <= reach + 2);
      float weight = paired ? 1 / (1 + falloff * off * off) : 0;
      x *= weight, y *= weight;
      float xx = x * from->x[i], xy = x * from->y[i], yx = y * from->x[i], yy = y * from->y[i];
      equations->rows[0][start + i] = x;
      equations->rows[1][start + i] = y;
      equations->rows[2][start + i] = xx + yy;
      equations->rows[3][start + i] = yx - xy;
      equations->rows[4][start + i] = xx - yy;
      equations->rows[5][start + i] = yx + xy;
      equations->rows[UNKNOWNS][start + i] = weight * off;
      close[i] += weight;
    }
  }
  return sum_lanes(close) / (float)equations->count;
}

static ALWAYS_INLINE float dot_rows(const Equations *equations, size_t a, size_t b) {
  float sums[LANES] = {0};
  for (int start = 0; start < equations->count; start += LANES)
#pragma omp simd
    for (int i = 0; i < LANES; i++)
      sums[i] += equations->rows[a][start + i] * equations->rows[b][start + i];
  return sum_lanes(sums);
}

// Moves the pose by least squares. A stretch is held back a little.
VECTORISED static bool take_step(const Equations *equations, Affine *pose) {
  double normal[UNKNOWNS * (UNKNOWNS + 1) / 2];
  double step[UNKNOWNS];
  for (size_t row = 0; row < UNKNOWNS; row++) {
    for (size_t column = 0; column <= row; column++)
      normal[packed_at(row, column)] = dot_rows(equations, row, column);
    normal[packed_at(row, row)] += row < FIRST_STRETCH ? 0.01 : STIFFNESS;
    step[row] = dot_rows(equations, row, UNKNOWNS);
  }
  step[4] -= STIFFNESS * (pose->xx - pose->yy) / 2;
  step[5] -= STIFFNESS * (pose->xy + pose->yx) / 2;
  if (!least_squares_solve(normal, UNKNOWNS, step, 1)) return false;
  *pose = (Affine){pose->xx + (float)(step[2] + step[4]),
                   pose->xy + (float)(step[5] - step[3]),
                   pose->yx + (float)(step[5] + step[3]),
                   pose->yy + (float)(step[2] - step[4]),
                   pose->x + (float)step[0],
                   pose->y + (float)step[1]};
  return true;
}

static bool is_plausible(Affine pose, const EdgeMap *edges) {
  return size_of(pose) >= SMALLEST && size_of(pose) < 2 * (float)(edges->width + edges->height) &&
         stretch_of(pose) < MOST_STRETCH;
}

// How many times less likely chance is to give so large a share, as a logarithm for each trial.
static float divergence(float share, float chance) {
  share = MIN(share, 0.999f);
  return share <= chance
             ? 0
             : share * logf(share / chance) + (1 - share) * logf((1 - share) / (1 - chance));
}

// The first edgel along a point's normal, one way or the other, or -1.
static int32_t first_met(const EdgeMap *edges, Crossing at, float way, float reach) {
  for (int step = 0; step < (int)reach; step++) {
    float x = at.x + way * (float)step * at.normal_x + 0.5f,
          y = at.y + way * (float)step * at.normal_y + 0.5f;
    if (!(x >= 0 && y >= 0 && x < (float)edges->width && y < (float)edges->height)) break;
    uint32_t number = edges->numbers.at[(int)y * edges->width + (int)x];
    if (number) return (int32_t)number - 1;
  }
  return -1;
}

// Whether the first contour that way is another figure's. The fitted figure's own edgels are those
// within half a piece of a partner, along their contour.
static bool meets_another(const EdgeMap *edges, const AffineFit *fit, Crossing at, float way) {
  float size = size_of(fit->pose);
  int32_t met = first_met(edges, at, way, size), within = (int32_t)(size * PIECE / 2), own = 0;
  if (met < 0) return false;
#pragma omp simd reduction(| : own)
  for (int i = 0; i < OUTLINE_POINTS; i++)
    own |= (fit->partners[i] >= 0) & (abs(fit->partners[i] - met) <= within);
  return !own;
}

// Whatever hides a point has a contour on each side of it, nearer than the figure's own. So a ring
// cannot hide the bar of an e. A sample of the missing points is tested.
static float count_exposed(const Outline *outline, const EdgeMap *edges, const AffineFit *fit,
                           const float *offs) {
  enum { STRIDE = 2 };
  float count = 0;
  for (int i = 0; i < outline->count; i += STRIDE) {
    if (offs[i] < INFINITY) continue;
    Crossing at = moved(fit->pose, point_of(outline, i));
    if (!meets_another(edges, fit, at, 1) || !meets_another(edges, fit, at, -1)) count += STRIDE;
  }
  return count;
}

// A contour that passes behind something ends there. One that goes on, but peels away from the
// view, belongs to another figure. It drifts if it stays off the view for longer than noise
// would keep it, and departs if it goes far. This looks in both directions along the view.
static float cost_of_departures(const Outline *outline, const EdgeMap *edges, Affine pose,
                                float tolerance) {
  enum { POINTS_ALONG = 2, POINTS_ADRIFT = 4 };
  float offs[OUTLINE_POINTS];
  bool continues[OUTLINE_POINTS];  // this point's edgel and the last one's are on one contour
  Crossing last = {0};
  const Edgel *last_edgel = NULL;
  for (int i = 0; i < outline->count; i++) {
    Crossing at = moved(pose, point_of(outline, i));
    const Edgel *edgel = edges_across(edges, at, FOLLOWED_WITHIN, ROUGHLY_PARALLEL);
    float step = sqrtf(squared(at.x - last.x, at.y - last.y));
    offs[i] = edgel ? fabsf(crossing_offset(at, edgel)) : INFINITY;
    continues[i] = edgel && last_edgel && fabsf((float)(edgel - last_edgel)) < 1.5f * step + 2;
    last = at;
    last_edgel = edgel;
  }
  float cost = 0, close = FOLLOWING * tolerance, far = DEPARTED * MAX(tolerance, 2 * FINEST);
  for (int backwards = 0; backwards < 2; backwards++) {
    int along = 0, adrift = 0;  // points of this contour that were on the view, and then off it
    bool departed = false;
    for (int step = 0; step < outline->count; step++) {
      int i = backwards ? outline->count - 1 - step : step;
      if (step && !continues[i + backwards]) along = 0;
      if (offs[i] < close) {
        along++, adrift = 0, departed = false;
      } else if (along >= POINTS_ALONG) {
        cost += ++adrift == POINTS_ADRIFT ? DRIFT_COST : 0;
        cost += !departed && offs[i] > far ? DEPARTURE_COST : 0;
        departed |= offs[i] > far;
      }
    }
  }
  return cost;
}

static void weigh(const Outline *outline, const EdgeMap *edges, AffineFit *fit) {
  float offs[OUTLINE_POINTS], size = size_of(fit->pose), squares = 0, paired = 0, astray = 0,
                              best = 0;
  for (int i = 0; i < outline->count; i++) {
    Crossing at = moved(fit->pose, point_of(outline, i));
    const Edgel *edgel = edges_across(edges, at, WEIGHED_WITHIN, PARALLEL);
    offs[i] = edgel ? fabsf(crossing_offset(at, edgel)) : INFINITY;
    fit->partners[i] = edgel ? (int32_t)(edgel - edges->edgels.at) : -1;
  }
  float each = outline->information / (float)outline->count,
        trials = MAX(outline->information - FREE_PIECES, 0.5f);
  fit->evidence = -INFINITY;
  for (int step = 0; step < TOLERANCES; step++) {
    float tolerance = FINEST * (float)(1 << step), close = 0;
    if (step > 1 && tolerance > COARSEST * size) break;
    for (int i = 0; i < outline->count; i++) close += offs[i] < tolerance ? each : 0;
    float chance = 1 - expf(-tolerance / (CHANCE_SPREAD * size));
    float evidence = trials * divergence((close - FREE_PIECES) / trials, chance);
    if (evidence > fit->evidence) best = tolerance;
    fit->evidence = MAX(fit->evidence, evidence);
  }
  for (int i = 0; i < outline->count; i++) {
    if (offs[i] <= MAX(1.5f * best, 1)) {
      squares += offs[i] * offs[i], paired++;
    } else if (fit->partners[i] >= 0) {
      fit->partners[i] = -1, astray++;
    }
  }
  fit->evidence -=
      each * (EXPOSED_COST * count_exposed(outline, edges, fit, offs) + ASTRAY_COST * astray);
  if (fit->evidence > 0) fit->evidence -= cost_of_departures(outline, edges, fit->pose, best);
  fit->evidence -= 2 * logf(MAX(SMALL / size, 1));
  fit->evidence -= TOLERANCE_COST * logf(MAX(best / size, LEAST_TOLERANCE) / USUAL_TOLERANCE);
  fit->evidence -= STRETCH_COST * logf(MAX(stretch_of(fit->pose), LEAST_STRETCH) / USUAL_STRETCH);
  fit->residual = sqrtf(squares / MAX(paired, 1));
}

bool affine_fit(const Outline *outline, const EdgeMap *edges, AffineFit *fit) {
  float reach = FIRST_REACH * size_of(fit->pose) + outline->slack;
  for (int round = 0; round < ROUGH_ROUNDS + FINE_ROUNDS; round++) {
    if (!outline->count || !is_plausible(fit->pose, edges)) return false;
    bool rough = round < ROUGH_ROUNDS;
    Equations equations;
    equations.count = rough ? ROUGH_BLOCKS * LANES : OUTLINE_POINTS;
    float share = list_equations(outline, edges, fit->pose, round * ROUGH_BLOCKS,
                                 MAX(reach, rough ? ROUGH_REACH : FINE_REACH), &equations);
    if (share < (round ? HOPELESS : HOPELESS_START) || !take_step(&equations, &fit->pose))
      return false;
    reach *= SHRINKING;
  }
  if (!is_plausible(fit->pose, edges)) return false;
  weigh(outline, edges, fit);
  return true;
}
