// Lesions are masks: they silence, can be undone, and are checkpointed.
#include "net/lesion.h"
#include "tests/patterns.h"
#include "tests/support.h"

enum { OBJECTS = 20 };

static Scenes *library, *scenes;
static Net *net, *intact;

static void open_nets(void) {
  library = library_of(OBJECTS, 9, 1);
  scenes = sightings_of(library, OBJECTS, 8, 3, 2);
  net = net_trained("dendrite: {sizes: [4, 5, 6]}", library);
  intact = net_reloaded(net);
}

static void close_nets(void) {
  dendex_scenes_free(library), dendex_scenes_free(scenes);
  dendex_net_free(net), dendex_net_free(intact);
}

SUITE(lesions);
#define LESIONS(name) Test(lesions, name, .init = open_nets, .fini = close_nets)

static bool lesion_share(const char *target, const char *share, LesionScope scope) {
  scope.fraction = 1;
  return net_lesion(net, target, (Words){1, &share}, false, &scope, JOB);
}

static bool lesion_part(const char *target, const char *name) {
  return net_lesion(net, target, (Words){1, &name}, true, &(LesionScope){.fraction = 1}, JOB);
}

// A bit for each object that is named in its own scene.
static uint32_t named(void) {
  DendexAnswers *answers = answers_of(net, scenes, 1, false);
  uint32_t bits = 0;
  for (int i = 0; i < OBJECTS; i++) bits |= (uint32_t)(answers->answers[i].object == i) << i;
  dendex_answers_free(answers);
  return bits;
}

static const uint32_t ALL = (1U << OBJECTS) - 1;

LESIONS(every_target_has_an_effect_that_is_saved_and_can_be_undone) {
  net_set(net, "search.support=7"), net_set(intact, "search.support=7");
  EACH_TARGET (net, part, target) {
    if (!part_acts(net, part, target->needs)) continue;
    must(lesion_share(target->name, "0", (LesionScope){0}));
    cr_expect(answers_are_equal(net, intact, scenes), "none of %s", target->name);
    must(lesion_share(target->name, "0.9", (LesionScope){0}));
    Net *loaded = net_reloaded(net);
    cr_expect(!answers_are_equal(net, intact, scenes), "%s", target->name);
    cr_expect(answers_are_equal(net, loaded, scenes), "%s, loaded", target->name);
    net_heal(net), net_heal(loaded);
    cr_expect(checkpoints_are_equal(loaded, intact), "%s, undone", target->name);
    cr_expect(answers_are_equal(net, intact, scenes), "%s, undone", target->name);
    dendex_net_free(loaded);
  }
}

LESIONS(losing_the_whole_of_any_forward_stage_is_blindness) {
  for (const char *const *target = CHOICES("map", "relays", "shifted_map", "tiles", "branches",
                                           "pools", "units", "synapses", "objects");
       *target; target++) {
    cr_assert(named() == ALL);
    must(lesion_share(*target, "1", (LesionScope){0}));
    cr_expect(named() == 0, "%s", *target);
    net_heal(net);
  }
}

LESIONS(a_lesion_by_name_or_selectivity_takes_that_object_alone) {
  must(lesion_part("objects", "o3"));
  must(lesion_share("units", "1", (LesionScope){.selective = "o5", .selectivity = 0.1}));
  must(lesion_share("synapses", "1", (LesionScope){.selective = "o7"}));
  SWAP(net, intact);
  dendex_net_free(net);
  net = net_reloaded(intact);
  cr_assert(named() == (ALL & ~(1U << 3 | 1U << 5 | 1U << 7)));
}

LESIONS(children_of_a_dead_pools_branches_still_work) {
  must(lesion_part("pools", "0") && lesion_part("pools", "1"));
  cr_assert(__builtin_popcount(named()) >= OBJECTS - 1);
}

LESIONS(dead_units_do_not_learn_and_the_others_go_on) {
  must(lesion_share("units", "0.25", (LesionScope){0}) && dendex_net_expose(net, library, JOB));
  const Matrix *after = &net->memory.matrix, *before = &intact->memory.matrix;
  cr_assert(matrix_rows(after) == matrix_rows(before));
  size_t dead = 0, wrong = 0;
  for (size_t row = 0; row < matrix_rows(after); row++) {
    bool killed = damage_kills(&net->dendrites.units, array_get(&after->units.ids, row));
    dead += killed;
    wrong += array_get(&after->counts, row) != array_get(&before->counts, row) * (killed ? 1 : 2);
  }
  cr_assert(wrong == 0);
  must_be_near((double)dead / (double)matrix_rows(after), 0.25, 0.03);
}

LESIONS(a_region_loses_its_share_of_cells_and_a_gradient_weakens) {
  must(lesion_share("map", "0.3", (LesionScope){.region = {4, {0, -INFINITY, 2, 1}}}));
  double inside = 0, outside = 0;
  for (int cell = 0; cell < 10000; cell++) {
    inside += damage_spares(&net->shifter.map, 1, -cell, 1) / 10000;
    outside += damage_spares(&net->shifter.map, 1, 2 + cell, 1) / 10000;
  }
  must_be_near(inside, 0.7, 0.02);
  must_be_near(outside, 1, 1e-9);
  must(lesion_share("shifted_map", "0.8", (LesionScope){.gradient = {4, {-1, 0, 3, 0}}}));
  must_be_near(damage_spares(&net->shifter.shifted_map, -5, 7, 1), 0.2, 1e-12);
  must_be_near(damage_spares(&net->shifter.shifted_map, 1, 7, 1), 0.6, 1e-12);
  must_be_near(damage_spares(&net->shifter.shifted_map, 4, 7, 1), 1, 1e-12);
}

LESIONS(one_that_makes_no_sense_is_refused_and_leaves_nothing) {
  must_refuse(lesion_share("unit", "0.5", (LesionScope){0}), "'units'");
  must_refuse(lesion_share("units", "1.5", (LesionScope){0}), "0 to 1");
  must_refuse(lesion_share("units", "1", (LesionScope){.region = {4}}), "region");
  must_refuse(lesion_share("tiles", "1", (LesionScope){.selective = "o1"}), "selectivity");
  must_refuse(lesion_part("objects", "o3x"), "'o3'");
  must_refuse(lesion_part("pools", "3"), "0 to 2");
  cr_assert(net_lesion_count(net) == 0);
}
