#include "dendrite/tiles.h"

#include <string.h>

#include "signal/purposes.h"

// A code packs u, v and w, and a bit that marks an anchor's tile.
enum { V_SHIFT = 24, W_SHIFT = 48, ANCHOR_SHIFT = 60, BIAS = 0x800000, NO_ORIENTATION = 0xfff };

// Features are taken a vector at a time.
enum { GROUP = LANES / 2 };

// A group of features along one axis.
typedef struct {
  float at[GROUP];
  float share[GROUP];  // the axis's weight in the response; 0 pins a feature to its nearest tile
} Places;

// The tiles of one axis that a group could stir.
typedef struct {
  int at[MOST_TAPS][GROUP];
  uint64_t bits[MOST_TAPS][GROUP], turned_bits[MOST_TAPS][GROUP];  // the axis's part of a code
  float log_response[MOST_TAPS][GROUP];  // minus infinity where the tile is out of reach
} Taps;

static Axis axis_of(const DendriteParams *params, int period, bool learning) {
  if (learning || params->edges == EDGES_HARD) return (Axis){1, period, 0, 0};
  float reach = (float)params->reach, sigma = (float)params->sigma;
  if (period) reach = MIN(reach, (float)(period - 1) / 2);
  return (Axis){(int)ceilf(1 + 2 * reach), period, reach, 0.5f / (sigma * sigma)};
}

static int around(int64_t count, double scale, bool even) {
  int step = even ? 2 : 1;
  return MAX(step, step * (int)lrint((double)count / scale / step));
}

static int common_divisor(int a, int b) { return b ? common_divisor(b, a % b) : a; }

// Along each axis the tilings take evenly spaced offsets, in an order set by `stride`, so that they
// do not all lie on the diagonal. None puts an edge at 0, where a pair's own edge lies.
static float offset_of(int number, int offsets, double stride) {
  int step = MAX((int)lrint(stride * offsets), 1);
  while (common_divisor(step, offsets) > 1) step++;
  return ((float)(number * step % offsets) + 0.5f) / (float)offsets - 0.5f;
}

Tiling tiling_of(const Dendrites *dendrites, int number, bool learning) {
  const DendriteParams *params = &dendrites->params;
  double size = tiling_scale(params, number);
  bool folded = frame_anchors(dendrites->frame) == 2, square = params->tiling == TILING_SQUARE;
  Axis line = axis_of(params, 0, learning), point = {.taps = 1};
  bool measures_pairs = dendrites->frame == FRAME_PAIR && params->tiling != TILING_ANGULAR;
  int orientations =
      dendrites->uses_angles ? around(params->orientations, size, folded && params->directed) : 0;
  Tiling tiling = {
      .kind = params->tiling,
      .folded = folded,
      .measures_pairs = measures_pairs,
      .directed = params->directed,
      .adjusted = params->offsets > 1 || !params->directed || isfinite(params->place),
      .per_tile = (float)(1 / size),
      .per_place = (float)(1 / params->place),
      .half_turn = params->directed ? orientations / 2 : 0,
      .types = dendrites->types,
      .salt = scramble_pair(0, (uint64_t)number),
      .u = params->tiling == TILING_ANGULAR ? point : line,
      .v = square ? line : axis_of(params, around(params->sectors, size, folded), learning),
      .w = orientations ? axis_of(params, orientations, learning) : point,
  };
  tiling.u.offset = offset_of(number, (int)params->offsets, 0.382);
  tiling.v.offset = offset_of(number, (int)params->offsets, 0);
  tiling.w.offset = offset_of(number, (int)params->offsets, 0.707);
  return tiling;
}

Tiling tiling_narrowed(Tiling tiling) {
  tiling.u.taps = tiling.v.taps = tiling.w.taps = 1;
  tiling.u.reach = tiling.v.reach = tiling.w.reach = 0;
  return tiling;
}

// Wraps a tile that is less than a period out of range. A period of 0 changes nothing.
static ALWAYS_INLINE int wrapped(int at, int period) {
  return at + (at < 0 ? period : 0) - (at >= period ? period : 0);
}

