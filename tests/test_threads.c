// The same bytes at 1, 2 and 7 threads.
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(threads);

Test(threads, checkpoints_and_answers_are_the_same) {
  Scenes *library = library_of(30, 9, 1), *views = sightings_of(library, 120, 9, 1, 2);
  Scenes *scenes = sightings_of(library, 100, 7, 5, 3);
  for (const char *const *yaml = CHOICES(
           "", "learn: {growth: 2, prune: 1, prune_every: 2}", "learn: {rule: sum, release: 0.7}",
           "{shifter: {noise: 0.2, turn_noise: 1}, dendrite: {noise: 0.3}}",
           "dendrite: {wiring: random, units: 3000, branches: 9, sizes: [3]}");
       *yaml; yaml++) {
    test_job.threads = 1;
    Net *alone = net_trained(*yaml, views);
    cr_assert(matrix_rows(&alone->memory.matrix) > 0, "%s", *yaml);
    must(dendex_net_save(alone, scratch("alone.h5").text, JOB));
    char *wanted[] = {answers_csv(alone, scenes, (DendexQuery){3, false}),
                      answers_csv(alone, scenes, (DendexQuery){3, true})};
    for (test_job.threads = 2; test_job.threads <= 7; test_job.threads += 5) {
      Net *net = net_trained(*yaml, views);
      must(dendex_net_save(net, scratch("shared.h5").text, JOB));
      cr_expect(files_match(scratch("alone.h5").text, scratch("shared.h5").text), "%s", *yaml);
      for (int search = 0; search < 2; search++) {
        char *given = answers_csv(net, scenes, (DendexQuery){3, search});
        cr_expect(strcmp(given, wanted[search]) == 0, "%s", *yaml);
        free(given);
      }
      dendex_net_free(net);
    }
    free(wanted[0]), free(wanted[1]);
    dendex_net_free(alone);
  }
  dendex_scenes_free(library), dendex_scenes_free(views), dendex_scenes_free(scenes);
}

Test(threads, a_run_with_every_kind_of_step_writes_the_same_files) {
  const char *yaml =
      "world: {objects: 12, points: 8}\n"
      "protocol:\n"
      "- expose: {presentations: 6, noise: 0.01, clutter: [0, 1], zipf: 0.3}\n"
      "- gate: {among: [1, 2], folds: 2, trials: 40, clutter: 3}\n"
      "- record: {probes: [attention, units, objects, synapses], population: 20}\n"
      "- repeat:\n"
      "    times: 2\n"
      "    steps:\n"
      "    - lesion: {units: 0.2, relays: 0.002}\n"
      "    - forget: 0.2\n"
      "    - set: {shifter.noise: 0.1}\n"
      "    - test: {trials: 15, clutter: [0, 3], noise: 0.01, absent: 0.2}\n"
      "- test: {trials: 20, search: true, together: 2}\n";
  const int counts[] = {1, 2, 7};
  for (size_t i = 0; i < LENGTH(counts); i++) {
    test_job.threads = counts[i];
    json_decref(run_in(path_of("%d", counts[i]).text, yaml));
    for (const char *const *file =
             CHOICES("config.yaml", "network.h5", "trials.csv", "recording.h5", "results.json");
         i && *file; file++)
      cr_expect(files_match(scratch(path_of("1/%s", *file).text).text,
                            scratch(path_of("%d/%s", counts[i], *file).text).text),
                "%s at %d threads", *file, counts[i]);
  }
}

static bool fail_on_multiples(void *context, size_t item, int thread, Job *job) {
  (void)context, (void)thread;
  return item == 0 || item % 777 || fail(job, "item %zu", item);
}

Test(threads, the_error_is_that_of_the_lowest_item) {
  for (test_job.threads = 1; test_job.threads <= 7; test_job.threads++)
    must_refuse(job_spread(JOB, NULL, 100000, fail_on_multiples, NULL), "item 777");
}
