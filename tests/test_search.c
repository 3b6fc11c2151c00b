// Search, MATCH's verdict, and the rules that lean on it.
#include "tests/patterns.h"
#include "tests/support.h"

enum { OBJECTS = 40, POINT_COUNT = 10 };

static Scenes *library, *scenes;

static void open_scenes(void) {
  library = library_of(OBJECTS, POINT_COUNT, 1);
  scenes = sightings_of(library, OBJECTS, 8, 5, 2);
}

static void close_scenes(void) { dendex_scenes_free(library), dendex_scenes_free(scenes); }

SUITE(search);
#define SEARCH(name) Test(search, name, .init = open_scenes, .fini = close_scenes)

typedef struct {
  int right, detected, fixations, match_calls;
  double least_score;
} Totals;

static Totals totals_of(const Net *net, bool search) {
  DendexAnswers *answers = answers_of(net, scenes, 1, search);
  Totals totals = {.least_score = INFINITY};
  for (const DendexAnswer *at = answers->answers; at < answers->answers + answers->count; at++) {
    totals.right += at->object == at->scene;
    totals.detected += at->detected;
    totals.fixations += at->fixations;
    totals.match_calls += at->match_calls;
    totals.least_score = fmin(totals.least_score, at->score);
  }
  dendex_answers_free(answers);
  return totals;
}

SEARCH(every_rule_finds_the_objects_in_a_full_pass_and_sooner_in_a_search) {
  Net *net = net_trained("", library);
  for (const char *const *rule = CHOICES("max-posterior", "sum", "votes", "strict"); *rule;
       rule++) {
    net_set(net, "learn.rule=%s", *rule);
    Totals full = totals_of(net, false), searched = totals_of(net, true);
    cr_expect(full.right == OBJECTS && full.detected == OBJECTS, "%s", *rule);
    cr_expect(searched.right == OBJECTS && searched.detected == OBJECTS, "%s", *rule);
    cr_expect(searched.fixations < full.fixations / 2, "%s", *rule);
  }
  dendex_net_free(net);
}

SEARCH(the_strict_rule_sends_every_candidate_to_match) {
  Net *net = net_trained("learn: {rule: strict}", library);
  DendexAnswers *candidates = answers_of(net, scenes, OBJECTS, false);
  cr_assert(candidates->count > 2 * OBJECTS);
  cr_assert((size_t)totals_of(net, false).match_calls == candidates->count);
  dendex_answers_free(candidates), dendex_net_free(net);
}

SEARCH(a_higher_threshold_takes_longer_and_errs_less) {
  Net *net = net_trained("search: {stop: threshold, threshold: 1e-9}", library);
  Totals hasty = totals_of(net, true);
  double threshold = totals_of(net, false).least_score;
  net_set(net, "search.threshold=%.17g", threshold);
  Totals careful = totals_of(net, true);
  cr_assert(hasty.fixations < careful.fixations && hasty.right < careful.right);
  cr_assert(careful.least_score >= threshold);
  dendex_net_free(net);
}

SEARCH(match_can_say_no_to_what_the_network_names) {
  Net *net = net_trained("verify: {false_alarms: 0}", library);
  Totals totals = totals_of(net, false);
  cr_assert(totals.right == OBJECTS && totals.detected == 0);
  dendex_net_free(net);
}

static Pattern side_by_side(size_t left, size_t right) {
  Pattern scene = pattern_of(scenes_map(library, left));
  Pattern other = pattern_of(scenes_map(library, right));
  pattern_move(&other, (DendexPose){3, 0, 70, 1});
  for (int i = 0; i < other.count; i++) scene.at[scene.count++] = other.at[i];
  return scene;
}

SEARCH(a_verified_objects_features_are_set_aside) {
  Net *net = net_trained("", library);
  Scenes *pairs = scenes_new();
  Pattern different = side_by_side(3, 8), alike = side_by_side(5, 5);
  scenes_add(pairs, &different, NULL), scenes_add(pairs, &alike, NULL);
  DendexAnswers *answers = answers_of(net, pairs, 4, true);
  uint64_t objects[2] = {0}, features[2] = {0};
  for (const DendexAnswer *at = answers->answers; at < answers->answers + answers->count; at++) {
    cr_assert(at->detected && at->pair_count == POINT_COUNT);
    objects[at->scene] |= 1ULL << at->object;
    for (int i = 0; i < POINT_COUNT; i++)
      features[at->scene] |= 1ULL << answers->pairs[at->first_pair + i].scene;
  }
  cr_assert(answers->count == 4 && objects[0] == (1 << 3 | 1 << 8) && objects[1] == 1 << 5);
  cr_assert(features[0] == (1 << 2 * POINT_COUNT) - 1 && features[1] == features[0]);
  dendex_answers_free(answers), dendex_scenes_free(pairs), dendex_net_free(net);
}

