#include "base/budget.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

// The rest is for the kernel, and for the requests that are not looked at.
static const double USABLE_SHARE = 0.95;

// Those that the file lacks stay as they were.
static void read_numbers(const char *path, double *numbers, size_t count) {
  char line[256], *at = line, *end;
  FILE *file = fopen(path, "re");
  if (!file) return;
  if (!fgets(line, sizeof line, file)) count = 0;
  for (size_t i = 0; i < count; i++, at = end) {
    double number = (double)strtoull(at, &end, 10);
    if (end > at) numbers[i] = number;
  }
  fclose(file);
}

// A container may see only the top of its group's path.
static double least_up_from(char *group, const char *mount, const char *tree, const char *name) {
  double least = INFINITY;
  for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
    char path[2 * PATH_MAX];
    double limit = INFINITY;
    *cut = '\0';
    snprintf(path, sizeof path, "%s%s%s/%s", mount, tree, group, name);
    read_numbers(path, &limit, 1);
    least = fmin(least, limit);
  }
  return least;
}

// A line is "number:controllers:group". Version 2 names no controllers.
double cgroup_limit(const char *listing, const char *mount) {
  double least = INFINITY;
  char line[PATH_MAX];
  FILE *file = fopen(listing, "re");
  while (file && fgets(line, sizeof line, file)) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (group && !*controllers) least = fmin(least, least_up_from(group, mount, "", "memory.max"));
    if (group && strstr(controllers, "memory"))
      least = fmin(least, least_up_from(group, mount, "/memory", "memory.limit_in_bytes"));
  }
  if (file) fclose(file);
  return least;
}

// Mapped files do not count against memory, since the kernel can drop their pages.
static double bytes_left(void) {
  enum { MAPPED, RESIDENT, OF_FILES, COUNTS };
  double pages[COUNTS] = {0}, page = (double)sysconf(_SC_PAGESIZE);
  read_numbers("/proc/self/statm", pages, COUNTS);
  double memory = cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  struct sysinfo machine;
  if (sysinfo(&machine) == 0)
    memory = fmin(memory, (double)(machine.totalram + machine.totalswap) * machine.mem_unit);
  struct rlimit addresses = {RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return fmin(USABLE_SHARE * memory - (pages[RESIDENT] - pages[OF_FILES]) * page,
              (double)addresses.rlim_cur - pages[MAPPED] * page);
}

bool budget_allows(double bytes) { return bytes < BUDGET_STEP || bytes <= bytes_left(); }

bool budget_admit(double bytes, const char *task, const char *advice, Job *job) {
  return budget_allows(bytes) ||
         fail(job, OUT_OF_MEMORY ": %s needs at least %.0f MiB more, and %.0f MiB are left; %s",
              task, ceil(bytes / 0x1p20), floor(fmax(bytes_left(), 0) / 0x1p20), advice);
}
