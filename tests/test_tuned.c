// Tuned units, held to a dense network in which every tile and every unit is worked out plainly.
#include "dendrite/chord_tuning.h"
#include "net/expose.h"
#include "net/proposals.h"
#include "net/recall.h"
#include "tests/glyphs.h"
#include "tests/support.h"
#include "verify/affine.h"

SUITE(tuned);

enum { SIDE = 96, GLYPHS = 5, FIGURE_BYTES = 1024 };

static const char CONFIG[] =
    "vision: {detector: contours}\n"
    "shifter: {features: chords, frame: pair-scale}\n"
    "dendrite: {wiring: tuned, tile: 0.045}\n"
    "verify: {match: contours}\n"
    "contours: {chords: 120}\n";

static void add_glyph(Scenes *scenes, int number, uint64_t hand, double turn, const char *label) {
  Random random = seeded((uint64_t)number), other = seeded(100 + hand);
  Pattern glyph = glyph_new(&random);
  if (hand) glyph = glyph_rewritten(&glyph, &other);
  pattern_move(&glyph, (DendexPose){SIDE / 2.0, SIDE / 2.0, turn, SIDE / 2.8});
  must(scenes_label(scenes, label ?: path_of("g%d", number).text, JOB));
  must(scenes_finish_image(scenes, glyph_image(&glyph, SIDE, 3), "", JOB));
}

static Scenes *alphabet(int count, uint64_t hand, double turn) {
  Scenes *scenes = scenes_new();
  for (int i = 0; i < count; i++) add_glyph(scenes, i, hand, turn, NULL);
  return scenes;
}

static Net *reader(const Scenes *scenes, int copies) {
  Net *net = net_from("%sdendrite.sizes: [1, 2]\nwarp: {copies: %d}", CONFIG, copies);
  must(net_expose(net, scenes, JOB));
  return net;
}

static const TunedPool *pool_for(const Net *net, int anchors) {
  return &((const Tuned *)net_own(net, SEAM_WIRING))
              ->pools[tuning_for(net_own(net, SEAM_WIRING), anchors)];
}

static double half_turns(double turns) { return 2 * turns - floor(2 * turns); }

// ---- The whole figure

static double bell_of(double squared) { return pow(fmax(1 - squared / 16, 0), 8); }

// Gives the points' RMS radius.
static double centre_points(double at[][2], size_t count, double centroid[2]) {
  double squares = 0;
  for (int axis = 0; axis < 2; axis++) {
    centroid[axis] = 0;
    for (size_t i = 0; i < count; i++) centroid[axis] += at[i][axis] / (double)count;
    for (size_t i = 0; i < count; i++) squares += pow(at[i][axis] -= centroid[axis], 2);
  }
  return sqrt(squares / (double)count);
}

static void dense_even_out(const RoutedContours *points, double evened[][2]) {
  double at[MOST_FIGURE_SAMPLES][2], centroid[2], moved[2];
  size_t count = points->x.count;
  for (size_t i = 0; i < count; i++) at[i][0] = points->x.at[i], at[i][1] = points->y.at[i];
  double radius = centre_points(at, count, centroid);
  for (size_t i = 0; i < count; i++)
    for (int axis = 0; axis < 2; axis++) {
      double sum = 0, total = 0;
      for (size_t j = 0; j < count; j++) {
        double share = bell_of(pow(hypot(at[i][0] - at[j][0], at[i][1] - at[j][1]) / 0.6, 2));
        sum += share * at[j][axis], total += share;
      }
      evened[i][axis] = at[i][axis] + 0.55 * (at[i][axis] - sum / total);
    }
  double scale = radius / centre_points(evened, count, moved);
  for (size_t i = 0; i < count; i++)
    for (int axis = 0; axis < 2; axis++) evened[i][axis] = centroid[axis] + scale * evened[i][axis];
}