// Each of three objects is seen with each of the others, and never alone.
SEARCH(a_companion_in_the_stored_views_is_not_detected) {
  Scenes *views = scenes_new(), *alone = scenes_slice(library, 0, 3);
  for (size_t pair = 0; pair < 3; pair++) {
    size_t left = pair, right = (pair + 1) % 3;
    Pattern view = side_by_side(left, right);
    const char *labels[] = {names_at(&library->objects, left), names_at(&library->objects, right)};
    DendexBatch batch = {1, (int64_t[]){0, view.count}, view.at, NULL, (int64_t[]){0, 2}, labels};
    must(dendex_scenes_add(views, &batch, JOB));
  }
  Net *net = net_trained("dendrite: {tile: 0.04}", views);
  DendexAnswers *answers = answers_of(net, alone, 3, false);
  cr_assert(answers->count == 9);
  for (const DendexAnswer *at = answers->answers; at < answers->answers + answers->count; at++)
    cr_expect(at->detected == (at->object == at->scene), "o%d in scene %d", at->object,
              (int)at->scene);
  dendex_answers_free(answers), dendex_net_free(net);
  dendex_scenes_free(views), dendex_scenes_free(alone);
}

Test(search, a_preview_spares_match_and_names_the_same_objects) {
  library = library_of(300, 20, 1);
  Net *net = net_trained("", library), *plain = net_reloaded(net);
  net_set(plain, "search.preview=false");
  // The first scenes are clean, and the next too noisy for a preview. The last are strangers.
  enum { EACH = 30 };
  scenes = scenes_new();
  Random random = seeded(2);
  for (size_t i = 0; i < 3 * EACH; i++) {
    Pattern scene = pattern_of(scenes_map(library, i));
    scene.count = i < 2 * EACH ? 14 : 0;
    pattern_scatter(&scene, 28 - scene.count, 1, 0, &random);
    pattern_jitter(&scene, i < EACH ? 0.001 : 0.012, &random);
    scenes_add(scenes, &scene, NULL);
  }
  DendexAnswers *got = answers_of(net, scenes, 1, true),
                *wanted = answers_of(plain, scenes, 1, true);
  int calls = 0, plain_calls = 0;
  for (int i = 0; i < 3 * EACH; i++) {
    const DendexAnswer *own = &got->answers[i], *theirs = &wanted->answers[i];
    cr_expect(own->object == theirs->object && own->detected == theirs->detected, "scene %d", i);
    cr_expect(own->detected == (i < 2 * EACH), "scene %d", i);
    if (!own->detected)
      cr_expect(own->fixations > theirs->fixations && own->score == theirs->score);
    calls += i < EACH ? own->match_calls : 0;
    plain_calls += i < EACH ? theirs->match_calls : 0;
  }
  cr_assert(2 * calls < plain_calls, "%d against %d", calls, plain_calls);
  dendex_answers_free(got), dendex_answers_free(wanted);
  dendex_net_free(net), dendex_net_free(plain), close_scenes();
}

// The first scenes show seven points, the next only five with more noise, and the last nothing.
static void check_postponing(const char *config) {
  enum { EACH = 100 };
  library = library_of(300, 10, 1);
  Net *net = net_trained(config, library), *plain = net_reloaded(net);
  net_set(plain, "search.preview=false");
  scenes = scenes_new();
  Random random = seeded(3);
  for (size_t i = 0; i < 3 * EACH; i++) {
    Pattern scene = pattern_of(scenes_map(library, i));
    scene.count = (int[]){7, 5, 0}[i / EACH];
    pattern_scatter(&scene, 14 - scene.count, 1, 0, &random);
    pattern_jitter(&scene, i < EACH ? 0.005 : 0.01, &random);
    scenes_add(scenes, &scene, NULL);
  }
  DendexAnswers *got = answers_of(net, scenes, 1, true),
                *wanted = answers_of(plain, scenes, 1, true);
  int fixations = 0, plain_fixations = 0;
  for (int i = 0; i < 3 * EACH; i++) {
    const DendexAnswer *own = &got->answers[i], *theirs = &wanted->answers[i];
    cr_expect(own->object == theirs->object && own->detected == theirs->detected, "scene %d", i);
    fixations += i < EACH ? own->fixations : 0;
    plain_fixations += i < EACH ? theirs->fixations : 0;
  }
  // A search that waited for the postponed units would take several times as many.
  cr_assert(fixations > plain_fixations && 2 * fixations < 3 * plain_fixations, "%d against %d",
            fixations, plain_fixations);
  dendex_answers_free(got), dendex_answers_free(wanted);
  dendex_net_free(net), dendex_net_free(plain), close_scenes();
}

Test(search, postponing_the_smallest_pool_names_the_same_objects) { check_postponing(""); }

Test(search, postponing_units_that_do_not_agree_names_the_same_objects) {
  check_postponing("dendrite: {sizes: [4]}\nlearn: {rule: votes}");
}
