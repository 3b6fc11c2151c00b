// Shortcuts, threads and neighbouring scenes change no answer.
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(recall);

enum { OBJECTS = 60, SCENES = 60 };

static Scenes *library, *scenes;

static Net *open_with(const char *yaml) {
  library = library_of(OBJECTS, 9, 1);
  scenes = sightings_of(library, SCENES, 6, 6, 2);
  Scenes *views = sightings_of(library, 3 * OBJECTS, 9, 0, 3);
  Net *net = net_trained(yaml, views);
  dendex_scenes_free(views);
  return net;
}

static void close_with(Net *net) {
  dendex_net_free(net);
  dendex_scenes_free(library), dendex_scenes_free(scenes);
}

// Asking for more answers than there are objects leaves nothing to skip.
static void must_keep_the_top(const Net *net, const char *yaml) {
  DendexAnswers *all = answers_of(net, scenes, OBJECTS + 1, false);
  for (int top = 1; top <= 5; top += 2) {
    DendexAnswers *few = answers_of(net, scenes, top, false);
    size_t next = 0;
    for (const DendexAnswer *wanted = all->answers; wanted < all->answers + all->count; wanted++) {
      if (wanted->rank > top) continue;
      const DendexAnswer *given = &few->answers[MIN(next, few->count - 1)];
      cr_assert(given->scene == wanted->scene && given->object == wanted->object &&
                    given->score == wanted->score && given->detected == wanted->detected,
                "%s: scene %lld, rank %d of %d: o%d at %g, not o%d at %g", yaml,
                (long long)wanted->scene, wanted->rank, top, given->object, given->score,
                wanted->object, wanted->score);
      next++;
    }
    cr_assert(next == few->count);
    dendex_answers_free(few);
  }
  dendex_answers_free(all);
}

Test(recall, skipping_what_cannot_win_keeps_the_top) {
  for (const char *const *yaml =
           CHOICES("", "learn: {gate: 2, release: 0.5}", "learn: {chance: false}",
                   "dendrite: {sizes: [3, 5], scales: [1, 2]}", "dendrite: {edges: hard}",
                   "dendrite: {noise: 0.5}", "dendrite: {units: 200000}", "learn: {rule: sum}",
                   "{shifter: {frame: pair-scale}, dendrite: {tiling: log-polar}}");
       *yaml; yaml++) {
    Net *net = open_with(*yaml);
    must_keep_the_top(net, *yaml);
    close_with(net);
  }
}

Test(recall, skipping_keeps_the_top_among_faint_and_strong_features) {
  Net *net = open_with("");
  Random random = seeded(4);
  for (int strongest = 1; strongest <= 3; strongest += 2) {
    for (size_t i = 0; i < scenes->features.count; i++)
      scenes->features.at[i].strength = (float)random_between(&random, 0.1, strongest);
    must_keep_the_top(net, "strengths");
  }
  close_with(net);
}

Test(recall, a_scene_is_answered_alone_as_it_is_among_others) {
  Net *net = open_with("");
  for (int search = 0; search < 2; search++) {
    DendexAnswers *together = answers_of(net, scenes, 1, search);
    for (size_t i = 0; i < SCENES; i++) {
      Scenes *scene = scenes_slice(scenes, i, i + 1);
      DendexAnswers *alone = answers_of(net, scene, 1, search);
      DendexAnswer a = alone->answers[0], b = together->answers[i];
      cr_assert(a.object == b.object && a.score == b.score && a.fixations == b.fixations &&
                a.match_calls == b.match_calls && a.pose.x == b.pose.x);
      dendex_answers_free(alone), dendex_scenes_free(scene);
    }
    dendex_answers_free(together);
  }
  close_with(net);
}

Test(recall, a_limit_on_fixations_holds) {
  Net *net = open_with("search: {fixations: 3}");
  for (int search = 0; search < 2; search++) {
    DendexAnswers *answers = answers_of(net, scenes, 1, search);
    int most = 0;
    for (size_t i = 0; i < answers->count; i++) most = MAX(most, answers->answers[i].fixations);
    cr_assert(most == 3);
    dendex_answers_free(answers);
  }
  close_with(net);
}

static void add_degenerate_scenes(Scenes *odd) {
  Pattern pattern = {0};
  scenes_add(odd, &pattern, "empty");
  for (; pattern.count < 80; pattern.count++) pattern.at[pattern.count] = feature_at(3, 3);
  scenes_add(odd, &pattern, "coincident");
  for (int i = 0; i < pattern.count; i++) pattern.at[i].y = 0.1 * i;
  scenes_add(odd, &pattern, "line");
  pattern.count = 12;
  pattern.at[0] = feature_at(1e15, -1e15);
  scenes_add(odd, &pattern, "outlier");
  for (int i = 0; i < pattern.count; i++) pattern.at[i] = feature_at(1e-300 * i, 1e-300 * (i % 3));
  scenes_add(odd, &pattern, "speck");
  for (int i = 0; i < pattern.count; i++) pattern.at[i].x = i, pattern.at[i].strength = 0;
  scenes_add(odd, &pattern, "unseen");
}

Test(recall, degenerate_scenes_are_learned_and_answered_without_a_detection) {
  Scenes *odd = scenes_new();
  add_degenerate_scenes(odd);
  for (const char *const *frame = CHOICES("none", "translate", "pair", "pair-scale"); *frame;
       frame++) {
    Net *net = open_with(path_of("shifter: {frame: %s}", *frame).text);
    for (int search = 0; search < 2; search++) {
      DendexAnswers *answers = answers_of(net, odd, 1, search);
      cr_assert(answers->count == scenes_count(odd));
      for (size_t i = 0; i < answers->count; i++)
        cr_expect(!answers->answers[i].detected && isfinite(answers->answers[i].score), "%s, %s",
                  *frame, names_at(&odd->objects, i));
      dendex_answers_free(answers);
    }
    must(dendex_net_expose(net, odd, JOB));
    dendex_answers_free(answers_of(net, odd, 3, false));
    dendex_answers_free(answers_of(net, odd, 3, true));
    close_with(net);
  }
  dendex_scenes_free(odd);
}

Test(recall, chance_follows_equation_1) {
  Net *net = net_from("{shifter: {frame: pair}, dendrite: {sizes: [4, 6]}}");
  float log_chance[MOST_POOLS];
  dendrites_chance(&net->dendrites, (SceneStatistics){14, 900, 0}, log_chance);
  must_be_near(log_chance[0], log(14. * 13 * 12 * 11 * pow(900, 1.5 - 4)), 1e-2);
  must_be_near(log_chance[1], log(14. * 13 * 12 * 11 * 10 * 9 * pow(900, 1.5 - 6)), 1e-2);
  dendex_net_free(net);
}
