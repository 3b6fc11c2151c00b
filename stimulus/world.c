#include "stimulus/world.h"

#include <stdio.h>

#include "io/input.h"
#include "io/pixels.h"
#include "signal/drawing.h"
#include "signal/purposes.h"
#include "signal/wild.h"
#include "stimulus/render.h"
#include "stimulus/shapes.h"

static const double MOST_POINTS = 1e9;

const Param world_params[] = {
    {PARAM(WorldParams, kind), PARAM_CHOICE, "points",
     "Random points in the unit disc, the objects of a feature table, random bent wires, ten "
     "simple solids, mesh files, or images of random curved lines. Solids fill the unit ball.",
     .choices = CHOICES("points", "table", "paperclips", "solids", "meshes", "scribbles")},
    {PARAM(WorldParams, objects), PARAM_INTEGER, "200",
     "How many patterns, paperclips or scribbles. They are named o0, o1 and so on.", 1, 1e8},
    {PARAM(WorldParams, points), PARAM_INTEGER, "10", "Points of each, or vertices.", 1,
     MOST_FEATURES},
    {PARAM(WorldParams, labels), PARAM_INTEGER, "0",
     "Each point has one of this many types; 0 for none.", 0, 1e9},
    {PARAM(WorldParams, oriented), PARAM_FLAG, "false", "Whether each point has an angle."},
    {PARAM(WorldParams, shared), PARAM_INTEGER, "0",
     "Objects come as twins, o0 with o1 and so on, that share their first so many points.", 0,
     MOST_FEATURES},
    {PARAM(WorldParams, file), PARAM_TEXT, "",
     "A table or a folder of images that shows each object once, alone; or a mesh or meshes."},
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
  if (params->shared > params->points) return fail(job, "world.shared is more than world.points");
  world->radius = 1;
  world->scattered = true;
  for (int64_t object = 0; object < params->objects; object++) {
    if (!job_progress_every(job, "making objects", (size_t)object, (size_t)params->objects, 64))
      return false;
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
  // About their own mean, n points in a disc of radius r have an RMS radius of
  // r sqrt((n - 1) / 2n).
  double radius = spread_radius(spread) * sqrt(2.0 * pattern.count / MAX(pattern.count - 1, 1));
  world->radius += (radius - world->radius) / (double)(scenes_count(&world->objects) + 1);
  return scenes_label(&world->objects, name, job) && scenes_finish(&world->objects, name, job);
}

static bool adopt_scenes(World *world, const Scenes *scenes, const char *path, Job *job) {
  for (size_t i = 0; i < scenes_count(scenes); i++) {
    Labels labels = scenes_labels(scenes, i);
    FeatureMap pattern = scenes_map(scenes, i);
    const char *name = names_at(&scenes->names, i);
    if (labels.count != 1 || labels.at[0] != i)
      return fail(job, "%s: a world's table shows each object once, alone, and scene '%s' does not",
                  path, name);
    if (!pattern.count) return fail(job, "%s: the image '%s' looks blank", path, name);
    if (!world_adopt(world, pattern, names_at(&scenes->objects, i), job)) return false;
  }
  // Lone features have no size, but jitter, clutter, masks and spacing need one.
  if (scenes->features.count == scenes_count(scenes)) world->radius = 1;
  wild_mention(scenes, scenes_find_wild(scenes, 0), job);
  world->objects.typed = scenes->typed;
  world->objects.small_angles = scenes->small_angles;
  world->segments = features_are_segments(scenes->features.at, scenes->features.count);
  return true;
}

static bool keep_figures(World *world, const Scenes *file, const Scenes *seen, Job *job) {
  Image read = {0};
  bool ok = list_reserve(&world->figures, scenes_count(file)) || fail_memory(job);
  for (size_t i = 0; ok && i < scenes_count(file); i++) {
    const Picture *picture = scenes_picture(file, i);
    Canvas *figure = memset(&world->figures.at[world->figures.count++], 0, sizeof *figure);
    ok = (picture || fail(job, "a world's objects must all be images, or none of them")) &&
         (!picture->path || image_read(&read, picture->path, job)) &&
         (canvas_from_image(figure, picture->path ? &read : &picture->image) || fail_memory(job));
    Spread spread = spread_of(scenes_map(seen, i));
    figure->left = -spread.x;
    figure->top = -spread.y;
  }
  free(read.grey.at);
  return ok;
}

static bool adopt_file(World *world, const Scenes *file, const char *path, Job *job) {
  Scenes seen = {0};
  bool ok = scenes_add_seen(&seen, file, world->vision, job) &&
            adopt_scenes(world, &seen, path, job) &&
            (!world->in_pixels || !file->pictures.count || keep_figures(world, file, &seen, job));
  scenes_free(&seen);
  return ok;
}

static bool draw_scribbles(World *world, const WorldParams *params, uint64_t seed, Job *job) {
  enum { STROKES = 3, RADIUS = 60, REACH = RADIUS + 4 };
  Scenes images = {0};
  bool ok = true;
  for (int64_t object = 0; ok && object < params->objects; object++) {
    char name[24];
    snprintf(name, sizeof name, "o%lld", (long long)object);
    Random random = random_stream(seed, FOR_OBJECTS, (uint64_t)object, 0);
    Canvas canvas = {0};
    ok = job_progress(job, "making objects", (size_t)object, (size_t)params->objects) &&
         (canvas_open(&canvas, -REACH, -REACH, REACH, REACH) || fail_memory(job)) &&
         scenes_label(&images, name, job);
    for (int i = 0; ok && i < STROKES; i++) canvas_scribble(&canvas, 0, 0, RADIUS, &random);
    if (ok) canvas_develop(&canvas, 1, 0, &random);
    if (!ok) free(canvas.ink.grey.at);
    ok = ok && scenes_finish_image(&images, canvas.ink, name, job);
  }
  ok = ok && adopt_file(world, &images, "the scribbles", job);
  scenes_free(&images);
  return ok;
}

static bool read_objects(World *world, const char *path, Job *job) {
  Scenes file = {0};
  bool ok = input_read(&file, path, job) &&
            (!scenes_have_meshes(&file) ||
             fail(job, "%s: meshes need a world of `kind: meshes`", path)) &&
            adopt_file(world, &file, path, job);
  scenes_free(&file);
  return ok;
}

static bool add_generated(World *world, Solid *solid, bool made, const char *name, Job *job) {
  if ((made || fail_memory(job)) && solid_finish(solid, job))
    return gallery_add(&world->gallery, solid, name, job);
  solid_free(solid);
  return false;
}

static bool bend_paperclips(World *world, const WorldParams *params, uint64_t seed, Job *job) {
  if (params->points < 3 || params->points > MOST_EDGES)
    return fail(job, "world.points: a paperclip has from 3 to %d vertices", MOST_EDGES);
  for (int64_t object = 0; object < params->objects; object++) {
    char name[24];
    snprintf(name, sizeof name, "o%lld", (long long)object);
    Random random = random_stream(seed, FOR_OBJECTS, (uint64_t)object, 0);
    Solid solid = {0};
    if (!job_progress_every(job, "making objects", (size_t)object, (size_t)params->objects, 64) ||
        !add_generated(world, &solid, shape_paperclip(&solid, (int)params->points, &random), name,
                       job))
      return false;
  }
  return true;
}

static bool build_shapes(World *world, Job *job) {
  for (int shape = 0; shape < SHAPES; shape++) {
    Solid solid = {0};
    if (!add_generated(world, &solid, shape_make(&solid, shape), shape_name(shape), job))
      return false;
  }
  return true;
}

static bool draw_samples(World *world, Job *job) {
  world->radius = 1;
  world->segments = true;
  for (size_t i = 0; i < world->gallery.solids.count; i++) {
    const char *name = names_at(&world->gallery.names, i);
    if (!job_progress_every(job, "drawing", i, world->gallery.solids.count, 64)) return false;
    if (names_find(&world->objects.objects, name) >= 0)
      return fail(job, "two of the world's meshes are named '%s'", name);
    if (!solid_draw(&world->gallery.solids.at[i], (Viewpoint){31, 19}, LINES_ALL,
                    &world->objects.features, NULL))
      return fail_memory(job);
    if (!scenes_label(&world->objects, name, job) || !scenes_finish(&world->objects, name, job))
      return false;
  }
  return true;
}

static bool check_world(const WorldParams *params, Job *job) {
  bool filed = params->kind == WORLD_TABLE || params->kind == WORLD_MESHES;
  if (params->file && !filed) return fail(job, "world.file needs `kind: table` or `kind: meshes`");
  if (!params->file && filed)
    return fail(job, "a world of `kind: %s` needs world.file",
                world_params[0].choices[params->kind]);
  return filed || (double)params->objects * (double)params->points <= MOST_POINTS ||
         fail(job, "world.objects times world.points is over the limit of %g", MOST_POINTS);
}

bool world_make(World *world, const WorldParams *params, uint64_t seed, Job *job) {
  if (!check_world(params, job)) return false;
  switch (params->kind) {
    case WORLD_POINTS: return scatter_points(world, params, seed, job);
    case WORLD_TABLE: return read_objects(world, params->file, job);
    case WORLD_PAPERCLIPS:
      return bend_paperclips(world, params, seed, job) && draw_samples(world, job);
    case WORLD_SCRIBBLES: return draw_scribbles(world, params, seed, job);
    case WORLD_SOLIDS: return build_shapes(world, job) && draw_samples(world, job);
    default: return gallery_read(&world->gallery, params->file, job) && draw_samples(world, job);
  }
}

void world_free(World *world) {
  scenes_free(&world->objects);
  gallery_free(&world->gallery);
  for (size_t i = 0; i < world->figures.count; i++) free(world->figures.at[i].ink.grey.at);
  free(world->figures.at);
}
