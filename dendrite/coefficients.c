#include "dendrite/coefficients.h"

#include <string.h>

#include "base/least_squares.h"
#include "base/sort.h"

// Other units' centres are sampled, so that the work is linear in their number.
enum { MOST_RIVAL_EXAMPLES = 1 << 16 };

// Neighbouring views give nearly the same Gaussian, which would leave the fit undetermined.
static const double RIDGE = 0.3;
static const uint64_t NO_UNIT = UINT64_MAX;

typedef struct {
  KdPoint vector;
  uint64_t unit;
  float weight;
} Negative;

typedef struct {
  Neighbours near;
  Keys links;  // a negative example, and then a member that reaches it
  LIST(double) normal, side, responses;
} Workspace;

typedef struct {
  Examples centres;
  float *coefficients;
  LIST(Negative) negatives;
  KdPoint *tree;  // of the negatives
  uint32_t *order;
  uint32_t *by_unit;       // the centres
  LIST(size_t) unit_ends;  // in `by_unit`
  Workspace *workspaces;   // one for each thread
} Fitting;

static bool gather_negatives(Fitting *fitting, Examples clutter) {
  Examples centres = fitting->centres;
  size_t stride = centres.count / MOST_RIVAL_EXAMPLES + 1;
  bool ok = true;
  for (size_t i = 0; ok && i < centres.count; i += stride)
    ok = list_push(&fitting->negatives, (Negative){centres.vectors[i], centres.units[i],
                                                   centres.weights[i] * (float)stride});
  for (size_t i = 0; ok && i < clutter.count; i++)
    ok =
        list_push(&fitting->negatives, (Negative){clutter.vectors[i], NO_UNIT, clutter.weights[i]});
  size_t count = fitting->negatives.count;
  KdPoint *tree = fitting->tree = calloc(count + 1, sizeof *tree);
  fitting->order = calloc(count + 1, sizeof *fitting->order);
  if (!ok || !tree || !fitting->order) return false;
  for (size_t i = 0; i < count; i++) tree[i] = fitting->negatives.at[i].vector;
  if (!kdtree_order(tree, count, fitting->order)) return false;
  for (size_t i = 0; i < count; i++) tree[i] = fitting->negatives.at[fitting->order[i]].vector;
  return true;
}

static int compare_units(const void *a, const void *b, void *units) {
  uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
  const uint64_t *unit = units;
  if (unit[first] != unit[second]) return unit[first] < unit[second] ? -1 : 1;
  return (first > second) - (first < second);
}

static bool group_by_unit(Fitting *fitting) {
  Examples centres = fitting->centres;
  uint32_t *by_unit = fitting->by_unit = calloc(centres.count + 1, sizeof *by_unit);
  if (!by_unit) return false;
  for (uint32_t i = 0; i < centres.count; i++) by_unit[i] = i;
  qsort_r(by_unit, centres.count, sizeof *by_unit, compare_units, (void *)centres.units);
  for (size_t i = 1; i <= centres.count; i++)
    if ((i == centres.count || centres.units[by_unit[i]] != centres.units[by_unit[i - 1]]) &&
        !list_push(&fitting->unit_ends, i))
      return false;
  return true;
}

// Adds one example, to which the members in the low halves of `links` respond.
static void add_example(const Fitting *fitting, const uint32_t *members, const KdPoint *example,
                        double weight, double target, const uint64_t *links, size_t count,
                        Workspace *space) {
  double *responses = space->responses.at;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = (uint32_t)links[i];
    responses[i] = kd_gaussian(&fitting->centres.vectors[members[row]], example);
    space->side.at[row] += weight * target * responses[i];
    for (size_t j = 0; j <= i; j++)
      space->normal.at[packed_at(row, (uint32_t)links[j])] += weight * responses[i] * responses[j];
  }
}

