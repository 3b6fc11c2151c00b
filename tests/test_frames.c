// What each frame removes, and the pose and correspondences that MATCH then gives.
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(frames);

static const char *const FRAMES[] = {"none", "translate", "orient", "pair", "pair-scale"};
enum { OBJECTS = 30, POINT_COUNT = 9, STRAYS = 3 };

static Scenes *oriented_library(void) {
  Scenes *library = library_of(OBJECTS, POINT_COUNT, 1);
  Random random = seeded(2);
  for (size_t i = 0; i < library->features.count; i++)
    library->features.at[i].angle = (float)random_between(&random, -180, 180);
  return library;
}

// The strays come first, and the object's features follow in reverse.
static Pattern scene_of(FeatureMap object, DendexPose pose, Random *random) {
  Pattern with_strays = pattern_of(object), scene = {POINT_COUNT + STRAYS};
  pattern_scatter(&with_strays, STRAYS, 1, 0.15, random);
  for (int i = POINT_COUNT; i < scene.count; i++) with_strays.at[i].angle = 0;
  for (int i = 0; i < scene.count; i++) scene.at[i] = with_strays.at[scene.count - 1 - i];
  pattern_move(&scene, pose);
  return scene;
}

static void must_give_pose(const DendexAnswers *answers, size_t object, DendexPose pose) {
  const DendexAnswer *answer = &answers->answers[object];
  cr_assert(answer->view == (int64_t)object && answer->pair_count == POINT_COUNT);
  must_be_near(answer->pose.x, pose.x, 1e-3);
  must_be_near(answer->pose.y, pose.y, 1e-3);
  must_be_near(answer->pose.scale, pose.scale, 1e-3);
  must_be_near(remainder(answer->pose.rotation - pose.rotation, 360), 0, 1e-2);
  for (int i = 0; i < POINT_COUNT; i++) {
    DendexPair pair = answers->pairs[answer->first_pair + i];
    cr_assert(pair.scene + pair.view == POINT_COUNT + STRAYS - 1);
  }
}

// How many objects are named and detected at a pose.
static int found_at(const Net *net, const Scenes *library, DendexPose pose, bool search) {
  Scenes *scenes = scenes_new();
  Random random = seeded(3);
  for (size_t i = 0; i < OBJECTS; i++) {
    Pattern scene = scene_of(scenes_map(library, i), pose, &random);
    scenes_add(scenes, &scene, NULL);
  }
  DendexAnswers *answers = answers_of(net, scenes, 1, search);
  int found = 0;
  for (size_t i = 0; i < OBJECTS; i++) {
    if (!answers->answers[i].detected || answers->answers[i].object != (int)i) continue;
    must_give_pose(answers, i, pose);
    found++;
  }
  dendex_answers_free(answers);
  dendex_scenes_free(scenes);
  return found;
}

Test(frames, each_removes_what_it_should_and_nothing_more) {
  const struct {
    DendexPose pose;
    Frame first_to_remove;
  } changes[] = {
      {{0, 0, 0, 1}, FRAME_NONE},          {{37, -5.5, 0, 1}, FRAME_TRANSLATE},
      {{1e6, 1e6, 0, 1}, FRAME_TRANSLATE}, {{2, 3, 100, 1}, FRAME_ORIENT},
      {{0, 0, 180, 1}, FRAME_ORIENT},      {{-4, 1, -33, 2.5}, FRAME_PAIR_SCALE},
      {{0, 0, 0, 0.4}, FRAME_PAIR_SCALE},
  };
  Scenes *library = oriented_library();
  for (Frame frame = FRAME_NONE; frame <= FRAME_PAIR_SCALE; frame++) {
    Net *net = net_trained(path_of("shifter: {frame: %s}", FRAMES[frame]).text, library);
    for (size_t i = 0; i < 2 * LENGTH(changes); i++) {
      int found = found_at(net, library, changes[i / 2].pose, i % 2);
      cr_expect(found == (frame >= changes[i / 2].first_to_remove ? OBJECTS : 0),
                "%s found %d after change %zu%s", FRAMES[frame], found, i / 2,
                i % 2 ? ", searching" : "");
    }
    dendex_net_free(net);
  }
  dendex_scenes_free(library);
}

Test(frames, nothing_is_removed_beyond_the_shifters_range) {
  const struct {
    const char *shifter;
    DendexPose within, beyond;
  } limits[] = {
      {"frame: translate, range: 5", {3, -3, 0, 1}, {8, 0, 0, 1}},
      {"frame: pair-scale, zoom: 8", {0, 0, 20, 2}, {0, 0, 20, 100}},
  };
  Scenes *library = oriented_library();
  for (size_t i = 0; i < LENGTH(limits); i++) {
    Net *net = net_trained(path_of("shifter: {%s}", limits[i].shifter).text, library);
    cr_expect(found_at(net, library, limits[i].within, false) == OBJECTS, "%s", limits[i].shifter);
    cr_expect(found_at(net, library, limits[i].beyond, false) == 0, "%s", limits[i].shifter);
    dendex_net_free(net);
  }
  dendex_scenes_free(library);
}

Test(frames, the_order_of_features_changes_no_weight) {
  Scenes *library = oriented_library(), *shuffled = scenes_new();
  Random random = seeded(4);
  for (size_t i = 0; i < OBJECTS; i++) {
    Pattern pattern = pattern_of(scenes_map(library, i));
    pattern_shuffle(&pattern, &random);
    scenes_add(shuffled, &pattern, names_at(&library->objects, i));
  }
  for (size_t frame = 0; frame < LENGTH(FRAMES); frame++) {
    Path yaml = path_of("shifter: {frame: %s}", FRAMES[frame]);
    Net *a = net_trained(yaml.text, library), *b = net_trained(yaml.text, shuffled);
    cr_expect(weights_are_equal(a, b), "%s", FRAMES[frame]);
    dendex_net_free(a), dendex_net_free(b);
  }
  dendex_scenes_free(library), dendex_scenes_free(shuffled);
}
