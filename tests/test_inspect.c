// Inspection tells the same story as the matrix and the answers.
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(inspect);

static json_t *parsed(char *text) {
  must(text);
  json_t *json = json_loads(text, 0, NULL);
  cr_assert(json, "not JSON: %s", text);
  dendex_text_free(text);
  return json;
}

static double number_in(const json_t *object, const char *name) {
  json_t *value = json_object_get(object, name);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

static json_t *first_in(const json_t *object, const char *name) {
  return json_array_get(json_object_get(object, name), 0);
}

// Random wiring lists a branch as it was drawn, which may be from the pair's other end.
static bool are_the_same_tiles(const json_t *a, const json_t *b) {
  bool turned = json_array_size(a) == 3 && json_array_size(b) == 3;
  const json_t *first = json_array_get(a, 2), *second = json_array_get(b, 2);
  turned &= number_in(json_array_get(a, 0), "u") == number_in(json_array_get(b, 0), "u") &&
            number_in(first, "u") == -number_in(second, "u") &&
            number_in(first, "v") == -number_in(second, "v");
  return turned || json_equal(a, b);
}

static const char *const *const NETWORKS =
    CHOICES("", "shifter: {frame: translate}",
            "{shifter: {frame: pair-scale}, dendrite: {tiling: log-polar}}",
            "dendrite: {wiring: random, units: 9000, branches: 9, sizes: [3]}");

Test(inspect, an_objects_configurations_lead_to_units_that_vote_for_it) {
  Scenes *library = library_of(5, 8, 1);
  for (const char *const *yaml = NETWORKS; *yaml; yaml++) {
    Net *net = net_trained(*yaml, library);
    double synapses = 0;
    for (size_t i = 0; i < dendex_net_object_count(net); i++) {
      const char *name = dendex_net_object_name(net, i);
      json_t *object = parsed(dendex_inspect_object(net, name, 3, JOB));
      json_t *best = first_in(object, "configurations");
      json_t *unit = parsed(dendex_inspect_unit(net, (uint64_t)number_in(best, "unit"), 9, JOB));
      cr_assert_str_eq(json_string_value(json_object_get(first_in(unit, "objects"), "object")),
                       name);
      bool has_branch = false;
      for (size_t at = 0; at < json_array_size(json_object_get(unit, "branches")); at++)
        has_branch |= are_the_same_tiles(
            json_object_get(json_array_get(json_object_get(unit, "branches"), at), "tiles"),
            json_object_get(best, "tiles"));
      cr_assert(has_branch, "%s", *yaml);
      synapses += number_in(object, "synapses");
      json_decref(object), json_decref(unit);
    }
    json_t *whole = parsed(dendex_inspect(net, JOB));
    must_be_near(number_in(whole, "synapses"), synapses, 0);
    must_be_near(number_in(whole, "units"), (double)matrix_rows(&net->memory.matrix), 0);
    json_decref(whole);
    must_refuse(dendex_inspect_object(net, "o1x", 3, JOB), "'o1'");
    must_refuse(dendex_inspect_unit(net, UINT64_MAX, 3, JOB), "no such unit");
    dendex_net_free(net);
  }
  dendex_scenes_free(library);
}

static void must_explain(const Net *net, const Scenes *scenes, const DendexAnswer *answer,
                         bool search) {
  json_t *story =
      parsed(dendex_explain(net, scenes, (size_t)answer->scene, (DendexQuery){2, search}, JOB));
  json_t *told = json_array_get(json_object_get(story, "answers"), (size_t)answer->rank - 1);
  cr_assert_str_eq(json_string_value(json_object_get(told, "object")),
                   dendex_net_object_name(net, (size_t)answer->object));
  must_be_near(number_in(told, "score"), answer->score, 1e-8 * answer->score);
  cr_assert(json_is_true(json_object_get(told, "detected")) == answer->detected);
  cr_assert(json_array_size(json_object_get(story, "fixations")) == (size_t)answer->fixations);
  cr_assert(number_in(told, "count") > 0 && number_in(told, "branch") > 0);
  json_decref(story);
}

Test(inspect, an_explanation_is_of_the_answer_that_was_given) {
  Scenes *library = library_of(10, 8, 1), *scenes = sightings_of(library, 10, 7, 5, 2);
  // The sightings are turned, so a frame that keeps rotation needs a scene that is not.
  Pattern upright = pattern_of(scenes_map(library, 3));
  scenes_add(scenes, &upright, "o3");
  for (const char *const *yaml = NETWORKS; *yaml; yaml++) {
    Net *net = net_trained(*yaml, library);
    for (int search = 0; search < 2; search++) {
      DendexAnswers *answers = answers_of(net, scenes, 2, search);
      size_t explained = 0;
      for (size_t i = 0; i < answers->count; i++) {
        if (answers->answers[i].object < 0) continue;
        must_explain(net, scenes, &answers->answers[i], search);
        explained++;
      }
      cr_assert(explained > 0, "%s", *yaml);
      dendex_answers_free(answers);
    }
    dendex_net_free(net);
  }
  dendex_scenes_free(library), dendex_scenes_free(scenes);
}