static void dense_figure(const RoutedContours *points, double tiles[10][10][10], double totals[3]) {
  double total = 0, evened[MOST_FIGURE_SAMPLES][2];
  dense_even_out(points, evened);
  for (size_t i = 0; i < points->x.count; i++) {
    double channels[10], around = 0, x = 0, y = 0, very_near = 0, along_x = 0, along_y = 0;
    for (size_t j = 0; j < points->x.count; j++) {
      double dx = (points->x.at[j] - points->x.at[i]) / 0.25,
             dy = (points->y.at[j] - points->y.at[i]) / 0.25;
      double share = bell_of(dx * dx + dy * dy);
      around += share, x += share * dx, y += share * dy;
      very_near += bell_of(4 * (dx * dx + dy * dy));
      along_x += share * cos(4 * M_PI * points->orientation.at[j]);
      along_y += share * sin(4 * M_PI * points->orientation.at[j]);
    }
    totals[0] += 1 / very_near;
    totals[1] += 1 - hypot(along_x, along_y) / around;
    totals[2] += fmin(pow(hypot(x, y) / around, 2), 1);
    for (int w = 0; w < 6; w++)
      channels[w] = bell_of(pow(remainder(2 * points->orientation.at[i] - w / 6.0, 1) / 0.095, 2));
    for (int w = 0; w < 4; w++)
      channels[6 + w] = 3 * pow(fmax((double[]){x, y, -x, -y}[w] / around, 0), 2);
    for (int v = 0; v < 10; v++)
      for (int u = 0; u < 10; u++) {
        double near = bell_of(pow((evened[i][0] + 1.8 - 0.4 * u) / 0.24, 2)) *
                      bell_of(pow((evened[i][1] + 1.8 - 0.4 * v) / 0.24, 2));
        for (int w = 0; w < 10; w++) {
          tiles[v][u][w] += near * channels[w];
          total += near * channels[w];
        }
      }
  }
  for (double *tile = (double *)tiles; tile < (double *)tiles + 1000; tile++)
    *tile = fmin(round(1024 * sqrt(*tile / total)), 255) / 1024;
}

// The logarithm of each unit's activation, in the order of recruiting.
static void dense_figure_units(const Activity *activity, double *responses) {
  const TunedPool *pool = pool_for(activity->net, FIGURE_ANCHORS);
  double tiles[1000] = {0}, totals[] = {1, 3, 1}, gains[] = {0.75, 0.34, 0.4};
  dense_figure(activity->shifted.contours, (double(*)[10][10])tiles, totals);
  for (size_t unit = 0; unit < pool->ids.count; unit++) {
    const uint8_t *branch = array_span(&pool->branches, unit * FIGURE_BYTES, FIGURE_BYTES);
    responses[unit] = -0.15 * fmax(fmin(activity->shifted.contours->crowd, 160) - 80, 0);
    for (int tile = 0; tile < 1000; tile++)
      responses[unit] -= 45 * pow(tiles[tile] - branch[tile] / 1024.0, 2);
    const int16_t *stored = (const int16_t *)(branch + 1008);
    double unlike = 0;
    for (int i = 0; i < 3; i++) unlike += pow(gains[i] * log(totals[i]) - stored[i] / 1024.0, 2);
    responses[unit] -= 45 * fmin(unlike, 0.1);
  }
}

// ---- Chords

// The fast path rounds in single precision, and a point on a tile's edge must fall the same way.
static int dense_sheet(const RoutedContours *points, bool *on) {
  int count = 0;
  for (size_t i = 0; i < points->x.count; i++) {
    float per_length = CHORD_GRID / (2 * CHORD_WINDOW), turn = 2 * points->orientation.at[i];
    int left = (int)floorf(points->x.at[i] * per_length + 16) - 1,
        top = (int)floorf(points->y.at[i] * per_length + 16) - 1;
    int first = (int)((turn - floorf(turn)) * 0.99999f * CHORD_TURNS);
    for (int v = MAX(top, 0); v <= MIN(top + 1, CHORD_GRID - 1); v++)
      for (int u = MAX(left, 0); u <= MIN(left + 1, CHORD_GRID - 1); u++)
        for (int w = first; w <= first + 1; w++) {
          bool *tile = &on[(v * CHORD_STRIDE + u) * CHORD_TURNS + w % CHORD_TURNS];
          count += !*tile;
          *tile = true;
        }
  }
  return count;
}

