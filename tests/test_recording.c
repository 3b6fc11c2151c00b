// Recording changes no result.
#include "tests/support.h"

SUITE(recording);

static json_t *run_recording(const char *folder, const char *network, const char *record) {
  return run_in(folder,
                path_of("world: {objects: 15, points: 8}\n%s\n"
                        "protocol:\n"
                        "- expose: {presentations: 2, noise: 0.01}\n"
                        "- record: {%s}\n"
                        "- test: {trials: 10, visible: 6, clutter: 3, noise: 0.01, top: 1}\n"
                        "- test: {trials: 10, clutter: 3, noise: 0.01, search: true}\n"
                        "- lesion: {relays: 0.002, tiles: 0.05, units: 0.3}\n"
                        "- test: {trials: 10, clutter: 3, noise: 0.01, absent: 0.3}\n",
                        network, record)
                    .text);
}

Test(recording, changes_no_trial_and_no_weight) {
  int run = 0;
  for (const char *const *network = CHOICES(
           "", "learn: {rule: sum, release: 0.8}", "shifter: {frame: pair-scale, noise: 0.1}",
           "dendrite: {noise: 0.2, scales: [1, 2], sizes: [3, 5]}",
           "dendrite: {wiring: random, units: 3000, branches: 9, sizes: [3]}");
       *network; network++) {
    Path plain = path_of("%d", run++);
    json_t *wanted = run_recording(plain.text, *network, "");
    for (const char *const *record =
             CHOICES("probes: [attention, relays, tiles, branches, units, objects, synapses]",
                     "population: 50");
         *record; record++) {
      Path probed = path_of("%d", run++);
      json_t *given = run_recording(probed.text, *network, *record);
      for (const char *const *file = CHOICES("trials.csv", "network.h5"); *file; file++)
        cr_expect(files_match(scratch(path_of("%s/%s", plain.text, *file).text).text,
                              scratch(path_of("%s/%s", probed.text, *file).text).text),
                  "%s of '%s' with %s", *file, *network, *record);
      cr_expect(json_equal(given, wanted), "the measures of '%s' with %s", *network, *record);
      json_decref(given);
    }
    json_decref(wanted);
  }
}

Test(recording, an_experiment_counts_no_preview_s_fixations) {
  for (const char *const *preview = CHOICES("true", "false"); *preview; preview++)
    json_decref(run_in(*preview, path_of("world: {objects: 1000}\nsearch: {preview: %s}\n"
                                         "protocol:\n- expose: {}\n"
                                         "- test: {trials: 20, clutter: 14, search: true}\n",
                                         *preview)
                                     .text));
  cr_assert(files_match(scratch("true/trials.csv").text, scratch("false/trials.csv").text));
}
