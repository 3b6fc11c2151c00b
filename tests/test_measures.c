#include "sim/measures.h"
#include "tests/support.h"

SUITE(measures);

// The wanted values are SciPy's: binomtest(k, n).proportion_ci(method="wilson").
Test(measures, wilsons_interval) {
  const double cases[][4] = {{81, 263, 0.2552885, 0.3662096},
                             {0, 20, 0, 0.1611252},
                             {20, 20, 0.8388748, 1},
                             {1, 29, 0.006113214, 0.1717552}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    double low, high;
    wilson_interval((Mean){cases[i][0], cases[i][1]}, &low, &high);
    must_be_near(low, cases[i][2], 1e-6);
    must_be_near(high, cases[i][3], 1e-6);
  }
}

// The wanted values are differences of SciPy's norm.ppf((k + 0.5) / (n + 1)).
Test(measures, d_prime_stays_finite) {
  must_be_near(d_prime((Mean){80, 100}, (Mean){10, 50}), 1.6518506, 1e-6);
  must_be_near(d_prime((Mean){1e6, 1e6}, (Mean){0, 1e6}), 9.7832773, 1e-6);
  must_be_near(d_prime((Mean){3, 10}, (Mean){3, 10}), 0, 1e-9);
  cr_assert(isnan(d_prime((Mean){3, 10}, (Mean){0, 0})));
}

static void add_trials(Measures *measures, int count, int shown, int rank, bool detected) {
  double outcome[OUTCOME_COLUMNS] = {[OUTCOME_SHOWN] = shown,
                                     [OUTCOME_CORRECT] = shown ? rank == 1 : !detected,
                                     [OUTCOME_RANK] = rank,
                                     [OUTCOME_IN_TOP] = rank > 0,
                                     [OUTCOME_FOUND] = rank == 1 && detected,
                                     [OUTCOME_DETECTED] = detected,
                                     [OUTCOME_FIXATIONS] = shown ? 2 : 20};
  while (count--) measures_add(measures, outcome);
}

Test(measures, trials_without_an_object_count_only_as_false_alarms) {
  Measures measures = {0};
  add_trials(&measures, 5, 1, 1, true);
  add_trials(&measures, 2, 1, 1, false);
  add_trials(&measures, 2, 1, 3, true);
  add_trials(&measures, 1, 1, 0, false);
  add_trials(&measures, 1, 0, 0, true);
  add_trials(&measures, 9, 0, 0, false);
  json_t *report = json_object(), *results = json_pack("{s[o]}", "tests", report);
  must(measures_report(&measures, report));
  must_be_near(measure_of(results, 0, "trials"), 20, 0);
  must_be_near(measure_of(results, 0, "accuracy"), 0.7, 1e-12);
  must_be_near(measure_of(results, 0, "top_k"), 0.9, 1e-12);
  must_be_near(measure_of(results, 0, "hits"), 0.5, 1e-12);
  must_be_near(measure_of(results, 0, "false_alarms"), 0.1, 1e-12);
  must_be_near(measure_of(results, 0, "fixations"), 11, 1e-12);
  json_decref(results);
}
