#include "stimulus/world.h"

#include <stdio.h>

#include "base/random.h"
#include "stimulus/input.h"

static const double MOST_POINTS = 1e9;

const Param world_params[] = {
    {PARAM(WorldParams, kind), PARAM_CHOICE, "points",
     "Random points in the unit disc, or the objects of a feature table.",
     .choices = CHOICES("points", "table")},
    {PARAM(WorldParams, objects), PARAM_INTEGER, "200",
     "How many objects. They are named o0, o1 and so on.", 1, 1e8},
    {PARAM(WorldParams, points), PARAM_INTEGER, "10", "Points of each.", 1, MOST_FEATURES},
    {PARAM(WorldParams, labels), PARAM_INTEGER, "0",
     "Each point has one of this many types; 0 for none.", 0, 1e9},
    {PARAM(WorldParams, oriented), PARAM_FLAG, "false", "Whether each point has an angle."},
    {PARAM(WorldParams, shared), PARAM_INTEGER, "0",
     "Objects come as twins, o0 with o1 and so on, that share their first so many points.", 0,
     MOST_FEATURES},
    {PARAM(WorldParams, file), PARAM_TEXT, "",
     "The table, for that kind. It shows each object once, alone."},
    {0},
};

static Feature draw_point(const WorldParams *params, uint64_t seed, int64_t object, int64_t point) {
  int64_t owner = point < params->shared ? object - object % 2 : object;
  Random random = random_stream(seed, FOR_OBJECTS, (uint64_t)owner, (uint64_t)point);
  Feature feature = feature_at(0, 0);
  random_in_disc(&random, 1, &feature.x, &feature.y);
  if (params->labels) feature.type = 1 + (uint32_t)random_below(&random, (uint64_t)params->labels);
  if (params->oriented) feature.angle = (float)random_between(&random, -180, 180);
  return feature;
}

static bool scatter_points(World *world, const WorldParams *params, uint64_t seed, Job *job) {
  if (params->file) return fail(job, "world.file needs `kind: table`");
  if (params->shared > params->points) return fail(job, "world.shared is more than world.points");
  if ((double)params->objects * (double)params->points > MOST_POINTS)
    return fail(job, "world.objects times world.points is over the limit of %g", MOST_POINTS);
  world->radius = 1;
  world->scattered = true;
  for (int64_t object = 0; object < params->objects; object++) {
    char name[24];
    snprintf(name, sizeof name, "o%lld", (long long)object);
    for (int64_t point = 0; point < params->points; point++)
      if (!list_push(&world->objects.features, draw_point(params, seed, object, point)))
        return fail_memory(job);
    if (!scenes_label(&world->objects, name, job) || !scenes_finish(&world->objects, name, job))
      return false;
  }
  return true;
}

bool world_adopt(World *world, FeatureMap pattern, const char *name, Job *job) {
  Spread spread = spread_of(pattern);
  for (int i = 0; i < pattern.count; i++)
    if (!list_push(&world->objects.features,
                   similarity_move((Similarity){1, 0, -spread.x, -spread.y}, pattern.at[i])))
      return fail_memory(job);
  // n points in a disc of radius r have an RMS radius, about their own mean, of r sqrt((n - 1) /
  // 2n).
  double radius = spread_radius(spread) * sqrt(2.0 * pattern.count / MAX(pattern.count - 1, 1));
  world->radius += (radius - world->radius) / (double)(scenes_count(&world->objects) + 1);
  return scenes_label(&world->objects, name, job) && scenes_finish(&world->objects, name, job);
}

static bool read_objects(World *world, const char *path, Job *job) {
  if (!path) return fail(job, "a world of `kind: table` needs world.file");
  Scenes table = {0};
  bool ok = input_read(&table, path, job);
  for (size_t i = 0; ok && i < scenes_count(&table); i++) {
    Labels labels = scenes_labels(&table, i);
    ok = labels.count == 1 && labels.at[0] == i
             ? world_adopt(world, scenes_map(&table, i), names_at(&table.objects, i), job)
             : fail(job,
                    "%s: a world's table shows each object once, alone, and scene '%s' does not",
                    path, names_at(&table.names, i));
  }
  world->objects.typed = table.typed;
  scenes_free(&table);
  return ok;
}

bool world_make(World *world, const WorldParams *params, uint64_t seed, Job *job) {
  return params->kind == WORLD_POINTS ? scatter_points(world, params, seed, job)
                                      : read_objects(world, params->file, job);
}

void world_free(World *world) { scenes_free(&world->objects); }