static bool add_positives(const Fitting *fitting, const uint32_t *members, size_t count,
                          Workspace *space) {
  const KdPoint *vectors = fitting->centres.vectors;
  if (!list_reserve(&space->links, count)) return false;
  for (size_t i = 0; i < count; i++) {
    size_t linked = 0;
    for (size_t j = 0; j < count; j++) {
      space->links.at[linked] = j;
      linked += kd_squared_distance(&vectors[members[i]], &vectors[members[j]]) <=
                GAUSSIAN_REACH * GAUSSIAN_REACH;
    }
    add_example(fitting, members, &vectors[members[i]], 1, 1, space->links.at, linked, space);
    space->normal.at[packed_at(i, i)] += RIDGE;
  }
  return true;
}

static bool link_negatives(const Fitting *fitting, const uint32_t *members, size_t count,
                           Workspace *space) {
  space->links.count = 0;
  for (size_t i = 0; i < count; i++) {
    if (!kdtree_search(fitting->tree, fitting->negatives.count,
                       fitting->centres.vectors[members[i]], GAUSSIAN_REACH, SIZE_MAX,
                       &space->near) ||
        !list_reserve(&space->links, space->links.count + space->near.keys.count))
      return false;
    for (size_t at = 0; at < space->near.keys.count; at++)
      space->links.at[space->links.count++] = (uint64_t)neighbour_place(&space->near, at) << 32 | i;
  }
  return keys_sort(&space->links);
}

static bool add_negatives(const Fitting *fitting, const uint32_t *members, size_t count,
                          Workspace *space) {
  if (!link_negatives(fitting, members, count, space)) return false;
  const uint64_t *links = space->links.at;
  for (size_t first = 0, end = 0; first < space->links.count; first = end) {
    while (end < space->links.count && links[end] >> 32 == links[first] >> 32) end++;
    const Negative *negative = &fitting->negatives.at[fitting->order[links[first] >> 32]];
    if (negative->unit != fitting->centres.units[members[0]])
      add_example(fitting, members, &negative->vector,
                  negative->weight / fitting->centres.weights[members[0]], 0, links + first,
                  end - first, space);
  }
  return true;
}

static bool fit_unit(void *context, size_t unit, int thread, Job *job) {
  const Fitting *fitting = context;
  Workspace *space = &fitting->workspaces[thread];
  size_t first = unit ? fitting->unit_ends.at[unit - 1] : 0,
         count = fitting->unit_ends.at[unit] - first;
  const uint32_t *members = fitting->by_unit + first;
  if (!list_resize(&space->normal, packed_at(count, 0)) || !list_resize(&space->side, count) ||
      !list_reserve(&space->responses, count))
    return fail_memory(job);
  memset(space->normal.at, 0, space->normal.count * sizeof(double));
  memset(space->side.at, 0, count * sizeof(double));
  if (!add_positives(fitting, members, count, space) ||
      !add_negatives(fitting, members, count, space))
    return fail_memory(job);
  bool solved = least_squares_solve(space->normal.at, count, space->side.at, 1);
  for (size_t i = 0; i < count; i++)
    fitting->coefficients[members[i]] = solved ? (float)space->side.at[i] : 0;
  return true;
}

static void workspace_free(Workspace *space) {
  neighbours_free(&space->near);
  free(space->links.at);

  free(space->normal.at);
  free(space->side.at);
  free(space->responses.at);
}

bool coefficients_fit(Examples centres, Examples clutter, float *coefficients, Job *job) {
  int threads = job_threads(job);
  Fitting fitting = {centres, coefficients,
                     .workspaces = calloc((size_t)threads, sizeof(Workspace))};
  bool ok =
      ((fitting.workspaces && gather_negatives(&fitting, clutter) && group_by_unit(&fitting)) ||
       fail_memory(job)) &&
      job_spread(job, "fitting", fitting.unit_ends.count, fit_unit, &fitting);
  for (int i = 0; fitting.workspaces && i < threads; i++) workspace_free(&fitting.workspaces[i]);
  free(fitting.workspaces);
  free(fitting.negatives.at);
  free(fitting.tree);
  free(fitting.order);
  free(fitting.by_unit);
  free(fitting.unit_ends.at);
  return ok;
}
