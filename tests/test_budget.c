// Requests are held against the limits that the kernel would enforce by killing.
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "base/budget.h"
#include "net/checkpoint.h"
#include "net/training_estimate.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(budget);

// The kernel itself would grant the first two, as long as nothing touched them.
Test(budget, nothing_is_granted_that_the_machine_lacks) {
  struct sysinfo machine;
  cr_assert(sysinfo(&machine) == 0);
  size_t nearly_all = (machine.totalram + machine.totalswap) * machine.mem_unit / 100 * 98;
  Array array;
  LIST(char) list = {0};
  cr_assert(!array_new(&array, KIND_UNSIGNED, 1, nearly_all));
  cr_assert(!list_reserve(&list, nearly_all));
  cr_assert(array_new(&array, KIND_UNSIGNED, 1, 1) && !array_extend(&array, 0, nearly_all));
  cr_assert(array_extend(&array, 0, 2 * BUDGET_STEP));
  array_free(&array);
}

// The sanitizer cannot live within a limit on addresses.
#ifndef SANITIZED
static void leave_room_for(double bytes) {
  Text text = bytes_of("/proc/self/statm");
  struct rlimit limit = {(rlim_t)(4096 * strtod(text_string(&text), NULL) + bytes), RLIM_INFINITY};
  text_free(&text);
  cr_assert(setrlimit(RLIMIT_AS, &limit) == 0);
}

Test(budget, the_forecast_is_below_the_matrix_but_over_a_third_of_it) {
  Scenes *library = library_of(2000, 10, 1);
  for (const char *const *yaml = CHOICES("", "dendrite: {units: 1000}", "dendrite: {tile: 0.2}");
       *yaml; yaml++) {
    leave_room_for(1e12);
    Net *net = net_trained(*yaml, library), *fresh = net_new_like(net, JOB);
    must(net_save(net, scratch("net.h5").text, JOB));
    Text saved = bytes_of(scratch("net.h5").text);
    leave_room_for((double)saved.bytes.count);
    must(training_estimate_check(fresh, library, JOB));
    leave_room_for((double)saved.bytes.count / 3);
    must_refuse(training_estimate_check(fresh, library, JOB), "fewer dendrite.sizes");
    text_free(&saved);
    net_free(net);
    net_free(fresh);
  }
  dendex_scenes_free(library);
}
#endif