// Always fills `count` taps, so that the code takes no jump that depends on where a feature lies.
static ALWAYS_INLINE void axis_respond(Axis axis, int count, const Places *places, Taps *taps) {
  for (int tap = 0; tap < count; tap++)
#pragma omp simd simdlen(GROUP)
    for (int i = 0; i < GROUP; i++) {
      float reach = places->share[i] > 0 ? axis.reach : 0;
      float tile = floorf(places->at[i] + 0.5f - reach) + (float)tap,
            distance = tile - places->at[i];
      float response = -axis.sharpness * places->share[i] * distance * distance;
      taps->at[tap][i] = wrapped((int)tile, axis.period);
      taps->log_response[tap][i] = ((tap == 0) | (distance <= 0.5f + reach)) ? response : -INFINITY;
    }
}

// Log-polar rings are as deep as they are wide, but no thinner than a tile at the centre.
static ALWAYS_INLINE float ring_of(const Tiling *tiling, float radius) {
  if (tiling->kind != TILING_LOG_POLAR) return tiling->kind == TILING_ANGULAR ? 0 : radius;
  float per_radian = (float)tiling->v.period * (float)(0.5 / M_PI);
  return per_radian * log1pf(radius / per_radian);
}

static ALWAYS_INLINE void locate(const Tiling *tiling, float x, float y, float *u, float *v) {
  *u = x * tiling->per_tile;
  *v = y * tiling->per_tile;
  if (tiling->kind == TILING_SQUARE) return;
  *u = ring_of(tiling, sqrtf(*u * *u + *v * *v));
  *v = direction_of(x, y) * (float)tiling->v.period;
}

// Around a pair, square tiles are offset outwards, so that a half turn still takes each to another.
static ALWAYS_INLINE float offset_place(const Tiling *tiling, const Axis *axis, float at) {
  return at +
         (tiling->folded && tiling->kind == TILING_SQUARE && at < 0 ? -axis->offset : axis->offset);
}

static ALWAYS_INLINE uint64_t u_bits(int u) { return (uint32_t)(u + BIAS); }
static ALWAYS_INLINE uint64_t v_bits(int v) { return u_bits(v) << V_SHIFT; }
static ALWAYS_INLINE uint64_t w_bits(int w, bool anchor) {
  return (uint64_t)(uint32_t)(w | anchor << (ANCHOR_SHIFT - W_SHIFT)) << W_SHIFT;
}

static ALWAYS_INLINE uint64_t code_of(int u, int v, int w, bool anchor) {
  return u_bits(u) | v_bits(v) | w_bits(w, anchor);
}

// Where a half turn takes a tile: an anchor changes ends, a square tile crosses the origin, and a
// sector goes half way round.
static ALWAYS_INLINE int turned_u(const Tiling *tiling, int u, bool anchor) {
  return ((tiling->kind == TILING_SQUARE) & !anchor) ? -u : u;
}

static ALWAYS_INLINE int turned_v(const Tiling *tiling, int v, bool anchor) {
  int opposite = wrapped(v + tiling->v.period / 2, tiling->v.period);
  return ((tiling->kind == TILING_SQUARE) | anchor) ? -v : opposite;
}

static ALWAYS_INLINE int turned_w(const Tiling *tiling, int w) {
  int opposite = wrapped(w + tiling->half_turn, tiling->w.period);
  return w == NO_ORIENTATION ? w : opposite;
}

static ALWAYS_INLINE uint64_t turned_code_of(const Tiling *tiling, int u, int v, int w,
                                             bool anchor) {
  return code_of(turned_u(tiling, u, anchor), turned_v(tiling, v, anchor), turned_w(tiling, w),
                 anchor);
}

static ALWAYS_INLINE uint64_t type_salt(const Tiling *tiling, uint32_t type) {
  return tiling->salt + 0x9e3779b97f4a7c15 * type;
}

static ALWAYS_INLINE uint32_t wired_type(const Tiling *tiling, uint32_t type) {
  return tiling->types ? type % tiling->types : type;
}

// A group of the shifted map's features, in the tiling's coordinates.
typedef struct {
  int first;
  Places u, v, w;
  uint32_t types[GROUP], turned_types[GROUP];
  int ends[GROUP];  // an anchor's v
  bool oriented;
} Group;

