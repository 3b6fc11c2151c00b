// A slip in a config is an error that gives the line and the nearest valid name.
#include "net/settings.h"
#include "sim/plan.h"
#include "tests/support.h"

SUITE(config);

static bool is_accepted(const char *yaml, const char *assignment) {
  DendexConfig *config = dendex_config_parse(yaml, "lab.yaml", JOB);
  bool ok = config && (!assignment || dendex_config_set(config, assignment, JOB));
  Net *net = ok ? dendex_net_new(config, JOB) : NULL;
  ok = net;
  dendex_net_free(net), dendex_config_free(config);
  return ok;
}

Test(config, errors_give_the_line_and_a_way_out) {
  const struct {
    const char *yaml, *place, *hint;
  } slips[] = {
      {"seed: 1\nshiftr: {frame: pair}", "lab.yaml:2:", "'shifter'"},
      {"sede: 1", "lab.yaml:1:", "'seed'"},
      {"shifter:\n  frame: pair\n  capasity: 9", "lab.yaml:3:", "capacity'"},
      {"\ndendrite: {tile_size: 1}", "lab.yaml:2:", "'dendrite.tile"},
      {"\nshifter: {gate: 2}", "lab.yaml:2:", "'learn.gate'"},
      {"\ngate: 2", "lab.yaml:2:", "'learn.gate'"},
      {"\nshifter: {frame: piar}", "lab.yaml:2:", "'pair'"},
      {"\nlearn: {chance: flase}", "lab.yaml:2:", "'false'"},
      {"\nlearn: {gate: 0}", "lab.yaml:2:", "from 1"},
      {"\nlearn: {gate: 1.5}", "lab.yaml:2:", "whole number"},
      {"\nlearn: {release: .nan}", "lab.yaml:2:", "0 to 1"},
      {"\nlearn: {gate: [1, 2]}", "lab.yaml:2:", "one value"},
      {"\nlearn: 3", "lab.yaml:2:", "keys and values"},
      {"\nworld: {object: 5}", "lab.yaml:2:", "'objects'"},
      {"protocol:\n- expose\n- tests: {}", "lab.yaml:3:", "'test'"},
      {"protocol:\n- tset: {}", "lab.yaml:2:", "'test'"},
      {"\nshifter: {capacity: 5}", "lab.yaml:2:", "dendrite.sizes"},
      {"protocol:\n- test:\n    trails: 5", "lab.yaml:3:", "'trials'"},
      {"protocol:\n- test:\n    cluter: 5", "lab.yaml:3:", "'clutter'"},
      {"protocol:\n- test:\n  trials: 5", "lab.yaml:2:", "indented"},
      {"protocol:\n- lesion: {unit: 0.5}", "lab.yaml:2:", "'units'"},
      {"protocol:\n- lesion: {units: 80}", "lab.yaml:2:", "0 to 1"},
      {"protocol:\n- set: {dendrite.tiling: polar}", "lab.yaml:2:", "cannot change"},
      {"seed: 1\nseed: 2", "lab.yaml:2:", "twice"},
      {"seed: 1\nlearn: {gate: 2", "lab.yaml:", "not valid YAML"},
      {"seed: 1\n---\nseed: 2", "lab.yaml:2:", "one YAML document"},
      {"\nlearn: *missing", "lab.yaml:2:", "missing"},
      {"learn:\n\tgate: 2", "lab.yaml:2:", "not tabs"},
      {"seed:\xc2\xa0 1\nlearn: 2", "lab.yaml:2:", "no-break"},
      {"seed: 1\n\n# caf\xe9\n", "lab.yaml:3:", "UTF-8"},
      {"\nlearn: {gaet: null}", "lab.yaml:2:", "'learn.gate'"},
      {"\nlearn: {gate:2}", "lab.yaml:2:", "'learn.gate'"},
      {"protocol:\n- set: {learn.gaet: ~}", "lab.yaml:2:", "'learn.gate'"},
      {"\nlearn: {gate: 'null'}", "lab.yaml:2:", "not 'null'"},
      {"\nlearn: {gate: 1:30}", "lab.yaml:2:", "not '1:30'"},
      {"\ndendrite: {sizes: [3, ~]}", "lab.yaml:2:", "cannot hold null"},
      {"learn: {gate: 2}\nlearn.gate: 3", "lab.yaml:2:", "twice"},
      {"\nlearn: {<<: [3]}", "lab.yaml:2:", "`<<` takes"},
      {"\ndendrite.sizes: !!python/object/apply:builtins.range [3, 5, 6]", "lab.yaml:2:", "tag"},
      {"\nworld: {file: !include a.yaml}", "lab.yaml:2:", "!include"},
      {"\nworld: {file: \"data\\01.csv\"}", "lab.yaml:2:", "single quotes"},
      {"- seed", "lab.yaml:1:", "key: value"},
      {"\ndendrite: {sizes: [5, 4]}", "lab.yaml:2:", "rising"},
      {"\ndendrite: {sizes: [1, 2]}", "lab.yaml:2:", "two anchors"},
      {"shifter: {capacity: 5}\ndendrite: {sizes: [6]}", "lab.yaml:2:", "shifter.capacity"},
      {"\ndendrite: {wiring: random}", "lab.yaml:2:", "dendrite.units"},
  };
  for (size_t i = 0; i < LENGTH(slips); i++)
    cr_expect(!is_accepted(slips[i].yaml, NULL) && strstr(test_job.error, slips[i].place) &&
                  strstr(test_job.error, slips[i].hint),
              "%s\ngave: %s", slips[i].yaml, test_job.error);
}

