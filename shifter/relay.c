#include "shifter/relay.h"

#include "signal/purposes.h"

typedef enum { CONTROL_SHIFT, CONTROL_TURN, CONTROL_ZOOM } ControlKind;

static const double MOST_STEPS = 0x1p52, FURTHEST_TILE = 7e5;

static ALWAYS_INLINE int64_t quantise(double steps, double most) {
  double limit = MIN(most, MOST_STEPS);
  return (int64_t)rint(CLAMP(steps, -limit, limit));
}

static ALWAYS_INLINE Control control_of(const Shifter *shifter, const Retina *retina,
                                        const Feature *a, const Feature *b, Fixation fixation,
                                        Trial trial) {
  const ShifterParams *params = &shifter->params;
  double steps = SHIFT_STEPS_PER_GRAIN / retina->grain, dx = b->x - a->x, dy = b->y - a->y;
  double x = (a->x + b->x) / 2 * steps, y = (a->y + b->y) / 2 * steps, turns = 0, octaves = 0;
  if (params->frame == FRAME_ORIENT) turns = remainder(a->angle / 360.0, 1);
  if (params->frame >= FRAME_PAIR) turns = direction_of((float)(dx * steps), (float)(dy * steps));
  if (params->frame == FRAME_PAIR_SCALE && a != b) octaves = log2(dx * dx + dy * dy) / 2;
  if (RARELY(params->noise > 0 || params->turn_noise > 0)) {
    Random random =
        random_stream(trial.seed, FOR_SHIFTER_NOISE, trial.number, fixation_code(fixation));
    x += params->noise * SHIFT_STEPS_PER_GRAIN * random_normal(&random);
    y += params->noise * SHIFT_STEPS_PER_GRAIN * random_normal(&random);
    if (params->frame != FRAME_TRANSLATE)
      turns = remainder(turns + params->turn_noise / 360 * random_normal(&random), 1);
  }
  const double per_turn = 1 << TURN_DIGITS, per_octave = ZOOM_STEPS_PER_OCTAVE;
  return (Control){quantise(x, params->range * steps), quantise(y, params->range * steps),
                   quantise(turns * per_turn, params->turn * (per_turn / 360)),
                   octaves ? quantise(octaves * per_octave, log2(params->zoom) * per_octave) : 0};
}

static ALWAYS_INLINE Transform transform_of(const Shifter *shifter, double grain, Control control) {
  const int64_t low = (1 << HALF_TURN_DIGITS) - 1;
  Rotation coarse = shifter->coarse_turns[control.turn >> HALF_TURN_DIGITS & low];
  Rotation fine = shifter->fine_turns[control.turn & low];
  double step = grain / SHIFT_STEPS_PER_GRAIN;
  double zoom = control.zoom ? exp2(-(double)control.zoom / ZOOM_STEPS_PER_OCTAVE) : 1;
  return (Transform){(double)control.x * step, (double)control.y * step,
                     zoom * (coarse.cos * fine.cos - coarse.sin * fine.sin),
                     zoom * (coarse.sin * fine.cos + coarse.cos * fine.sin), zoom};
}

// The digits of a control signal from `digit` up.
static int64_t leading_digits(int64_t steps, int digit) {
  return steps / ((int64_t)1 << digit) * ((int64_t)1 << digit);
}

static Control control_so_far(Control control, ControlKind kind, int digit) {
  if (kind == CONTROL_SHIFT)
    return (Control){leading_digits(control.x, digit), leading_digits(control.y, digit), 0, 0};
  if (kind == CONTROL_TURN)
    return (Control){control.x, control.y, leading_digits(control.turn, digit), 0};
  return (Control){control.x, control.y, control.turn, leading_digits(control.zoom, digit)};
}