static ALWAYS_INLINE void adjust_group(const Tiling *tiling, const ShiftedMap *shifted,
                                       Group *group) {
  if (tiling->per_place > 0 && group->first == 0) {
    locate(tiling, shifted->place_x * tiling->per_place, shifted->place_y * tiling->per_place,
           &group->u.at[0], &group->v.at[0]);
    group->u.share[0] = group->v.share[0] = 1;
  }
  float period = (float)tiling->w.period;
  for (int i = 0; !tiling->directed && i < GROUP; i++)
    group->w.at[i] = 2 * group->w.at[i] - (2 * group->w.at[i] >= period ? period : 0);
  for (int i = 0; i < GROUP; i++) {
    group->u.at[i] = offset_place(tiling, &tiling->u, group->u.at[i]);
    group->v.at[i] = offset_place(tiling, &tiling->v, group->v.at[i]);
    group->w.at[i] += tiling->w.offset;
  }
}

// GCC makes masked stores of several `?:` with one condition, and AMD's processors are slow at
// them.
static ALWAYS_INLINE float choose(int condition, float yes, float no) {
  union {
    float value;
    int bits;
  } first = {yes}, second = {no};
  first.bits = (first.bits & -condition) | (second.bits & ~-condition);
  return first.value;
}

// Both anchors of a pair lie in tiles of its length, and share the response to it.
static ALWAYS_INLINE void place_group(const Tiling *tiling, const ShiftedMap *shifted,
                                      Group *group) {
  const int first = group->first, anchors = shifted->anchors, count = shifted->count;
  float span = tiling->measures_pairs ? ring_of(tiling, shifted->span * tiling->per_tile) : 0;
  float span_share = tiling->measures_pairs ? 0.5f : 0, us[GROUP], vs[GROUP];
  if (tiling->kind != TILING_SQUARE)
    for (int i = 0; i < GROUP; i++) {
      us[i] = vs[i] = 0;
      if (first + i >= anchors && first + i < count)
        locate(tiling, shifted->x[first + i], shifted->y[first + i], &us[i], &vs[i]);
    }
  else
    for (int i = 0; i < GROUP; i++) {
      us[i] = shifted->x[first + i] * tiling->per_tile;
      vs[i] = shifted->y[first + i] * tiling->per_tile;
    }
  int oriented = 0, period = tiling->w.period, folded = tiling->folded;
#pragma omp simd simdlen(GROUP) reduction(| : oriented)
  for (int i = 0; i < GROUP; i++) {
    int anchor = first + i < anchors;
    float turns = shifted->orientation[first + i];
    int has_angle = (turns == turns) & (period > 0) & (first + i < count);
    group->u.at[i] = choose(anchor, span, us[i]);
    group->v.at[i] = choose(anchor, 0, vs[i]);
    group->w.at[i] = choose(has_angle, (turns - floorf(turns)) * (float)period, 0);
    group->u.share[i] = choose(anchor, span_share, 1);
    group->v.share[i] = choose(anchor, 0, 1);
    group->w.share[i] = choose(has_angle, 1, 0);
    group->types[i] = shifted->type[first + i];
    group->ends[i] = -anchor & folded * (2 * i - 1);
    oriented |= has_angle;
  }
  group->oriented = oriented;
  for (int i = 0; tiling->types && i < GROUP; i++)
    group->types[i] = wired_type(tiling, group->types[i]);
  memcpy(group->turned_types, group->types, sizeof group->types);
  if (RARELY(tiling->adjusted)) adjust_group(tiling, shifted, group);
}

static ALWAYS_INLINE void find_taps(const Tiling *tiling, const ShiftedMap *shifted,
                                    const Group *group, const int taps[3], Taps axes[3]) {
  int anchors = shifted->anchors - group->first;
  axis_respond(tiling->u, taps[0], &group->u, &axes[0]);
  axis_respond(tiling->v, taps[1], &group->v, &axes[1]);
  axis_respond(tiling->w, taps[2], &group->w, &axes[2]);
  for (int tap = 0; tap < taps[0]; tap++)
#pragma omp simd simdlen(GROUP)
    for (int i = 0; i < GROUP; i++) {
      axes[0].bits[tap][i] = u_bits(axes[0].at[tap][i]);
      axes[0].turned_bits[tap][i] = u_bits(turned_u(tiling, axes[0].at[tap][i], i < anchors));
      axes[0].log_response[tap][i] += shifted->log_strength[group->first + i];
    }
  for (int tap = 0; tap < taps[1]; tap++)
#pragma omp simd simdlen(GROUP)
    for (int i = 0; i < GROUP; i++) {
      int v = axes[1].at[tap][i] + group->ends[i];
      axes[1].bits[tap][i] = v_bits(v);
      axes[1].turned_bits[tap][i] = v_bits(turned_v(tiling, v, i < anchors));
    }
  for (int tap = 0; tap < taps[2]; tap++)
#pragma omp simd simdlen(GROUP)
    for (int i = 0; i < GROUP; i++) {
      int w = axes[2].at[tap][i];
      w = group->w.share[i] > 0 ? w : NO_ORIENTATION;
      axes[2].bits[tap][i] = w_bits(w, i < anchors);
      axes[2].turned_bits[tap][i] = w_bits(turned_w(tiling, w), i < anchors);
    }
}

