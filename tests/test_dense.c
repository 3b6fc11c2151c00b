// Holds the tuned network to the dense one: for points and for vertices, every frame, tiling and
// wiring, and under each of those every kind of edge, rule and gate.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "signal/drawing.h"
#include "tests/dense.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(dense);

static const char *const FRAMES[] = {"none", "translate", "orient", "pair", "pair-scale"};
static const char *const TILINGS[] = {"square", "polar", "log-polar", "angular"};
static const char *const RULES[] = {"max-posterior", "sum", "votes", "strict"};
static const char *const WIRINGS[] = {
    "wiring: complete",
    "wiring: complete, units: 3000",
    "wiring: random, units: 1000, branches: 6, types: 2, field: 5, spread: 4",
};
enum { COMPLETE, CROWDED, RANDOM, POINT_COUNT = 6, EXPOSURES = 3 * DENSE_OBJECTS, RECALLS = 3 };

typedef struct {
  Frame frame;
  int tiling, wiring;
  bool oriented, typed, two_scales, narrow, undirected, windowed, placed;
  int sizes;
  bool drawn, bare;  // it sees vertices; and its pairs route nothing else
} Case;

// The lesser options vary from case to case, so that each meets every frame, tiling and wiring.
ParameterizedTestParameters(dense, the_tuned_network_agrees) {
  static Case cases[LENGTH(FRAMES) * LENGTH(TILINGS) * (LENGTH(WIRINGS) + 1)];
  Case *next = cases;
  for (int frame = 0; frame < (int)LENGTH(FRAMES); frame++)
    for (int tiling = 0; tiling < (int)LENGTH(TILINGS); tiling++)
      for (int wiring = 0; wiring < (int)LENGTH(WIRINGS); wiring++)
        *next++ = (Case){.frame = (Frame)frame,
                         .tiling = tiling,
                         .wiring = wiring,
                         .oriented = frame == FRAME_ORIENT || (frame + tiling + wiring) % 2,
                         .typed = (frame + tiling / 2 + wiring) % 2,
                         .two_scales = (frame + 2 * tiling + wiring) % 3 == 0,
                         .narrow = (frame + tiling + 2 * wiring) % 5 == 0,
                         .undirected = (frame + tiling) % 4 < 2,
                         .windowed = (tiling + wiring) % 3 == 1,
                         .placed = frame_anchors((Frame)frame) == 1 && wiring != RANDOM &&
                                   (frame + tiling / 2 + wiring) % 2,
                         .sizes = (frame + tiling) % 3};
  for (int frame = 0; frame < (int)LENGTH(FRAMES); frame++)
    for (int tiling = 0; frame != FRAME_ORIENT && tiling < (int)LENGTH(TILINGS); tiling++)
      *next++ = (Case){.frame = (Frame)frame,
                       .tiling = tiling,
                       .wiring = (frame + tiling) % 3 == 1 ? CROWDED : COMPLETE,
                       .typed = (frame + tiling / 2) % 2,
                       .two_scales = (frame + 2 * tiling) % 3 == 0,
                       .sizes = 1,
                       .drawn = true,
                       .bare = frame >= FRAME_PAIR && (frame + tiling) % 2 == 0};
  return cr_make_param_array(Case, cases, (size_t)(next - cases));
}

// Where units are shared, which larger branches can be reached depends on the hash, so a crowded
// network has one size. A random branch must be small ever to fire.
static const char *sizes_of(const Case *c) {
  int anchors = frame_anchors(c->frame);
  if (c->drawn) return c->bare || c->wiring == CROWDED ? "[2]" : "[2, 3]";
  if (c->wiring == CROWDED) return "[3]";
  if (c->wiring == RANDOM) return anchors == 2 ? "[2, 3]" : "[1, 2, 3]";
  return (const char *[]){"[3, 4]", "[2, 4]", anchors == 2 ? "[4]" : "[1, 2, 3]"}[c->sizes];
}

