#include "sim/memory_estimate.h"

#include "base/budget.h"

// What a scene takes besides its features: its ends, its label and its name.
enum { SCENE_BYTES = 36 };

// The level "all" is NaN, and counts as `all`.
static double least_of(const Numbers *levels, double all) {
  double least = INFINITY;
  for (int i = 0; i < levels->count; i++) least = fmin(least, fmin(levels->at[i], all));
  return least;
}

// Other worlds' sizes are not known until they are made.
static double world_objects(const WorldParams *world) {
  return world->kind == WORLD_POINTS || world->kind == WORLD_PAPERCLIPS ? (double)world->objects
                                                                        : 1;
}

static double world_points(const WorldParams *world) {
  return world->kind == WORLD_POINTS ? (double)world->points : 1;
}

static double exposed_features(const Run *run, const Step *step) {
  if (step->file) return (double)step->presentations * (double)run_file(run, step)->features.count;
  const WorldParams *world = &run->plan->world;
  const DisplayParams *display = &step->display;
  double objects = display->objects.count ? 1 : world_objects(world);
  double scenes = (double)step->presentations * least_of(&step->frequencies, INFINITY) *
                  pow(objects, 1 - step->zipf);
  double each = least_of(&display->levels[FACTOR_VISIBLE], world_points(world));
  return scenes *
         ((double)display->together * each + least_of(&display->levels[FACTOR_CLUTTER], INFINITY));
}

// The features that the network has stored after some steps.
static double stored_after(const Run *run, size_t first, size_t end, double stored, bool *loads) {
  for (size_t at = first; at < end; at += 1 + run->plan->steps.at[at].body) {
    const Step *step = &run->plan->steps.at[at];
    *loads |= step->kind == STEP_LOAD;
    if (*loads) break;
    if (step->kind == STEP_EXPOSE) stored += exposed_features(run, step);
    if (step->kind != STEP_REPEAT || !step->times) continue;
    double each = stored_after(run, at + 1, at + 1 + step->body, 0, loads);
    stored += each * (*loads ? 1 : (double)step->times);
  }
  return stored;
}

static bool shows_the_world(const Plan *plan) {
  for (const Step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++)
    if (step_types[step->kind].displays && !step->file && step->kind != STEP_GATE) return true;
  return false;
}

// Adding views copies the stored ones, so they count twice. Steps after a `load` are left out.
bool memory_estimate_check(const Run *run, Job *job) {
  const Plan *plan = run->plan;
  double objects = shows_the_world(plan) ? world_objects(&plan->world) : 0;
  double world = objects * (world_points(&plan->world) * sizeof(Feature) + SCENE_BYTES);
  bool loads = false;
  double views = 2 * stored_after(run, 0, plan->steps.count, 0, &loads) * sizeof(Feature);
  return budget_admit(world, "the world", "lower world.objects or world.points", job) &&
         budget_admit(world + views, "storing the protocol's views",
                      "lower its presentations, its repeats or world.objects", job);
}