// What an axis gives to one response.
typedef struct {
  uint64_t bits, turned_bits;
  float log_response;
} Tap;

static ALWAYS_INLINE Tap tap_of(const Taps *taps, int tap, int i) {
  return (Tap){taps->bits[tap][i], taps->turned_bits[tap][i], taps->log_response[tap][i]};
}

// A sum is the same without a negative zero, so the compiler leaves it out.
static ALWAYS_INLINE Tap unoriented_tap(bool anchor) {
  return (Tap){w_bits(NO_ORIENTATION, anchor), w_bits(NO_ORIENTATION, anchor), -0.0f};
}

// Lists the tiles that a group stirs, after the `count` listed so far. Their keys are not yet
// scrambled, since about half of these tiles are out of reach.
static ALWAYS_INLINE int list_tiles(const Tiling *tiling, const ShiftedMap *shifted,
                                    const Group *group, int u_taps, int v_taps, bool oriented,
                                    Responses *responses, int listed) {
  Taps axes[3];
  int w_taps = oriented ? tiling->w.taps : 1, end = MIN(group->first + GROUP, shifted->count);
  find_taps(tiling, shifted, group, (int[]){u_taps, v_taps, oriented ? w_taps : 0}, axes);
  size_t count = (size_t)listed;
  for (int i = 0, member = group->first; member < end; i++, member++) {
    uint64_t salt = type_salt(tiling, group->types[i]);
    uint64_t turned_salt = type_salt(tiling, group->turned_types[i]);
    Tap unoriented = unoriented_tap(member < shifted->anchors);
    responses->starts[member] = (int)count;
    memset(responses->members + count, member, (size_t)u_taps * v_taps * w_taps);
    for (int u_tap = 0; u_tap < u_taps; u_tap++)
      for (int v_tap = 0; v_tap < v_taps; v_tap++)
        for (int w_tap = 0; w_tap < w_taps; w_tap++) {
          Tap u = tap_of(&axes[0], u_tap, i), v = tap_of(&axes[1], v_tap, i),
              w = oriented ? tap_of(&axes[2], w_tap, i) : unoriented;
          uint64_t code = u.bits | v.bits | w.bits;
          float log_response = u.log_response + v.log_response + w.log_response;
          responses->codes[count] = code;
          responses->keys[count] = code + salt;
          responses->turned_keys[count] =
              (u.turned_bits | v.turned_bits | w.turned_bits) + turned_salt;
          responses->log_responses[count] = log_response;
          count += log_response > -INFINITY;
        }
  }
  return (int)count;
}

static ALWAYS_INLINE void scramble_keys(const Tiling *tiling, Responses *responses, int count) {
  uint64_t turned_mask = tiling->folded ? UINT64_MAX : 0;
  for (ptrdiff_t first = 0; first < count; first += GROUP)
#pragma omp simd simdlen(GROUP)
    for (int i = 0; i < GROUP; i++) {
      responses->keys[first + i] = scramble(responses->keys[first + i]);
      responses->turned_keys[first + i] = scramble(responses->turned_keys[first + i]) & turned_mask;
    }
}

// A vertex's type is the set of tiles, centred on it, in which its edges end (section 7).
static ALWAYS_INLINE void type_vertices(const Tiling *tiling, const ShiftedMap *shifted,
                                        uint32_t types[2][MOST_ROUTED]) {
  const Spokes *spokes = &shifted->spokes;
  for (int member = 0; member < shifted->count; member++) {
    uint64_t sum = 0, turned_sum = 0;
    for (int at = spokes->starts[member]; at < spokes->starts[member + 1]; at++) {
      Tile tile = tile_at(tiling, spokes->x[at], spokes->y[at]);
      sum += scramble(code_of(tile.u, tile.v, NO_ORIENTATION, false));
      turned_sum += scramble(turned_code_of(tiling, tile.u, tile.v, NO_ORIENTATION, false));
    }
    types[0][member] = (uint32_t)sum;
    types[1][member] = (uint32_t)turned_sum;
  }
}

