// The network of handwriting.yaml, on glyphs that are given as features.
#include "api/inspect.h"
#include "net/expose.h"
#include "tests/glyphs.h"
#include "tests/support.h"

SUITE(handwriting);

enum { GLYPHS = 10, COPIES = 15 };

static const char CONFIG[] =
    "warp: {copies: 15}\n"
    "shifter: {frame: translate, standardize: true, capacity: 64, window: 2.5}\n"
    "dendrite: {sizes: [2], tile: 0.4, offsets: 4, orientations: 4, directed: false, place: 2.5,\n"
    "           edges: hard}\n"
    "learn: {rule: sum, gain: 40, balance: 1}\n"
    "verify: {match: elastic, false_alarms: 0.1}\n";

static Pattern glyph_numbered(int number) {
  Random random = seeded((uint64_t)number);
  return glyph_new(&random);
}

// Hand 0 writes the glyphs as they are.
static Scenes *alphabet(int first, uint64_t hand) {
  Scenes *scenes = scenes_new();
  Random random = seeded(1000 + hand);
  for (int i = first; i < first + GLYPHS; i++) {
    Pattern glyph = glyph_numbered(i);
    if (hand) glyph = glyph_rewritten(&glyph, &random);
    if (hand) pattern_move(&glyph, (DendexPose){40, -900, 0, random_between(&random, 1, 100)});
    scenes_add(scenes, &glyph, path_of("g%d", i).text);
  }
  return scenes;
}

static Net *reader(void) {
  Scenes *scenes = alphabet(0, 0);
  Net *net = net_trained(CONFIG, scenes);
  dendex_scenes_free(scenes);
  return net;
}

static DendexAnswers *answers_to(const Net *net, const Pattern *pattern, int top, bool search) {
  Scenes *scene = scenes_new();
  scenes_add(scene, pattern, NULL);
  DendexAnswers *answers = answers_of(net, scene, top, search);
  dendex_scenes_free(scene);
  return answers;
}

Test(handwriting, other_hands_are_read_and_other_glyphs_are_not_detected) {
  Net *net = reader();
  int false_alarms = 0;
  for (uint64_t hand = 1; hand <= 4; hand++) {
    Scenes *known = alphabet(0, hand), *unknown = alphabet(GLYPHS * (int)hand, hand);
    DendexAnswers *read = answers_of(net, known, 1, hand % 2),
                  *guessed = answers_of(net, unknown, 1, hand % 2);
    for (int i = 0; i < GLYPHS; i++) {
      cr_assert(read->answers[i].object == i && read->answers[i].detected);
      false_alarms += guessed->answers[i].detected;
    }
    dendex_answers_free(read);
    dendex_answers_free(guessed);
    dendex_scenes_free(known);
    dendex_scenes_free(unknown);
  }
  cr_assert(false_alarms <= 4, "%d false alarms", false_alarms);
  dendex_net_free(net);
}

Test(handwriting, the_pose_and_the_pairs_are_in_the_scenes_own_terms) {
  Net *net = reader();
  Random random = seeded(1);
  for (int i = 0; i < GLYPHS; i++) {
    DendexPose pose = {200, -30, random_between(&random, -8, 8), 50};
    Pattern view = glyph_numbered(i);
    pattern_move(&view, pose);
    Pattern scene = view;
    pattern_shuffle(&scene, &random);
    DendexAnswers *answers = answers_to(net, &scene, 1, true);
    DendexAnswer answer = answers->answers[0];
    cr_assert(answer.view == i && answer.pair_count > 0.8 * view.count);
    must_be_near(hypot(answer.pose.x - pose.x, answer.pose.y - pose.y), 0, 1.5);
    must_be_near(answer.pose.rotation, pose.rotation, 2);
    must_be_near(answer.pose.scale, pose.scale, 2.5);
    for (int at = 0; at < answer.pair_count; at++) {
      DendexPair pair = answers->pairs[answer.first_pair + at];
      Feature a = scene.at[pair.scene], b = view.at[pair.view];
      must_be_near(hypot(a.x - b.x, a.y - b.y), 0, 4);
    }
    dendex_answers_free(answers);
  }
  dendex_net_free(net);
}

// Unlearned glyphs leave the network and MATCH the most to disagree about.
Test(handwriting, a_search_ranks_only_the_first_five_again) {
  Net *net = reader();
  int changed = 0;
  for (int i = GLYPHS; i < 3 * GLYPHS; i++) {
    Pattern glyph = glyph_numbered(i);
    DendexAnswers *full = answers_to(net, &glyph, 7, false),
                  *search = answers_to(net, &glyph, 7, true),
                  *first = answers_to(net, &glyph, 1, true);
    cr_assert(search->count == 7 && first->count == 1 && first->answers[0].match_calls == 5);
    cr_assert(first->answers[0].object == search->answers[0].object);
    for (int rank = 5; rank < 7; rank++)
      cr_assert(search->answers[rank].object == full->answers[rank].object);
    changed += search->answers[0].object != full->answers[0].object;
    dendex_answers_free(full);
    dendex_answers_free(search);
    dendex_answers_free(first);
  }
  cr_assert(changed > 0);
  dendex_net_free(net);
}