static bool root_responds(const RoutedContours *points, int root, bool learning) {
  double leaving = 180 * half_turns(points->anchor_orientations[0]);
  double between = ROOT_ANGLES *
                   half_turns(points->anchor_orientations[1] - points->anchor_orientations[0]) *
                   0.99999;
  int way = leaving < 22.5 || leaving > 157.5 ? 0 : leaving < 90 ? 1 : 2;
  return root / ROOT_ANGLES == way &&
         fabs(remainder(between - 0.5 - root % ROOT_ANGLES, ROOT_ANGLES)) < (learning ? 0.5 : 1);
}

static double dense_evidence(const TunedPool *pool, const ChordBranch *branch, const bool *on,
                             double crowding, int *hits) {
  const ChordStatistics *statistics = array_whole(&pool->statistics);
  double sum = 0;
  for (int i = 0; i < branch->count; i++) {
    double chance =
        fmin(exp2(-statistics->rarities[branch->root][branch->tiles[i]] / 3.0) + crowding, 0.7125);
    sum += on[branch->tiles[i]] ? log(0.75 / chance) : log(0.25 / (1 - chance));
    *hits += on[branch->tiles[i]];
  }
  return 0.2 * sum * branch->gain / 4096;
}

static int tiles_needed(const TunedPool *pool, const ChordBranch *branch) {
  bool on[CHORD_TILES] = {0};
  double none = dense_evidence(pool, branch, on, 0.02, &(int){0});
  memset(on, true, sizeof on);
  double all = dense_evidence(pool, branch, on, 0.02, &(int){0}), spare = (all - 4) / (all - none);
  return spare < 0 ? 9 : spare < 0.2 ? 8 : spare < 0.34 ? 7 : 6;
}

static bool gate_passes(const TunedPool *pool, size_t place, const bool *on, int needed) {
  const ChordGate *gate = array_span(&pool->gates, place * sizeof *gate, sizeof *gate);
  int count = 0;
  for (int i = 0; i < GATE_TILES; i++) count += on[gate->tiles[i] % CHORD_TILES];
  return count >= needed;
}

static void dense_chord_units(const Activity *activity, double *responses) {
  const TunedPool *pool = pool_for(activity->net, CHORD_ANCHORS);
  const RoutedContours *points = activity->shifted.contours;
  bool on[CHORD_TILES] = {0}, learning = activity->dendrites->mode == FIRE_LEARNING;
  double crowding = 0.7 * dense_sheet(points, on) / (31 * 31 * 16);
  for (size_t unit = 0; unit < pool->ids.count; unit++) responses[unit] = -INFINITY;
  for (int root = 0; root < ROOTS; root++)
    for (int at = 0; root_responds(points, root, learning) && at < TRUNKS_PER_ROOT; at++) {
      Span places =
          array_row(&pool->starts, (size_t)root * TRUNKS_PER_ROOT + (size_t)at, pool->units.count);
      int tile = (at / 256 * 2 * CHORD_STRIDE + at / 16 % 16 * 2) * CHORD_TURNS + at % 16;
      for (size_t place = places.first; on[tile] && place < places.end; place++) {
        size_t unit = array_get(&pool->units, place);
        const ChordBranch *branch =
            array_span(&pool->branches, unit * sizeof *branch, sizeof *branch);
        cr_assert(branch->root == root);
        int hits = 0;
        double evidence = dense_evidence(pool, branch, on, crowding, &hits);
        if ((learning ? 20 * hits >= 19 * branch->count : evidence >= 4) &&
            gate_passes(pool, place, on, learning ? 7 : tiles_needed(pool, branch)))
          responses[unit] = fmin(evidence - 30, 0);
      }
    }
}

// ---- The two beside the fast path

typedef struct {
  size_t firings, strongest_missed, glances;
  double outputs[GLYPHS + 1];  // by the dense rule
  uint8_t *fired;              // by row of the matrix: the dense network fired it in this exposure
} Comparison;