VECTORISED static void respond(const Tiling *restrict tiling, const ShiftedMap *restrict shifted,
                               Responses *restrict responses) {
  int count = 0, u_taps = tiling->u.taps, v_taps = tiling->v.taps;
  Group group;
  if (RARELY(shifted->has_spokes)) type_vertices(tiling, shifted, responses->vertex_types);
  for (group.first = 0; group.first < shifted->count; group.first += GROUP) {
    place_group(tiling, shifted, &group);
    if (RARELY(shifted->has_spokes)) {
      memcpy(group.types, &responses->vertex_types[0][group.first], sizeof group.types);
      memcpy(group.turned_types, &responses->vertex_types[1][group.first], sizeof group.types);
    }
    // Given constants for the usual tilings, the compiler unrolls their loops.
    if (!group.oriented && u_taps == 2 && v_taps == 2)
      count = list_tiles(tiling, shifted, &group, 2, 2, false, responses, count);
    else if (!group.oriented && u_taps == 1 && v_taps == 1)
      count = list_tiles(tiling, shifted, &group, 1, 1, false, responses, count);
    else
      count = list_tiles(tiling, shifted, &group, u_taps, v_taps, group.oriented, responses, count);
  }
  responses->starts[shifted->count] = count;
  scramble_keys(tiling, responses, count);
}

void tiles_respond(const Tiling *tiling, const ShiftedMap *shifted, Responses *responses) {
  respond(tiling, shifted, responses);
}

Tile responses_tile(const Responses *responses, const ShiftedMap *shifted, int response) {
  uint64_t code = responses->codes[response];
  const uint32_t *types = shifted->has_spokes ? responses->vertex_types[0] : shifted->type;
  int w = (int)(code >> W_SHIFT & NO_ORIENTATION);
  return (Tile){response_u(code), response_u(code >> V_SHIFT), w == NO_ORIENTATION ? -1 : w,
                types[responses->members[response]]};
}

void tiles_disturb(const Dendrites *dendrites, int tiling, const ShiftedMap *shifted, Trial trial,
                   Responses *responses, Trace *trace) {
  double noise = dendrites->params.noise;
  int kept = 0;
  for (int member = 0, at = 0; member < shifted->count; member++) {
    int end = responses->starts[member + 1];
    for (responses->starts[member] = kept; at < end; at++) {
      uint64_t key = responses->keys[at], id = key >> 11;
      if (damage_kills(&dendrites->tiles, id)) continue;
      float response = responses->log_responses[at];
      if (noise > 0) {
        Random random = random_stream(trial.seed, FOR_TILE_NOISE, trial.number,
                                      key + fixation_code(shifted->fixation));
        response += (float)(noise * random_normal(&random));
      }
      Tile tile = responses_tile(responses, shifted, at);
      if (trace)
        trace_row(trace, tiling_scale(&dendrites->params, tiling), shifted->source[member],
                  (double)id, tile.u, tile.v, tile.w, tile.type, expf(response));
      responses->codes[kept] = responses->codes[at];
      responses->keys[kept] = key;
      responses->turned_keys[kept] = responses->turned_keys[at];
      responses->log_responses[kept] = response;
      responses->members[kept++] = (uint8_t)member;
    }
  }
  responses->starts[shifted->count] = kept;
}

Tile tile_at(const Tiling *tiling, float x, float y) {
  float u, v;
  locate(tiling, x, y, &u, &v);
  u = offset_place(tiling, &tiling->u, u);
  v = offset_place(tiling, &tiling->v, v);
  return (Tile){(int)floorf(u + 0.5f), wrapped((int)floorf(v + 0.5f), tiling->v.period), -1, 0};
}

void tile_add_keys(const Tiling *tiling, Tile tile, bool anchor, uint64_t keys[2]) {
  int w = tile.w < 0 ? NO_ORIENTATION : tile.w;
  uint64_t salt = type_salt(tiling, wired_type(tiling, tile.type));
  keys[0] += scramble(code_of(tile.u, tile.v, w, anchor) + salt);
  if (tiling->folded) keys[1] += scramble(turned_code_of(tiling, tile.u, tile.v, w, anchor) + salt);
}