Test(config, an_assignment_is_blamed_for_its_own_slip) {
  must_refuse(is_accepted("", "learn.gaet=2"), "learn.gaet=2: ");
  must_refuse(is_accepted("", "learn.gaet=2"), "'learn.gate'");
  must_refuse(is_accepted("", "learn.gate"), "KEY=VALUE");
  must_refuse(is_accepted("protocol: [test]", "protocol.1.trials=2"), "names no step");
}

Test(config, numbers_flags_and_aliases_are_read_as_yaml_means_them) {
  Net *net = net_from(
      "dendrite: {units: 1e6, sizes: 4, tile: &tile 25e-3}\n"
      "shifter: {<<: {range: .inf, turn: 5}, turn: 90, noise: *tile}\n"
      "learn.chance: off\n");
  cr_assert(net->dendrites.params.units == 1000000 && net->dendrites.pool_count == 1);
  cr_assert(net->shifter.params.noise == 0.025 && net->shifter.params.turn == 90);
  cr_assert(isinf(net->shifter.params.range) && !net->memory.params.chance);
  dendex_net_free(net);
}

// The config as a run would save it.
static char *resolved(const char *yaml, const char *assignment) {
  Config *config = config_parse(yaml, strlen(yaml), "lab.yaml", JOB);
  Plan plan;
  Text text = {0};
  must(config && (!assignment || config_assign(config, assignment, JOB)));
  must(plan_read(&plan, config, NULL, 0, JOB));
  plan_format(&plan, &text);
  plan_free(&plan), config_free(config);
  return text_release(&text, JOB);
}

static void must_mean(const char *yaml, const char *assignment, const char *plainly) {
  char *got = resolved(yaml, assignment), *wanted = resolved(plainly, NULL);
  cr_expect(strcmp(got, wanted) == 0, "%s %s", yaml, assignment ?: "");
  free(got), free(wanted);
}

Test(config, null_means_not_given) {
  const char *const pairs[][2] = {
      {"learn: @", ""},
      {"seed: @\nworld: @\nprotocol: @\nsweep: @", ""},
      {"dendrite:\n  sizes: @\n  tile: @\nsweep:\n  seed: @", ""},
      {"protocol:\n- @\n- expose: @\n- expose:\n    file: @", "protocol: [expose, expose]"},
      {"protocol:\n- test:\n    file: a\n    noise: @\n    prior: @",
       "protocol: [test: {file: a}]"},
      {"protocol:\n- lesion:\n    units: @\n- set:\n    learn: @\n    learn.gate: @",
       "protocol: [lesion, set]"},
      {"learn:\n  <<: {gate: 2}\n  gate: @", ""},
      {"learn.gate: @\nprotocol: [load: a]", "protocol: [load: a]"},
  };
  const char *whole = "seed: 3\nlearn.gate: 2\nprotocol: [test: {name: a}]\nsweep: {seed: [1]}";
  for (const char *const *null = CHOICES("null", "~", "Null", "NULL", "", "!!null ''"); *null;
       null++) {
    for (size_t i = 0; i < LENGTH(pairs); i++) {
      Text yaml = {0};
      for (const char *at = pairs[i][0]; *at; at++)
        text_add(&yaml, *at == '@' ? *null : (char[]){*at, 0});
      must_mean(text_string(&yaml), NULL, pairs[i][1]);
      text_free(&yaml);
    }
    for (const char *const *key = CHOICES("seed", "learn", "test.name", "protocol", "sweep"); *key;
         key++)
      must_mean(whole, path_of("%s=%s", *key, *null).text, whole);
  }
}

Test(config, a_quoted_null_stays_text_when_it_is_saved) {
  char *saved =
      resolved("protocol: [test: {name: 'null'}]\nsweep: {test.name: [!!str null, ~]}", NULL);
  cr_expect(strstr(saved, "name: \"null\"") && strstr(saved, "[\"null\", null]"), "%s", saved);
  free(saved);
}

