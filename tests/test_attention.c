// Holds attention's fixations and lenses to brute force, in scenes large enough for its shortcuts.
#include "shifter/attention.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(attention);

static const double TILE = 0.04, ROUNDING = 1e-4;
enum { FEWEST = 4, CAPACITY = 10 };

static Net *net_with_frame(const char *frame) {
  return net_from(
      "shifter: {frame: %s, capacity: %d, acuity: 0.3, effort: .inf}\n"
      "dendrite: {tile: %g, sizes: [%d]}",
      frame, CAPACITY, TILE, FEWEST);
}

static double distance(const Pattern *scene, int a, int b) {
  return hypot(scene->at[a].x - scene->at[b].x, scene->at[a].y - scene->at[b].y);
}

// How far a feature lies outside a pair's lens.
static double excess(const Net *net, const Pattern *scene, int a, int b, int feature) {
  return fmax(distance(scene, a, feature), distance(scene, b, feature)) - distance(scene, a, b) -
         net->shifter.params.slack * TILE;
}

static int lens_count(const Net *net, const Pattern *scene, int a, int b, double margin) {
  int count = 0;
  for (int i = 0; i < scene->count; i++) count += excess(net, scene, a, b, i) <= margin;
  return count;
}

static Pattern scene_of(int count, uint64_t seed) {
  Pattern scene = {0};
  Random random = seeded(seed);
  pattern_scatter(&scene, count, sqrt(count / 10.0), 1.1 * TILE, &random);
  pattern_move(&scene, (DendexPose){1000, -50, 0, 1});
  return scene;
}

static bool gathers_its_lens(const Net *net, Attention *attention, const Pattern *scene,
                             Fixation fixation) {
  uint16_t source[MOST_ROUTED + 1];
  bool gathered[LENGTH(scene->at)] = {0}, right = true;
  int count = attention_gather(attention, fixation, source);
  for (int i = 0; i < count; i++) right &= !gathered[source[i]], gathered[source[i]] = true;
  for (int i = 0; i < scene->count; i++) {
    double outside = excess(net, scene, source[0], source[1], i);
    right &= fabs(outside) < ROUNDING || gathered[i] == (outside < 0);
  }
  return right;
}

Test(attention, every_pair_routes_exactly_its_lens) {
  Net *net = net_with_frame("pair");
  Attention attention = {0};
  for (int count = 5; count <= 500; count = count * 3 + 2) {
    Pattern scene = scene_of(count, (uint64_t)count);
    Percept percept = {.attended = pattern_map(&scene)};
    must(attention_begin(&attention, &net->shifter, &percept, FEWEST, false));
    int fixations = 0, wrong = 0;
    for (const PlannedFixation *planned; (planned = attention_next(&attention)); fixations++)
      wrong += !gathers_its_lens(net, &attention, &scene, planned->fixation);
    cr_assert(fixations > 0 && wrong == 0, "%d of %d among %d", wrong, fixations, count);
  }
  attention_free(&attention);
  dendex_net_free(net);
}

// A pair at the rim of a large scene may be too long for its ends' neighbourhoods.
Test(attention, learning_takes_the_pairs_whose_lens_fits_once_each) {
  enum { COUNT = 200 };
  Net *net = net_with_frame("pair");
  Pattern scene = scene_of(COUNT, 1);
  Attention attention = {0};
  Percept percept = {.attended = pattern_map(&scene)};
  must(attention_begin(&attention, &net->shifter, &percept, FEWEST, true));
  static int taken[COUNT][COUNT];
  for (const PlannedFixation *planned; (planned = attention_next(&attention));) {
    const uint16_t *ends = planned->fixation.anchors;
    taken[MAX(ends[0], ends[1])][MIN(ends[0], ends[1])]++;
  }
  int fitting = 0, missed = 0, wrong = 0;
  for (int a = 0; a < COUNT; a++)
    for (int b = 0; b < a; b++) {
      int routed = lens_count(net, &scene, a, b, -ROUNDING);
      if (routed != lens_count(net, &scene, a, b, ROUNDING)) continue;
      bool fits = routed >= FEWEST && routed <= CAPACITY;
      fitting += fits, missed += fits && !taken[a][b], wrong += taken[a][b] > fits;
    }
  cr_assert(wrong == 0 && missed < fitting / 100, "%d wrong, %d missed of %d", wrong, missed,
            fitting);
  attention_free(&attention);
  dendex_net_free(net);
}

Test(attention, a_single_anchor_routes_its_nearest_neighbours) {
  Net *net = net_with_frame("translate");
  Pattern scene = scene_of(400, 2);
  Attention attention = {0};
  Percept percept = {.attended = pattern_map(&scene)};
  must(attention_begin(&attention, &net->shifter, &percept, FEWEST, true));
  int fixations = 0, wrong = 0;
  for (const PlannedFixation *planned; (planned = attention_next(&attention)); fixations++) {
    uint16_t source[MOST_ROUTED + 1];
    int count = attention_gather(&attention, planned->fixation, source), within = 0;
    double furthest = 0;
    for (int i = 0; i < count; i++)
      furthest = fmax(furthest, distance(&scene, source[0], source[i]));
    for (int i = 0; i < scene.count; i++) within += distance(&scene, source[0], i) <= furthest;
    wrong += count != CAPACITY || within != CAPACITY;
  }
  cr_assert(fixations == scene.count && wrong == 0, "%d of %d", wrong, fixations);
  attention_free(&attention);
  dendex_net_free(net);
}

Test(attention, the_strongest_feature_comes_first_and_an_unseen_one_never) {
  Net *net = net_with_frame("translate");
  Pattern scene = scene_of(12, 3);
  scene.at[5].strength = 3, scene.at[8].strength = 0;
  Attention attention = {0};
  Percept percept = {.attended = pattern_map(&scene)};
  must(attention_begin(&attention, &net->shifter, &percept, FEWEST, false));
  cr_assert(attention_next(&attention)->fixation.anchors[0] == 5);
  for (const PlannedFixation *planned; (planned = attention_next(&attention));)
    cr_assert(planned->fixation.anchors[0] != 8);
  attention_free(&attention);
  dendex_net_free(net);
}

Test(attention, coincident_features_are_one_unless_their_types_differ) {
  Net *net = net_with_frame("translate");
  Pattern scene = scene_of(6, 4);
  for (int i = 0; i < 60; i++) scene.at[scene.count++] = scene.at[i % 6];
  scene.at[scene.count - 1].type = 1;
  Attention attention = {0};
  Percept percept = {.attended = pattern_map(&scene)};
  must(attention_begin(&attention, &net->shifter, &percept, FEWEST, false));
  int fixations = 0;
  while (attention_next(&attention)) fixations++;
  cr_assert(fixations == 7);
  attention_free(&attention);
  dendex_net_free(net);
}
