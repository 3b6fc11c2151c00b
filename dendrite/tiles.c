#include "dendrite/tiles.h"

#include "base/random.h"

// A code packs u, v and w, and a bit that marks an anchor's tile.
enum { V_SHIFT = 24, W_SHIFT = 48, ANCHOR_SHIFT = 60, BIAS = 0x800000, NO_ORIENTATION = 0xfff };

typedef struct {
  int at[MOST_TAPS];
  float log_response[MOST_TAPS];  // minus infinity where the tile is out of reach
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

Tiling tiling_of(const Dendrites *dendrites, int scale, bool learning) {
  const DendriteParams *params = &dendrites->params;
  double size = params->scales.at[scale];
  bool folded = frame_anchors(dendrites->frame) == 2, square = params->tiling == TILING_SQUARE;
  Axis line = axis_of(params, 0, learning), point = {.taps = 1};
  bool measures_pairs = dendrites->frame == FRAME_PAIR && params->tiling != TILING_ANGULAR;
  int orientations = params->orientations ? around(params->orientations, size, folded) : 0;
  return (Tiling){
      .kind = params->tiling,
      .folded = folded,
      .measures_pairs = measures_pairs,
      .per_tile = (float)(1 / size),
      .types = params->wiring == WIRING_RANDOM ? (uint32_t)params->types : 0,
      .salt = scramble_pair(0, (uint64_t)scale),
      .length = measures_pairs ? line : point,
      .u = params->tiling == TILING_ANGULAR ? point : line,
      .v = square ? line : axis_of(params, around(params->sectors, size, folded), learning),
      .w = orientations ? axis_of(params, orientations, learning) : point,
  };
}

static ALWAYS_INLINE int wrapped(int at, int period) {
  return period ? (at % period + period) % period : at;
}

// Always fills `count` taps, so that no branch depends on where the feature lies.
static ALWAYS_INLINE void axis_respond(Axis axis, int count, float at, Taps *taps) {
  float first = floorf(at + 0.5f - axis.reach);
  for (int tap = 0; tap < count; tap++) {
    float distance = first + (float)tap - at;
    float penalty = tap == 0 || distance <= 0.5f + axis.reach ? 0 : -INFINITY;
    taps->at[tap] = wrapped((int)first + tap, axis.period);
    taps->log_response[tap] = penalty - axis.sharpness * distance * distance;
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

static ALWAYS_INLINE uint64_t code_of(int u, int v, int w, bool anchor) {
  return (uint64_t)(u + BIAS) + ((uint64_t)(v + BIAS) << V_SHIFT) + ((uint64_t)w << W_SHIFT) +
         ((uint64_t)anchor << ANCHOR_SHIFT);
}

static ALWAYS_INLINE uint64_t turned_code_of(const Tiling *tiling, int u, int v, int w,
                                             bool anchor) {
  if (w != NO_ORIENTATION) w = wrapped(w + tiling->w.period / 2, tiling->w.period);
  if (anchor) return code_of(u, -v, w, true);
  if (tiling->kind == TILING_SQUARE) return code_of(-u, -v, w, false);
  return code_of(u, wrapped(v + tiling->v.period / 2, tiling->v.period), w, false);
}

static ALWAYS_INLINE uint64_t type_salt(const Tiling *tiling, uint32_t type) {
  return tiling->salt + 0x9e3779b97f4a7c15 * (tiling->types ? type % tiling->types : type);
}

typedef struct {
  int u, v, w;
} TapCounts;

// Lists the tiles that one feature stirs, after the `count` listed so far.
static ALWAYS_INLINE int list_tiles(const Tiling *tiling, const Taps *u, const Taps *v,
                                    const Taps *w, TapCounts taps, const ShiftedMap *shifted,
                                    int member, bool anchor, Responses *responses, int count) {
  uint64_t salt = type_salt(tiling, shifted->type[member]);
  float log_strength = shifted->log_strength[member];
  for (int i = 0; i < taps.u; i++)
    for (int j = 0; j < taps.v; j++)
      for (int k = 0; k < taps.w; k++) {
        float response =
            log_strength + u->log_response[i] + v->log_response[j] + w->log_response[k];
        uint64_t code = code_of(u->at[i], v->at[j], w->at[k], anchor);
        responses->codes[count] = code;
        responses->keys[count] = code + salt;
        responses->turned_keys[count] =
            turned_code_of(tiling, u->at[i], v->at[j], w->at[k], anchor) + salt;
        responses->log_responses[count] = response;
        responses->members[count] = (uint8_t)member;
        count += response > -INFINITY;
      }
  return count;
}

static ALWAYS_INLINE int orientation_taps(const Tiling *tiling, float turns, Taps *taps) {
  *taps = (Taps){{NO_ORIENTATION}, {0}};
  if (!tiling->w.period || isnan(turns)) return 1;
  axis_respond(tiling->w, tiling->w.taps, (turns - floorf(turns)) * (float)tiling->w.period, taps);
  return tiling->w.taps;
}

// Both anchors of a pair lie in tiles of its length, and share the response to it.
static ALWAYS_INLINE int respond_to_anchors(const Tiling *tiling, const ShiftedMap *shifted,
                                            Responses *responses) {
  Taps length, end = {{0}, {0}}, w;
  float span = tiling->measures_pairs ? ring_of(tiling, shifted->span * tiling->per_tile) : 0;
  Axis halved = tiling->length;
  halved.sharpness /= 2;
  axis_respond(halved, halved.taps, span, &length);
  int count = 0;
  for (int anchor = 0; anchor < shifted->anchors; anchor++) {
    end.at[0] = tiling->folded ? 2 * anchor - 1 : 0;
    TapCounts taps = {halved.taps, 1, orientation_taps(tiling, shifted->orientation[anchor], &w)};
    responses->starts[anchor] = count;
    count = list_tiles(tiling, &length, &end, &w, taps, shifted, anchor, true, responses, count);
  }
  return count;
}

static ALWAYS_INLINE int respond_to_members(const Tiling *tiling, int u_taps, int v_taps,
                                            const ShiftedMap *shifted, Responses *responses,
                                            int count) {
  for (int member = shifted->anchors; member < shifted->count; member++) {
    Taps u, v, w;
    float at_u, at_v;
    locate(tiling, shifted->x[member], shifted->y[member], &at_u, &at_v);
    axis_respond(tiling->u, u_taps, at_u, &u);
    axis_respond(tiling->v, v_taps, at_v, &v);
    TapCounts taps = {u_taps, v_taps, orientation_taps(tiling, shifted->orientation[member], &w)};
    responses->starts[member] = count;
    if (taps.w == 1)
      count = list_tiles(tiling, &u, &v, &w, (TapCounts){u_taps, v_taps, 1}, shifted, member, false,
                         responses, count);
    else
      count = list_tiles(tiling, &u, &v, &w, taps, shifted, member, false, responses, count);
  }
  return count;
}

VECTORISED static void respond(const Tiling *restrict tiling, const ShiftedMap *restrict shifted,
                               Responses *restrict responses) {
  int count = respond_to_anchors(tiling, shifted, responses);
  // Given constants for the usual tilings, the compiler unrolls their loops.
  if (tiling->u.taps == 2 && tiling->v.taps == 2)
    count = respond_to_members(tiling, 2, 2, shifted, responses, count);
  else if (tiling->u.taps == 1 && tiling->v.taps == 1)
    count = respond_to_members(tiling, 1, 1, shifted, responses, count);
  else
    count = respond_to_members(tiling, tiling->u.taps, tiling->v.taps, shifted, responses, count);
  responses->starts[shifted->count] = count;
  uint64_t kept = tiling->folded ? UINT64_MAX : 0;
  for (int first = 0; first < count; first += LANES / 2)
#pragma omp simd
    for (int i = first; i < first + LANES / 2; i++) {
      responses->keys[i] = scramble(responses->keys[i]);
      responses->turned_keys[i] = scramble(responses->turned_keys[i]) & kept;
    }
}

void tiles_respond(const Tiling *tiling, const ShiftedMap *shifted, Responses *responses) {
  respond(tiling, shifted, responses);
}

Tile responses_tile(const Responses *responses, const ShiftedMap *shifted, int response) {
  uint64_t code = responses->codes[response];
  int w = (int)(code >> W_SHIFT & NO_ORIENTATION);
  return (Tile){response_u(code), response_u(code >> V_SHIFT), w == NO_ORIENTATION ? -1 : w,
                shifted->type[responses->members[response]]};
}

void tiles_disturb(const Dendrites *dendrites, int scale, const ShiftedMap *shifted, Trial trial,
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
        trace_row(trace, dendrites->params.scales.at[scale], shifted->source[member], (double)id,
                  tile.u, tile.v, tile.w, tile.type, expf(response));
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
  return (Tile){(int)floorf(u + 0.5f), wrapped((int)floorf(v + 0.5f), tiling->v.period), -1, 0};
}

void tile_add_keys(const Tiling *tiling, Tile tile, bool anchor, uint64_t keys[2]) {
  int w = tile.w < 0 ? NO_ORIENTATION : tile.w;
  uint64_t salt = type_salt(tiling, tile.type);
  keys[0] += scramble(code_of(tile.u, tile.v, w, anchor) + salt);
  if (tiling->folded) keys[1] += scramble(turned_code_of(tiling, tile.u, tile.v, w, anchor) + salt);
}

double tiles_covering(const DendriteParams *params, double scale, double area) {
  double sectors = (double)params->sectors / scale, radius = sqrt(area / M_PI) / scale;
  double per_radian = sectors / (2 * M_PI);
  switch (params->tiling) {
    case TILING_SQUARE: return area / (scale * scale);
    case TILING_POLAR: return sectors * radius;
    case TILING_LOG_POLAR: return sectors * per_radian * log1p(radius / per_radian);
    default: return sectors;
  }
}