static Net *net_for(const Case *c) {
  return net_from(
      "learn.figures: false\n"
      "shifter: {frame: %s, features: %s, capacity: %d, effort: .inf, window: %s%s}\n"
      "dendrite: {tile: %s, sizes: %s, scales: %s, tiling: %s, sectors: 16, orientations: %d,\n"
      "           sigma: 0.7, reach: %s, oriented: %s, directed: %s, place: %s, %s}",
      FRAMES[c->frame], c->drawn ? "vertices" : "points", c->bare ? 2 : 5,
      c->windowed ? "4.7" : ".inf", c->narrow ? ", range: 0.6, turn: 80, zoom: 1.4" : "",
      c->frame == FRAME_PAIR_SCALE ? "0.15" : "0.2", sizes_of(c), c->two_scales ? "[1, 2]" : "[1]",
      TILINGS[c->tiling], c->oriented ? 8 : 0, c->oriented || c->sizes ? "0.3" : "0.7",
      c->oriented ? "true" : "false", c->undirected ? "false" : "true",
      c->placed ? "3.1415" : ".inf", WIRINGS[c->wiring]);
}

static void give_traits(const Case *c, Feature *feature, Random *random) {
  if (c->oriented) feature->angle = (float)random_between(random, -180, 180);
  if (!c->typed) return;
  feature->type = (uint32_t)random_below(random, 3);
  feature->strength = (float)random_between(random, 0.5, 1.5);
}

// The objects share some of their points, so that posteriors fall below 1.
static void draw_objects(const Case *c, Pattern *objects, Random *random) {
  for (int object = 0; object < DENSE_OBJECTS; object++) {
    Pattern *pattern = &objects[object];
    *pattern = objects[0];
    int first = pattern->count = object % 2 ? 4 : 0;
    pattern_scatter(pattern, POINT_COUNT - first, 1, 0.35, random);
    for (int i = first; i < POINT_COUNT; i++) give_traits(c, &pattern->at[i], random);
  }
}

// A ring with one chord, and an edge out to the stray. Ends only nearly meet, and come in any
// order.
static Pattern drawing_of(const Pattern *vertices, Random *random) {
  int edges[][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}, {0, 2}, {5, POINT_COUNT}};
  Pattern ends = {0};
  for (size_t left = LENGTH(edges); left; left--) {
    int *edge = edges[random_below(random, left)], first = (int)random_below(random, 2);
    ends.at[ends.count++] = vertices->at[edge[first]];
    ends.at[ends.count++] = vertices->at[edge[!first]];
    memmove(edge, edges[left - 1], sizeof *edges);
  }
  pattern_jitter(&ends, 0.003, random);
  for (int i = 0; i < ends.count; i++) ends.at[i].strength *= (float)random_between(random, 0.9, 1);
  for (int i = 0; i < ends.count; i += 2) segment_aim(&ends.at[i]);
  return ends;
}

// A noisy view with a stray, at a pose that the frame removes.
static Pattern draw_view(const Case *c, const Pattern *object, Random *random) {
  Pattern view = *object;
  pattern_scatter(&view, 1, 1, 0.35, random);
  give_traits(c, &view.at[POINT_COUNT], random);
  DendexPose pose = {.scale = 1};
  if (c->frame != FRAME_NONE) random_in_disc(random, 0.5, &pose.x, &pose.y);
  if (c->frame >= FRAME_ORIENT) pose.rotation = random_between(random, -180, 180);
  if (c->frame == FRAME_PAIR_SCALE) pose.scale = random_between(random, 0.7, 1.3);
  pattern_move(&view, pose);
  pattern_jitter(&view, 0.02, random);
  if (c->drawn) return drawing_of(&view, random);
  for (int i = 0; i < view.count; i++) view.at[i].angle += (float)random_between(random, -5, 5);
  pattern_shuffle(&view, random);
  return view;
}

// Draws again until nothing lies on a threshold.
static DenseFirings show(Dense *dense, const Case *c, const Pattern *object, bool learning,
                         Pattern *view, Random *random) {
  for (int tries = 0;; tries++) {
    cr_assert(tries < 100, "every view lies on a threshold");
    *view = draw_view(c, object, random);
    dense->close_call = false;
    DenseFirings fired = dense_fire(dense, pattern_map(view), learning);
    if (!dense->close_call) return fired;
    free(fired.at);
  }
}

// The last exposure has two labels.
static void train_both(Dense *dense, Net *net, const Case *c, const Pattern *objects,
                       Random *random) {
  static const char *const names[] = {"o0", "o1", "o2", "o3"};
  Scenes *scenes = scenes_new();
  for (int exposure = 0; exposure <= EXPOSURES; exposure++) {
    int object = exposure % DENSE_OBJECTS, labels = exposure < EXPOSURES ? 1 : 2;
    Pattern view;
    DenseFirings fired = show(dense, c, &objects[object], true, &view, random);
    dense_learn(dense, &fired, ((1U << labels) - 1) << object);
    free(fired.at);
    DendexBatch batch = {1,    (int64_t[]){0, view.count}, view.at,
                         NULL, (int64_t[]){0, labels},     names + object};
    must(dendex_scenes_add(scenes, &batch, JOB));
  }
  must(dendex_net_expose(net, scenes, JOB));
  dendex_scenes_free(scenes);
}