Test(handwriting, of_many_examples_match_takes_the_nearest) {
  Scenes *examples = scenes_new();
  for (int i = 0; i < GLYPHS; i++) {
    Pattern glyph = glyph_numbered(i);
    scenes_add(examples, &glyph, "any");
  }
  Net *net = net_trained(CONFIG, examples);
  Scenes *rewritten = alphabet(0, 1);
  DendexAnswers *answers = answers_of(net, rewritten, 1, true);
  for (int i = 0; i < GLYPHS; i++) cr_assert(answers->answers[i].view == i);
  dendex_answers_free(answers);
  dendex_scenes_free(rewritten);
  dendex_scenes_free(examples);
  dendex_net_free(net);
}

Test(handwriting, threads_parts_and_merging_change_no_count) {
  Scenes *all = alphabet(0, 0), *first = scenes_slice(all, 0, 3),
         *rest = scenes_slice(all, 3, GLYPHS);
  Net *whole = net_trained(CONFIG, all);
  test_job.threads = 3;
  Net *continued = net_trained(CONFIG, first), *merged = net_trained(CONFIG, first),
      *part = net_trained(CONFIG, rest), *reseeded = net_from("seed: 2\n%s", CONFIG);
  must(net_expose(continued, rest, JOB));
  must(net_merge(merged, (const Net *[]){part}, 1, JOB));
  must(net_expose(reseeded, all, JOB));
  cr_assert(checkpoints_are_equal(whole, continued) && checkpoints_are_equal(whole, merged));
  cr_assert(!weights_are_equal(whole, reseeded));
  Net *nets[] = {whole, continued, merged, part, reseeded};
  for (size_t i = 0; i < LENGTH(nets); i++) dendex_net_free(nets[i]);
  dendex_scenes_free(all);
  dendex_scenes_free(first);
  dendex_scenes_free(rest);
}

Test(handwriting, inspection_replays_the_warped_copies) {
  Net *net = reader();
  const Matrix *matrix = &net->memory.matrix;
  json_int_t synapses = 0;
  for (size_t row = 0; row < matrix_rows(matrix); row++) {
    cr_assert(matrix_count(matrix, row, 2) <= 1 + COPIES);
    synapses += matrix_count(matrix, row, 2) > 0;
  }
  json_t *object = inspect_object(net, "g2", 5, JOB);
  must(object);
  cr_assert(json_integer_value(json_object_get(object, "exposures")) == 1 + COPIES);
  cr_assert(json_integer_value(json_object_get(object, "synapses")) == synapses);
  json_decref(object);
  for (size_t row = 0; row < matrix_rows(matrix); row += matrix_rows(matrix) / 5) {
    json_t *unit = inspect_unit(net, array_get(&matrix->units.ids, row), 2, JOB);
    cr_assert(json_array_size(json_object_get(unit, "branches")) == 1);
    json_decref(unit);
  }
  dendex_net_free(net);
}

// Points that coincide, one straight line, no angles, and more features than a sketch holds.
Test(handwriting, degenerate_figures_give_finite_answers) {
  Scenes *scenes = alphabet(0, 0);
  Random random = seeded(1);
  Pattern odd[4] = {{3}, {20}, {0}, {0}};
  for (int i = 0; i < 20; i++) {
    odd[0].at[i] = feature_at(5, 5);
    odd[1].at[i] = feature_at(i, 0);
  }
  pattern_scatter(&odd[2], 12, 1, 0.1, &random);
  pattern_scatter(&odd[3], 400, 1, 0.01, &random);
  for (int i = 0; i < 4; i++) scenes_add(scenes, &odd[i], path_of("odd%d", i).text);
  Net *net = net_trained(CONFIG, scenes);
  DendexAnswers *answers = answers_of(net, scenes, 1, true);
  for (int i = 0; i < 4; i++) {
    DendexAnswer answer = answers->answers[GLYPHS + i];
    cr_assert(answer.object == (i ? GLYPHS + i : -1), "%d is named %d", i, answer.object);
    if (i) must_be_near(answer.pose.scale, 1, 0.1);
  }
  dendex_answers_free(answers);
  dendex_scenes_free(scenes);
  dendex_net_free(net);
}

Test(handwriting, combinations_that_make_no_sense_are_refused) {
  const char *const cases[][2] = {
      {"shifter: {standardize: true}", "`rigid` needs `shifter.standardize: false`"},
      {"shifter: {features: vertices}\nverify: {match: elastic}",
       "needs `shifter.features: points`"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    DendexConfig *config = dendex_config_parse(cases[i][0], "config", JOB);
    must_refuse(config && dendex_net_new(config, JOB), cases[i][1]);
    dendex_config_free(config);
  }
}