// The routed contours are the scene's, seen from the chord, to within the relays' steps.
static void check_routing(const Activity *activity) {
  const ShiftedMap *shifted = &activity->shifted;
  FeatureMap scene = activity->percept.features;
  Feature a = scene.at[shifted->source[0]], b = scene.at[shifted->source[1]];
  double dx = b.x - a.x, dy = b.y - a.y, norm = dx * dx + dy * dy;
  for (int i = 0; i < scene.count; i += 8) {
    double x = scene.at[i].x - (a.x + b.x) / 2, y = scene.at[i].y - (a.y + b.y) / 2,
           nearest = INFINITY;
    double u = (x * dx + y * dy) / norm, v = (y * dx - x * dy) / norm;
    for (size_t j = 0; j < shifted->contours->x.count; j++)
      nearest =
          fmin(nearest, hypot(shifted->contours->x.at[j] - u, shifted->contours->y.at[j] - v));
    cr_assert(nearest < 0.005 || fmax(fabs(u), fabs(v)) > 0.69);
  }
}

static void add_outputs(const Net *net, Comparison *comparison, uint64_t unit, double log_input) {
  const Matrix *matrix = &net->memory.matrix;
  size_t row = index_find(&matrix->units, unit);
  for (uint32_t object = 0; row != NOT_FOUND && object < net_object_count(net); object++)
    comparison->outputs[object] = fmax(comparison->outputs[object],
                                       exp(log_input) * (double)matrix_count(matrix, row, object) /
                                           (double)array_get(&matrix->counts, row));
  if (comparison->fired) comparison->fired[row] = 1;
}

static void compare(Activity *activity, Volley volley) {
  Comparison *comparison = activity->listener;
  bool glance = activity->shifted.count == FIGURE_ANCHORS,
       learning = activity->dendrites->mode == FIRE_LEARNING;
  const TunedPool *pool = pool_for(activity->net, activity->shifted.count);
  double *responses = calloc(pool->ids.count, sizeof *responses), best = -INFINITY,
         best_fired = -INFINITY;
  (glance ? dense_figure_units : dense_chord_units)(activity, responses);
  if (!glance) check_routing(activity);
  size_t matched = 0;
  for (size_t unit = 0; unit < pool->ids.count; unit++) {
    if (isinf(responses[unit]) || (glance && learning && responses[unit] < -45 * 0.02)) continue;
    size_t at = 0;
    while (at < volley.count && volley.at[at].unit != array_get(&pool->ids, unit)) at++;
    add_outputs(activity->net, comparison, array_get(&pool->ids, unit),
                responses[unit] + (glance ? 33 : 30));
    best = fmax(best, responses[unit]);
    if (at == volley.count) continue;
    must_be_near(volley.at[at].log_activation, responses[unit], glance ? 0.1 : 0.001);
    best_fired = fmax(best_fired, responses[unit]);
    matched++;
    responses[unit] = -INFINITY;
  }
  cr_assert(matched == volley.count);
  for (size_t unit = 0; !glance && unit < pool->ids.count; unit++)
    cr_assert(isinf(responses[unit]));
  comparison->firings += matched;
  comparison->glances += glance;
  comparison->strongest_missed += best_fired < best;
  free(responses);
}

static void show(Activity *activity, const Scenes *scenes, size_t scene) {
  must(look_at(&activity->look, net_vision(activity->net), scenes_at(scenes, scene),
               &activity->percept, JOB));
  for (activity_begin(activity, (Trial){0}); activity_fixate(activity);) {
  }
}

