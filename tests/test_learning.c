// Counts add; growth, pruning and forgetting; and a failed lesson changes nothing.
#include "net/expose.h"
#include "tests/patterns.h"
#include "tests/support.h"

enum { OBJECTS = 20, VIEWS = 3 * OBJECTS };

static const char FIXED_TILE[] = "dendrite: {tile: 0.04}";
static Scenes *library, *views;

static void open_scenes(void) {
  library = library_of(OBJECTS, 9, 1);
  views = sightings_of(library, VIEWS, 9, 0, 2);
}

static void close_scenes(void) { dendex_scenes_free(library), dendex_scenes_free(views); }

SUITE(learning);
#define LEARNING(name) Test(learning, name, .init = open_scenes, .fini = close_scenes)

static size_t units_in_pool(const Net *net, uint64_t pool) {
  const Matrix *matrix = &net->memory.matrix;
  size_t count = 0;
  for (size_t row = 0; row < matrix_rows(matrix); row++)
    count += array_get(&matrix->pools, row) == pool;
  return count;
}

LEARNING(training_in_parts_equals_training_at_once) {
  for (const char *const *yaml = CHOICES(
           FIXED_TILE, "dendrite: {tile: 0.04, units: 5000}", "shifter: {frame: pair-scale}",
           "dendrite: {tile: 0.04, wiring: random, units: 3000, sizes: [3]}");
       *yaml; yaml++)
    for (size_t cut = 7; cut < VIEWS; cut += 23) {
      Scenes *early = scenes_slice(views, 0, cut), *late = scenes_slice(views, cut, VIEWS);
      Net *whole = net_trained(*yaml, views), *merged = net_trained(*yaml, early);
      Net *continued = net_reloaded(merged), *other = net_trained(*yaml, late);
      must(dendex_net_expose(continued, late, JOB));
      must(dendex_net_merge(merged, (const Net *[]){other}, 1, JOB));
      cr_assert(matrix_rows(&whole->memory.matrix) > 0);
      cr_expect(checkpoints_are_equal(whole, continued), "%s, continued at %zu", *yaml, cut);
      cr_expect(checkpoints_are_equal(whole, merged), "%s, merged at %zu", *yaml, cut);
      dendex_net_free(whole), dendex_net_free(merged), dendex_net_free(continued);
      dendex_net_free(other), dendex_scenes_free(early), dendex_scenes_free(late);
    }
}

LEARNING(networks_that_differ_are_not_merged) {
  Net *net = net_trained(FIXED_TILE, views), *other = net_trained("dendrite: {tile: 0.05}", views);
  Net *before = net_reloaded(net);
  must_refuse(dendex_net_merge(net, (const Net *[]){other}, 1, JOB), "dendrite.tile");
  cr_assert(checkpoints_are_equal(net, before));
  dendex_net_free(net), dendex_net_free(other), dendex_net_free(before);
}

LEARNING(only_what_acts_at_recall_can_change_later) {
  Net *net = net_trained(FIXED_TILE, views), *before = net_reloaded(net);
  must_refuse(dendex_net_set(net, "dendrite.tile=0.1", JOB), "dendrite.tile");
  must_refuse(dendex_net_set(net, "shifter.frame=none", JOB), "shifter.frame");
  must_refuse(dendex_net_set(net, "learn.gate=0", JOB), "gate");
  cr_assert(checkpoints_are_equal(net, before));
  net_set(net, "learn.gate=3");
  cr_assert(weights_are_equal(net, before) && !answers_are_equal(net, before, library));
  dendex_net_free(net), dendex_net_free(before);
}

LEARNING(the_gate_acts_only_at_recall) {
  Net *open = net_trained("learn: {gate: 1}", views),
      *gated = net_trained("learn: {gate: 99}", views);
  cr_assert(weights_are_equal(open, gated));
  DendexAnswers *answers = answers_of(gated, library, 1, false);
  for (size_t i = 0; i < answers->count; i++) cr_assert(answers->answers[i].object == -1);
  dendex_answers_free(answers), dendex_net_free(open), dendex_net_free(gated);
}