// As many stages as the range needs or, where no range is set, as the scene does.
static int stage_count(const Shifter *shifter, const Retina *retina, ControlKind kind) {
  const ShifterParams *params = &shifter->params;
  const Frame first_frame[] = {FRAME_TRANSLATE, FRAME_ORIENT, FRAME_PAIR_SCALE};
  if (params->frame < first_frame[kind]) return 0;
  double steps = params->turn / 360 * (1 << TURN_DIGITS), furthest = 0;
  for (int i = 0; i < retina->scene.count; i++)
    furthest = fmax(furthest, fmax(fabs(retina->scene.at[i].x), fabs(retina->scene.at[i].y)));
  if (kind == CONTROL_SHIFT)
    steps =
        (isinf(params->range) ? furthest : params->range) * SHIFT_STEPS_PER_GRAIN / retina->grain;
  if (kind == CONTROL_ZOOM) {
    double needed = fmax(fabs(log2(retina->grain)), fabs(log2(3 * furthest)));
    steps = (isinf(params->zoom) ? needed : log2(params->zoom)) * ZOOM_STEPS_PER_OCTAVE;
  }
  return 64 - __builtin_clzll((uint64_t)quantise(steps, MOST_STEPS) | 1);
}

// The relays of a stage lie on a lattice, one tile apart.
static uint64_t relay_at(const Shifter *shifter, ControlKind kind, int digit, double x, double y) {
  uint64_t column = (uint64_t)quantise(x / shifter->tile, MOST_STEPS);
  uint64_t row = (uint64_t)quantise(y / shifter->tile, MOST_STEPS);
  return scramble_pair(scramble_pair(scramble_pair(kind, (uint64_t)digit), column), row) >> 11;
}

static void step_through_stages(const Shifter *shifter, const Retina *retina, Control control,
                                ShiftedMap *shifted, Trace *trace) {
  int stage = 0;
  for (ControlKind kind = CONTROL_SHIFT; kind <= CONTROL_ZOOM; kind++)
    for (int digit = stage_count(shifter, retina, kind) - 1; digit >= 0; digit--, stage++) {
      Transform so_far = transform_of(shifter, retina->grain, control_so_far(control, kind, digit));
      for (int i = 0; i < shifted->count; i++) {
        double x, y;
        transform_apply(so_far, &retina->scene.at[shifted->source[i]], &x, &y);
        uint64_t relay = relay_at(shifter, kind, digit, x, y);
        if (damage_kills(&shifter->relays, relay)) shifted->log_strength[i] = -INFINITY;
        if (trace && !isinf(shifted->log_strength[i]))
          trace_row(trace, stage, kind, digit, shifted->source[i], x, y, (double)relay);
      }
    }
}

Control relay_control(const Shifter *shifter, const Retina *retina, Feature a, Feature b,
                      Fixation fixation, Trial trial) {
  return control_of(shifter, retina, &a, &b, fixation, trial);
}

Transform relay_transform(const Shifter *shifter, const Retina *retina, Control control) {
  return transform_of(shifter, retina->grain, control);
}

void relay_lose(const Shifter *shifter, const Retina *retina, Control control, Feature *places,
                size_t count) {
  for (ControlKind kind = CONTROL_SHIFT; kind <= CONTROL_ZOOM; kind++)
    for (int digit = stage_count(shifter, retina, kind) - 1; digit >= 0; digit--) {
      Transform so_far = transform_of(shifter, retina->grain, control_so_far(control, kind, digit));
      for (Feature *place = places; place < places + count; place++) {
        double x, y;
        transform_apply(so_far, place, &x, &y);
        if (!isnan(x) && damage_kills(&shifter->relays, relay_at(shifter, kind, digit, x, y)))
          place->x = NAN;
      }
    }
}

