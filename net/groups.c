#include "net/groups.h"

#include "net/checks.h"
#include "net/tile.h"

// A gap of so many spacings parts two groups. Denser scenes are tiled by their spacing anyway.
enum { GAP = 5, SMALLEST_GROUP = 4, MOST_POINTS = 256 };

// Moves the points that short steps connect with the one at `first` up behind it, and returns where
// they end.
static int gather_group(Feature *points, int first, int count, double gap) {
  int end = first + 1;
  for (int at = first; at < end; at++)
    for (int other = end; other < count; other++)
      if (features_distance(&points[at], &points[other]) < gap) {
        SWAP(points[end], points[other]);
        end++;
      }
  return end;
}

static bool add_map(Scenes *groups, FeatureMap map, Job *job) {
  return (list_append(&groups->features, map.at, (size_t)map.count) || fail_memory(job)) &&
         scenes_finish(groups, "", job);
}

// A scene stays whole unless three quarters of it are in groups of under half its size.
static bool add_groups(Scenes *groups, FeatureMap scene, Job *job) {
  if (scene.count < 2 * SMALLEST_GROUP || scene.count > MOST_POINTS)
    return add_map(groups, scene, job);
  Feature points[MOST_POINTS];
  memcpy(points, scene.at, (size_t)scene.count * sizeof *points);
  double gap = GAP * spacing_of(scene), largest = size_of_map(scene) / 2;
  ScenesMark before = scenes_mark(groups);
  int grouped = 0;
  for (int first = 0, end; first < scene.count; first = end) {
    end = gather_group(points, first, scene.count, gap);
    FeatureMap group = {points + first, end - first};
    if (group.count < SMALLEST_GROUP || size_of_map(group) >= largest) continue;
    if (!add_map(groups, group, job)) return false;
    grouped += group.count;
  }
  if (4 * grouped >= 3 * scene.count && scenes_count(groups) > before.scenes + 1) return true;
  scenes_rewind(groups, before);
  return add_map(groups, scene, job);
}

// Gives `groups`, once it has filled them, or else the scenes themselves. NULL after a failure.
static const Scenes *groups_of(const Net *net, const Scenes *scenes, Scenes *groups, Job *job) {
  if (!net->memory.params.discover || !net_gives(net, POINTS | ALIGNMENT)) return scenes;
  for (size_t i = 0; i < scenes_count(scenes); i++)
    if (!job_progress_every(job, "measuring", i, scenes_count(scenes), 1 << 12) ||
        !add_groups(groups, scenes_map(scenes, i), job))
      return NULL;
  return groups;
}

bool groups_measure_tile(Net *net, const Scenes *scenes, Job *job) {
  if (!isnan(net->dendrites.params.tile)) return true;
  Scenes groups = {0};
  const Scenes *measured = groups_of(net, scenes, &groups, job);
  if (measured) net_measure_tile(net, measured);
  scenes_free(&groups);
  return measured;
}

// Scenes that pass as they are need not be divided.
bool groups_check_units(const Net *net, const Scenes *scenes, Job *job) {
  if (net_check_units(net, size_of_scenes(scenes), &(Job){0})) return true;
  Scenes groups = {0};
  const Scenes *measured = groups_of(net, scenes, &groups, job);
  bool ok = measured && net_check_units(net, size_of_scenes(measured), job);
  scenes_free(&groups);
  return ok;
}