LEARNING(gated_growth_adds_a_size_each_time_the_last_has_recurred) {
  Net *net = net_from("{dendrite: {sizes: [4, 5, 6]}, learn: {growth: 2}}");
  Net *ungated = net_trained("dendrite: {sizes: [4, 5, 6]}", library);
  for (uint64_t pass = 0; pass < 5; pass++) {
    must(dendex_net_expose(net, library, JOB));
    for (uint64_t pool = 0; pool < 3; pool++)
      cr_assert(units_in_pool(net, pool) == (pass >= 2 * pool ? units_in_pool(ungated, pool) : 0),
                "pool %d after pass %d", (int)pool, (int)pass);
  }
  dendex_net_free(net), dendex_net_free(ungated);
}

LEARNING(pruning_keeps_exactly_the_synapses_that_recur) {
  Net *all = net_trained("", views),
      *pruned = net_trained("learn: {prune: 1, prune_every: 9}", views);
  const Array *before = &all->memory.matrix.data, *after = &pruned->memory.matrix.data;
  size_t kept = 0, wrong = 0;
  for (size_t i = 0; i < before->count; i++)
    if (array_get(before, i) > 1)
      wrong += kept >= after->count || array_get(after, kept++) != array_get(before, i);
  cr_assert(wrong == 0 && kept == after->count && kept > 0 && kept < before->count);
  dendex_net_free(all), dendex_net_free(pruned);
}

LEARNING(forgetting_half_of_two_showings_leaves_one) {
  Net *once = net_trained(FIXED_TILE, library), *net = net_trained(FIXED_TILE, library);
  must(dendex_net_expose(net, library, JOB) && net_forget(net, 0, 1, JOB));
  cr_assert(!weights_are_equal(net, once));
  must(net_forget(net, 0.5, 2, JOB));
  cr_assert(weights_are_equal(net, once));
  must(net_forget(net, 1, 3, JOB));
  cr_assert(matrix_rows(&net->memory.matrix) == 0);
  must(dendex_net_expose(net, library, JOB));
  cr_assert(weights_are_equal(net, once));
  dendex_net_free(once), dendex_net_free(net);
}

static bool count_down(void *user, const char *task, int64_t done, int64_t total) {
  (void)task, (void)done, (void)total;
  return (*(int *)user)-- > 0;
}

LEARNING(a_lesson_interrupted_at_any_point_leaves_the_network_as_it_was) {
  for (int trained = 0; trained < 2; trained++) {
    Net *net = net_from("learn: {growth: 1}");
    must(!trained || dendex_net_expose(net, library, JOB));
    Net *before = net_reloaded(net);
    int patience = 0;
    for (;; patience += 1 + patience / 4) {
      int left = patience;
      Job job = {.threads = 1, .progress = count_down, .user = &left};
      if (dendex_net_expose(net, views, &job)) break;
      cr_assert(job.stopped && checkpoints_are_equal(net, before));
    }
    cr_assert(patience > 2 && !weights_are_equal(net, before));
    dendex_net_free(net), dendex_net_free(before);
  }
}

LEARNING(scenes_must_have_labels_and_the_traits_that_were_learned) {
  Scenes *unlabelled = scenes_new();
  Pattern pattern = pattern_of(scenes_map(library, 0));
  scenes_add(unlabelled, &pattern, NULL);
  for (size_t i = 0; i < views->features.count; i++) views->features.at[i].angle = 10;
  Net *net = net_trained("", views);
  must_refuse(dendex_net_expose(net, unlabelled, JOB), "no label");
  must_refuse(dendex_recognize(net, library, (DendexQuery){1, false}, JOB), "no angles");
  dendex_net_free(net), dendex_scenes_free(unlabelled);
}

LEARNING(traits_that_were_not_learned_are_ignored) {
  Net *net = net_trained("", library);
  char *plain = answers_csv(net, views, (DendexQuery){1, false});
  for (size_t i = 0; i < views->features.count; i++)
    views->features.at[i].angle = 10, views->features.at[i].type = (uint32_t)i;
  char *marked = answers_csv(net, views, (DendexQuery){1, false});
  cr_assert(strcmp(plain, marked) == 0);
  free(plain), free(marked), dendex_net_free(net);
}