VECTORISED static Control route_directly(const Shifter *shifter, const Retina *retina, Trial trial,
                                         ShiftedMap *shifted) {
  Control control = shifted->anchors
                        ? control_of(shifter, retina, &retina->scene.at[shifted->source[0]],
                                     &retina->scene.at[shifted->source[shifted->anchors - 1]],
                                     shifted->fixation, trial)
                        : (Control){0};
  Transform whole = transform_of(shifter, retina->grain, control);
  double per_tile = 1 / shifter->tile;
  float turns = (float)control.turn / (1 << TURN_DIGITS);
  whole.cos *= per_tile;
  whole.sin *= per_tile;
  for (int i = 0; i < shifted->count; i++) {
    const Feature *feature = &retina->scene.at[shifted->source[i]];
    double x, y;
    transform_apply(whole, feature, &x, &y);
    shifted->x[i] = (float)x;
    shifted->y[i] = (float)y;
    shifted->orientation[i] = feature->angle * (1.0f / 360) - turns;
    shifted->type[i] = feature->type;
    shifted->log_strength[i] = retina->points.log_strength[retina->point_of[shifted->source[i]]];
    if (RARELY(!(fabs(x) + fabs(y) < FURTHEST_TILE))) {
      shifted->x[i] = shifted->y[i] = 0;
      shifted->log_strength[i] = -INFINITY;
    }
  }
  return control;
}

// A vertex whose edges do not all fit is lost, since its type would depend on their order.
static void route_spokes(const Shifter *shifter, const Attention *attention, Control control,
                         ShiftedMap *shifted) {
  const Drawing *drawing = attention->percept->drawing;
  Transform whole = transform_of(shifter, attention->retina.grain, control);
  whole.cos /= shifter->tile;
  whole.sin /= shifter->tile;
  Spokes *spokes = &shifted->spokes;
  int count = 0;
  for (int i = 0; i < shifted->count; i++) {
    Junction junction = drawing->junctions.at[shifted->source[i]];
    spokes->starts[i] = count;
    if (junction.degree > (uint32_t)(MOST_SPOKES - count)) shifted->log_strength[i] = -INFINITY;
    for (uint32_t at = 0; at < junction.degree && shifted->log_strength[i] > -INFINITY; at++) {
      double x, y;
      transform_apply(whole, &drawing->ends.at[drawing->spokes.at[junction.first_spoke + at]], &x,
                      &y);
      spokes->x[count] = (float)CLAMP(x - shifted->x[i], -FURTHEST_TILE, FURTHEST_TILE);
      spokes->y[count++] = (float)CLAMP(y - shifted->y[i], -FURTHEST_TILE, FURTHEST_TILE);
    }
  }
  spokes->starts[shifted->count] = count;
}

Control relay_route(const Shifter *shifter, Attention *attention, Fixation fixation, Trial trial,
                    ShiftedMap *shifted, Trace *trace) {
  shifted->fixation = fixation;
  shifted->count = attention_gather(attention, fixation, shifted->source);
  shifted->anchors = MIN(frame_anchors(shifter->params.frame), shifted->count);
  Control control = route_directly(shifter, &attention->retina, trial, shifted);
  shifted->has_spokes = attention->percept->drawing;
  if (shifted->has_spokes) route_spokes(shifter, attention, control, shifted);
  shifted->span = 0;
  shifted->width = INFINITY;
  if (shifted->anchors == 2) {
    float dx = shifted->x[1] - shifted->x[0], dy = shifted->y[1] - shifted->y[0];
    shifted->span = sqrtf(dx * dx + dy * dy);
    shifted->width = shifted->span + (float)shifter->params.slack;
  } else {
    shifted->place_x =
        (float)CLAMP((double)control.x / SHIFT_STEPS_PER_GRAIN, -FURTHEST_TILE, FURTHEST_TILE);
    shifted->place_y =
        (float)CLAMP((double)control.y / SHIFT_STEPS_PER_GRAIN, -FURTHEST_TILE, FURTHEST_TILE);
  }
  if (trace || shifter->relays.count)
    step_through_stages(shifter, &attention->retina, control, shifted, trace);
  for (int i = 0; shifter->shifted_map.count && i < shifted->count; i++)
    shifted->log_strength[i] +=
        (float)log(damage_spares(&shifter->shifted_map, shifted->x[i] * shifter->tile,
                                 shifted->y[i] * shifter->tile, shifter->tile));
  return control;
}