static void compare_counts(const Dense *dense, const char *name) {
  const Matrix *matrix = &dense->net->memory.matrix;
  cr_assert(dense->rows.count > 0, "%s: no unit fired", name);
  cr_assert(matrix_rows(matrix) == dense->rows.count, "%s: %zu units, not %zu", name,
            matrix_rows(matrix), dense->rows.count);
  size_t wrong = 0;
  for (const DenseRow *row = dense->rows.at; row < dense->rows.at + dense->rows.count; row++) {
    size_t at = index_find(&matrix->units, dense_unit_id(dense, &row->unit));
    wrong += at == NOT_FOUND || array_get(&matrix->counts, at) != (uint64_t)row->count ||
             array_get(&matrix->pools, at) != (uint64_t)row->unit.branch.pool;
    for (uint32_t object = 0; at != NOT_FOUND && object < DENSE_OBJECTS; object++)
      wrong += matrix_count(matrix, at, object) != (uint64_t)row->with[object];
  }
  cr_assert(wrong == 0, "%s: %zu counts differ", name, wrong);
}

// Returns how many object units were active.
static int compare_outputs(const Dense *dense, const Scenes *scene, const DenseFirings *fired,
                           const char *name) {
  double wanted[DENSE_OBJECTS], given[DENSE_OBJECTS] = {0};
  dense_outputs(dense, scenes_map(scene, 0), fired, wanted);
  DendexAnswers *answers = answers_of(dense->net, scene, DENSE_OBJECTS, false);
  for (size_t i = 0; i < answers->count; i++)
    if (answers->answers[i].object >= 0)
      given[answers->answers[i].object] = answers->answers[i].score;
  dendex_answers_free(answers);
  int active = 0;
  for (int object = 0; object < DENSE_OBJECTS; object++) {
    cr_assert(is_near(given[object], wanted[object], 1e-3 * wanted[object]),
              "%s, %s: o%d has %.9g, not %.9g", name, RULES[dense->net->memory.params.rule], object,
              given[object], wanted[object]);
    active += wanted[object] > 0;
  }
  return active;
}

static int compare_rules(const Dense *dense, Net *net, const Pattern *view,
                         const DenseFirings *fired, const char *name) {
  Scenes *scene = scenes_new();
  scenes_add(scene, view, NULL);
  int active = 0;
  for (size_t rule = 0; rule < LENGTH(RULES); rule++)
    for (int gate = 1; gate <= 2; gate++) {
      net_set(net, "learn.rule=%s", RULES[rule]);
      net_set(net, "learn.gate=%d", gate);
      // Outputs do not depend on the verdict, and learning it for each rule takes most of the time.
      net_keep_chance(net, &(Chance){.views = views_count(&net->verifier.views)});
      active += compare_outputs(dense, scene, fired, name);
    }
  dendex_scenes_free(scene);
  return active;
}

ParameterizedTest(const Case *c, dense, the_tuned_network_agrees) {
  Path name = path_of("%s, %s, %s%s", FRAMES[c->frame], TILINGS[c->tiling], WIRINGS[c->wiring],
                      c->drawn ? ", vertices" : "");
  Random random = seeded(feature_type(name.text));
  Net *net = net_for(c);
  Dense dense = {net};
  Pattern objects[DENSE_OBJECTS] = {0}, view;
  draw_objects(c, objects, &random);
  train_both(&dense, net, c, objects, &random);
  compare_counts(&dense, name.text);
  for (int gaussian = 0; gaussian < 2; gaussian++) {
    net_set(net, "dendrite.edges=%s", gaussian ? "gaussian" : "hard");
    int active = 0;
    for (int recall = 0; recall < RECALLS; recall++) {
      net_set(net, "learn.chance=%s", recall ? "true" : "false");
      net_set(net, "learn.balance=%g", 0.5 * recall);
      DenseFirings fired = show(&dense, c, &objects[recall], false, &view, &random);
      active += compare_rules(&dense, net, &view, &fired, name.text);
      free(fired.at);
    }
    cr_assert(active > 0, "%s: no object unit was ever active", name.text);
  }
  free(dense.rows.at);
  free(dense.vertex_types.at);
  dendex_net_free(net);
}