Test(config, spelling_and_order_make_no_difference) {
  const char *const pairs[][2] = {
      {"learn: {<<: [{gate: 2}, {gate: 3, release: 0.5}]}", "learn: {gate: 2, release: 0.5}"},
      {"learn.gate: 3\n<<: {learn: {gate: 2}}", "learn.gate: 3"},
      {"learn: {gate: 3}\n<<: {learn.gate: 2}", "learn.gate: 3"},
      {"expose.presentations: 3\nprotocol: [expose]", "protocol: [expose: {presentations: 3}]"},
      {"sweep.seed: [1]\nsweep: {learn.gate: [2]}", "sweep: {learn.gate: [2], seed: [1]}"},
      {"dendrite: {units: 1_000_000, tile: !!float .5}", "dendrite: {units: 1e6, tile: 0.5}"},
      {"seed: 0x1F\nlearn.gate: 0o10\nworld.objects: 010",
       "seed: 31\nlearn.gate: 8\nworld.objects: 10"},
      {"shifter.range: +.Inf\ndendrite.sizes: !!python/tuple [3]",
       "shifter.range: .inf\ndendrite.sizes: 3"},
      {"\xef\xbb\xbf{\r\n\t\"learn\":{\"chance\":false}\r\n}", "learn.chance: No"},
  };
  for (size_t i = 0; i < LENGTH(pairs); i++) must_mean(pairs[i][0], NULL, pairs[i][1]);
}

Test(config, a_slip_in_utf16_is_placed_on_its_line) {
  Text text = {0};
  text_add(&text, "\xff\xfe");
  for (const char *at = "seed: 1\r\nlearn:\r\n\tgate: 2"; *at; at++)
    text_add_bytes(&text, (char[]){*at, 0}, 2);
  write_bytes(scratch("a.yaml").text, text.bytes.at, text.bytes.count);
  must_refuse(config_read(scratch("a.yaml").text, JOB), "not tabs");
  cr_expect(strstr(test_job.error, "a.yaml:3:"));
  text_free(&text);
}

Test(config, nesting_and_aliases_cannot_run_away) {
  char deep[2001] = "";
  memset(deep, '[', sizeof deep - 1);
  must_refuse(is_accepted(deep, NULL), "limit");
  Text doubling = {0};
  text_add(&doubling, "a0: &a0 [1]\n");
  for (int i = 1; i < 20; i++)
    text_format(&doubling, "a%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1,
                i - 1);
  must_refuse(is_accepted(text_string(&doubling), NULL), "limit");
  text_free(&doubling);
}

Test(config, a_long_text_cannot_be_multiplied) {
  Text yaml = {0};
  text_format(&yaml, "protocol: [test: {objects: [&a %0100000d", 1);
  for (int i = 0; i < 1000; i++) text_add(&yaml, ", *a");
  text_add(&yaml, "]}]");
  must_refuse(is_accepted(text_string(&yaml), NULL), "limit");
  text_free(&yaml);
}

Test(config, many_shallow_aliases_are_not_deep) {
  Text yaml = {0};
  text_add(&yaml, "protocol:\n");
  for (int i = 0; i < 50; i++) text_format(&yaml, "- &a%d test\n- repeat: {steps: [*a%d]}\n", i, i);
  must(is_accepted(text_string(&yaml), NULL));
  text_free(&yaml);
}

Test(config, one_over_the_limit_of_its_size_is_refused) {
  Text yaml = {0};
  text_format(&yaml, "# %04194304d", 0);
  must_refuse(is_accepted(text_string(&yaml), NULL), "limit of 4 MiB");
  text_free(&yaml);
}

static void must_accept_defaults(const Param *params) {
  static char values[sizeof(Net) + sizeof(Step)] __attribute__((aligned(64)));
  for (const Param *param = params; param->name; param++)
    if (*param->preset) must(param_parse_spaced(param, values, param->preset, JOB));
}

Test(config, every_default_is_within_its_own_range) {
  Net *net = net_new(JOB);
  EACH_PART (net, part)
    if (part->stage->params) must_accept_defaults(part->stage->params);
  net_free(net);
  for (size_t i = 0; i < STEP_KINDS; i++) must_accept_defaults(step_types[i].params);
  must_accept_defaults(world_params);
  must_accept_defaults(display_params);
  must_accept_defaults(lesion_params);
}

// Nothing checks these limits as a network is made, and a new variant may pass one.
Test(config, the_declarations_fit_their_arrays_and_have_distinct_names) {
  Net *net = net_new(JOB);
  size_t probes = 0, targets = 0;
  EACH_PROBE (net, part, probe) probes++;
  EACH_TARGET (net, part, target) {
    const Part *owner;
    const Target *found;
    must(lesion_find_target(net, target->name, &owner, &found, JOB) && found == target);
    cr_expect(strlen(target->name) < TARGET_WIDTH, "%s", target->name);
    targets++;
  }
  EACH_KEY (net, key)
    cr_expect(settings_find(net, key->param->name, JOB) == key, "%s", key->param->name);
  cr_expect(net->part_count <= MOST_PARTS && net->key_count <= MOST_KEYS);
  cr_expect(probes <= MOST_PROBES && targets <= MOST_PARTS);
  for (Seam seam = 0; seam < SEAMS; seam++) cr_expect(!net->choices[seam].names[MOST_VARIANTS]);
  net_free(net);
}