Test(tuned, units_and_objects_respond_as_in_the_dense_network) {
  Scenes *learned = alphabet(GLYPHS, 0, 0);
  Net *net = reader(learned, 7);
  Comparison comparison = {0};
  Activity *activity = activity_new(net, FIRE_KNOWN, compare, &comparison, JOB);
  for (int turned = 0; turned < 2; turned++) {
    Scenes *scenes = alphabet(GLYPHS, !turned, 70 * turned);
    DendexAnswers *answers = answers_of(net, scenes, 1, false);
    for (int i = 0; i < GLYPHS; i++) {
      memset(comparison.outputs, 0, sizeof comparison.outputs);
      show(activity, scenes, (size_t)i);
      DendexAnswer answer = answers->answers[i];
      must_be_near(log(answer.score), log(comparison.outputs[answer.object]), 0.1);
      for (int other = 0; other < GLYPHS; other++)
        cr_assert(comparison.outputs[other] < 1.2 * answer.score);
      cr_assert(answer.object == i, "glyph %d, turned %d", i, turned);
    }
    dendex_answers_free(answers);
    dendex_scenes_free(scenes);
  }
  cr_assert(comparison.firings > 500, "%zu firings", comparison.firings);
  cr_assert(!comparison.strongest_missed);
  activity_free(activity);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

// The last object is the first again, and so fires units that another has recruited.
Test(tuned, counts_are_of_the_exposures_in_which_a_unit_fired) {
  Scenes *learned = alphabet(2, 0, 0);
  add_glyph(learned, 0, 0, 90, "turned");
  Net *net = reader(learned, 0);
  const Matrix *matrix = &net->memory.matrix;
  size_t rows = matrix_rows(matrix), shared = 0;
  Comparison comparison = {.fired = malloc(rows)};
  Activity *activity = activity_new(net, FIRE_LEARNING, compare, &comparison, JOB);
  for (uint32_t view = 0; view < 3; view++) {
    memset(comparison.fired, 0, rows);
    activity_expose(activity, views_map(&net->verifier.views, view), (Exposure){view});
    for (size_t row = 0; row < rows; row++)
      cr_assert(matrix_count(matrix, row, view) == comparison.fired[row]);
  }
  for (size_t row = 0; row < rows; row++) {
    cr_assert(array_get(&matrix->counts, row) == matrix_count(matrix, row, 0) +
                                                     matrix_count(matrix, row, 1) +
                                                     matrix_count(matrix, row, 2));
    shared += matrix_count(matrix, row, 0) && matrix_count(matrix, row, 2);
  }
  cr_assert(shared > 50 && 20 * rows > 19 * pool_for(net, CHORD_ANCHORS)->ids.count);
  free(comparison.fired);
  activity_free(activity);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

Test(tuned, the_trunks_of_a_large_pool_mostly_lead_to_the_strongest_unit) {
  Scenes *learned = alphabet(GLYPHS, 0, 0);
  Net *net = net_from("%sdendrite.sizes: [1]\nwarp: {copies: 3400}", CONFIG);
  must(net_expose(net, learned, JOB));
  Comparison comparison = {0};
  Activity *activity = activity_new(net, FIRE_KNOWN, compare, &comparison, JOB);
  for (size_t i = 0; i < GLYPHS; i++) show(activity, learned, i);
  cr_assert(!comparison.strongest_missed && comparison.glances == GLYPHS);
  cr_assert(10 * comparison.firings < GLYPHS * pool_for(net, FIGURE_ANCHORS)->ids.count);
  activity_free(activity);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

// Each of the discs is an object, and is all but the same as every other.
static Net *reader_of_discs(int count) {
  Scenes *discs = scenes_new();
  for (int disc = 0; disc < count; disc++) {
    Image image = {SIDE, SIDE};
    must(list_resize(&image.grey, (size_t)SIDE * SIDE));
    for (int i = 0; i < SIDE * SIDE; i++) {
      int column = i % SIDE, row = i / SIDE;
      double beyond = hypot(column - SIDE / 2.0, row - SIDE / 2.0) - 35 - 0.1 * disc;
      image.grey.at[i] = (float)(255 * CLAMP(beyond, 0, 1));
    }
    must(scenes_label(discs, path_of("d%d", disc).text, JOB));
    must(scenes_finish_image(discs, image, "", JOB));
  }
  Net *net = reader(discs, 0);
  dendex_scenes_free(discs);
  return net;
}

// Many units share the tiles of a disc, so those are common, and say little.
Test(tuned, a_gate_is_stricter_if_its_branch_has_little_to_spare) {
  Net *net = reader_of_discs(20);
  const TunedPool *pool = pool_for(net, CHORD_ANCHORS);
  size_t strict = 0;
  for (size_t place = 0; place < pool->units.count; place++) {
    const ChordGate *gate = array_span(&pool->gates, place * sizeof *gate, sizeof *gate);
    const ChordBranch *branch = array_span(
        &pool->branches, array_get(&pool->units, place) * sizeof *branch, sizeof *branch);
    cr_assert(6 + gate_strictness(gate) == tiles_needed(pool, branch));
    strict += gate_strictness(gate) > 0;
  }
  cr_assert(strict > 0);
  dendex_net_free(net);
}

static size_t synapses_for_discs(int count) {
  Net *net = reader_of_discs(count);
  const Matrix *matrix = &net->memory.matrix;
  const TunedPool *pool = pool_for(net, CHORD_ANCHORS);
  size_t synapses = matrix->data.count, own = 0;
  for (size_t unit = 0; unit < pool->ids.count; unit++) {
    size_t row = index_find(&matrix->units, array_get(&pool->ids, unit));
    uint32_t object = (uint32_t)array_get(&pool->origins, unit * ORIGIN_NUMBERS);
    own += row != NOT_FOUND && matrix_count(matrix, row, object);
  }
  cr_assert(20 * own > 19 * pool->ids.count, "%zu of %zu", own, pool->ids.count);
  dendex_net_free(net);
  return synapses;
}

Test(tuned, near_identical_examples_fire_their_own_units_but_not_all_the_others) {
  size_t few = synapses_for_discs(50), many = synapses_for_discs(100);
  cr_assert(many < 3 * few, "%zu and %zu synapses", few, many);
}

Test(tuned, showing_a_scene_again_recruits_nothing_and_opens_the_gate) {
  Scenes *learned = alphabet(2, 0, 0);
  Net *net = reader(learned, 3);
  size_t units = pool_for(net, CHORD_ANCHORS)->ids.count;
  net_set(net, "learn.gate=2");
  for (int exposures = 1; exposures <= 2; exposures++) {
    DendexAnswers *answers = answers_of(net, learned, 1, true);
    cr_assert(answers->answers[1].object == (exposures == 1 ? -1 : 1));
    dendex_answers_free(answers);
    must(net_expose(net, learned, JOB));
  }
  cr_assert(pool_for(net, CHORD_ANCHORS)->ids.count == units);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

Test(tuned, threads_merging_and_a_checkpoint_keep_the_units) {
  Scenes *all = alphabet(3, 0, 0), *first = alphabet(1, 0, 0), *rest = scenes_new(),
         *turned = alphabet(3, 0, 130);
  for (int i = 1; i < 3; i++) add_glyph(rest, i, 0, 0, NULL);
  Net *whole = reader(all, 3);
  test_job.threads = 3;
  Net *threaded = reader(all, 3), *merged = reader(first, 3), *part = reader(rest, 3),
      *continued = reader(first, 3), *loaded = net_reloaded(whole);
  must(net_merge(merged, (const Net *[]){part}, 1, JOB));
  must(net_expose(continued, rest, JOB));
  cr_assert(checkpoints_are_equal(whole, threaded));
  Net *nets[] = {threaded, merged, continued, loaded};
  for (size_t i = 0; i < LENGTH(nets); i++) {
    cr_assert(answers_are_equal(whole, nets[i], turned));
    dendex_net_free(nets[i]);
  }
  dendex_net_free(whole);
  dendex_net_free(part);
  Scenes *scenes[] = {all, first, rest, turned};
  for (size_t i = 0; i < LENGTH(scenes); i++) dendex_scenes_free(scenes[i]);
}

static bool stop_in_training(void *user, const char *task, int64_t done, int64_t total) {
  (void)user, (void)done, (void)total;
  return strcmp(task, "training") != 0;
}

Test(tuned, a_lesson_that_is_stopped_takes_back_its_recruits) {
  Scenes *first = alphabet(1, 0, 0), *all = alphabet(3, 0, 0);
  Net *net = reader(first, 3), *before = net_reloaded(net);
  cr_assert(!net_expose(net, all, &(Job){1, stop_in_training}));
  cr_assert(checkpoints_are_equal(net, before));
  dendex_net_free(net);
  dendex_net_free(before);
  dendex_scenes_free(first);
  dendex_scenes_free(all);
}

static void add_candidates(Activity *activity, Volley volley) {
  Proposals *proposals = activity->listener;
  if (volley.count && !is_glance(volley.at))
    candidates_add(activity, &proposals->candidates, volley);
}

// Three in four of the features are taken to be explained already.
Test(tuned, chords_across_a_detected_figure_are_proposed_last) {
  Scenes *learned = alphabet(GLYPHS, 0, 0);
  Net *net = reader(learned, 0);
  Query query = {GLYPHS, GLYPHS};
  Activity *activity = recall_activity(net, &query, JOB);
  must(net_recall(activity, scenes_at(learned, 0), &query, trial_of(net, 0), JOB));
  query.search = true;
  Proposals proposals = {0};
  activity->listen = add_candidates;
  activity->listener = &proposals;
  show(activity, learned, 0);
  static bool explained[MOST_FEATURES];
  for (int i = 0; i < activity->percept.features.count; i++) explained[i] = i % 4;
  proposals_make(&proposals, activity, explained);
  size_t waited = 0;
  for (size_t i = 0; i < activity->agenda.count; i++) {
    bool waits =
        marked_ends(&activity->percept, activity->agenda.at[i].witness.fixation, explained) == 2;
    cr_assert(waits || !waited, "hypothesis %zu", i);
    waited += waits;
  }
  cr_assert(waited > 0 && waited < activity->agenda.count);
  proposals_free(&proposals);
  activity_free(activity);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

// Whether a plain walk from one point, along a normal or obliquely, enters the other's pixel.
static bool ray_meets(const Contours *contours, uint16_t from, uint16_t to) {
  const EdgeMap *edges = &contours->edges;
  const Edgel *start = &edges->edgels.at[from];
  for (int ray = 0; ray < 8 * DETAILS; ray++) {
    Normal normal = contours->normals[ray / 8].at[from];
    double angle = atan2f(normal.y, normal.x) + ray * M_PI / 4;
    for (int step = 0; step < 2 * SIDE; step++) {
      long x = lround(start->x + step * cos(angle)), y = lround(start->y + step * sin(angle));
      if (x < 0 || y < 0 || x >= edges->width || y >= edges->height) break;
      if (edges->numbers.at[y * edges->width + x] == to + 1U) return true;
    }
  }
  return false;
}

Test(tuned, chords_of_every_length_end_where_a_ray_meets_a_contour) {
  enum { BAND = 8 };
  int by_length[2 * SIDE / BAND] = {0};
  Scenes *learned = alphabet(GLYPHS, 0, 0);
  Net *net = reader(learned, 0);
  Activity *activity = activity_new(net, FIRE_KNOWN, compare, &(Comparison){0}, JOB);
  for (size_t scene = 0; scene < GLYPHS; scene++) {
    show(activity, learned, scene);
    const Percept *percept = &activity->percept;
    cr_assert(percept->group_count > 50);
    for (size_t i = 1; i < percept->group_count; i++) {
      uint16_t from = percept->groups[i].features[0], to = percept->groups[i].features[1];
      cr_assert(ray_meets(percept->contours, from, to));
      Feature a = percept->features.at[from], b = percept->features.at[to];
      by_length[(int)hypot(a.x - b.x, a.y - b.y) / BAND]++;
    }
  }
  for (int length = 16; length < 40; length += BAND)
    cr_assert(by_length[length / BAND] > 0, "no chord of about %d pixels", length);
  activity_free(activity);
  dendex_scenes_free(learned);
  dendex_net_free(net);
}

enum { RIM = 400, QUARTER = RIM / 4, RADIUS = 60 };

// Some of the RIM points of a circle. Gives the place after them.
static Feature *add_arc(Feature *at, double radius, int first, int end) {
  for (int i = first; i < end; i++) {
    double turn = 2 * M_PI * i / RIM;
    *at++ = (Feature){radius * cos(turn), radius * sin(turn), (float)degrees(turn) + 90, 1, 1};
  }
  return at;
}

// A ring is learned. In the scene, a quarter of its outer rim is `out` pixels too far out, or is
// missing if that is NAN. Another figure may have a contour inside that quarter, and one outside.
static float evidence_for_ring(double out, bool inside, bool outside) {
  enum { RING = 2 * RIM, CLEAR = 14 };
  Feature view[RING], scene[RING + RIM], *end = scene;
  add_arc(add_arc(view, RADIUS, 0, RIM), RADIUS / 2.0, 0, RIM);
  end = add_arc(end, RADIUS, 0, QUARTER);
  if (!isnan(out)) end = add_arc(end, RADIUS + out, QUARTER, 2 * QUARTER);
  end = add_arc(add_arc(end, RADIUS, 2 * QUARTER, RIM), RADIUS / 2.0, 0, RIM);
  if (outside) end = add_arc(end, RADIUS + CLEAR, QUARTER - CLEAR, 2 * QUARTER + CLEAR);
  if (inside) end = add_arc(end, RADIUS - CLEAR, QUARTER - CLEAR, 2 * QUARTER + CLEAR);
  Outline outline;
  EdgeMap edges = {0};
  outline_sample(&outline, (FeatureMap){view, RING});
  must(contours_draw(&edges, (FeatureMap){scene, (int)(end - scene)}, NULL));
  Crossing centre = edges_place(&edges, 0, 0);
  AffineFit fit = {{2.06f * RADIUS, 0, 0, 1.96f * RADIUS, centre.x + 1.5f, centre.y - 1}};
  cr_assert(affine_fit(&outline, &edges, &fit));
  must_be_near(hypotf(fit.pose.xx, fit.pose.yx), 2 * RADIUS, 0.3);
  must_be_near(fit.pose.x, centre.x, 0.2);
  edges_free(&edges);
  return fit.evidence;
}

Test(tuned, a_missing_part_costs_more_unless_another_figure_is_on_both_sides_of_it) {
  float hidden = evidence_for_ring(NAN, true, true);
  cr_assert(evidence_for_ring(0, true, true) > hidden + 5);
  cr_assert(hidden > evidence_for_ring(NAN, true, false) + 5, "open paper hides nothing");
  cr_assert(hidden > evidence_for_ring(NAN, false, true) + 5, "nor does the ring's inner rim");
}

// The same share of the rim fits in each, so only the charges differ.
Test(tuned, a_rim_that_leaves_the_view_costs_more_than_a_hidden_one) {
  float hidden = evidence_for_ring(NAN, true, true), drifting = evidence_for_ring(0.8, true, true),
        departing = evidence_for_ring(6, true, true), astray = evidence_for_ring(2.5, true, true);
  cr_assert(hidden > drifting + 1, "%g and %g", hidden, drifting);
  cr_assert(drifting > departing + 1, "%g and %g", drifting, departing);
  cr_assert(departing > astray + 1, "%g and %g", departing, astray);
}

// Points that coincide, a straight line, and random points at very large and very small scales.
Test(tuned, degenerate_features_give_finite_answers) {
  Scenes *scenes = scenes_new();
  Random random = seeded(1);
  for (int kind = 0; kind < 5; kind++) {
    Pattern odd = {kind < 2 ? 200 : 0};
    for (int i = 0; i < odd.count; i++) odd.at[i] = feature_at(kind * i, 5);
    if (kind >= 2) pattern_scatter(&odd, 300, (double[]){1, 1e14, 1e-14}[kind - 2], 0, &random);
    for (int i = 0; i < odd.count; i++)
      odd.at[i].angle = kind < 2 ? 0 : (float)random_between(&random, -180, 180);
    scenes_add(scenes, &odd, path_of("odd%d", kind).text);
  }
  Net *net = reader(scenes, 2);
  DendexAnswers *answers = answers_of(net, scenes, 1, true);
  for (int i = 0; i < 5; i++) {
    cr_assert(answers->answers[i].object == (i ? i : -1), "%d is named %d", i,
              answers->answers[i].object);
    cr_assert(isfinite(answers->answers[i].score));
  }
  dendex_answers_free(answers);
  dendex_scenes_free(scenes);
  dendex_net_free(net);
}
