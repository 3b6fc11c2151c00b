#include "io/classes.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
  const char *path;
  int length;  // of its folder, without the last slash
} Folder;

// The path is NULL unless the scene is an image file.
static Folder folder_of(const Scenes *scenes, size_t scene) {
  const Picture *picture = scenes_picture(scenes, scene);
  Folder folder = {picture ? picture->path : NULL};
  const char *slash = folder.path ? strrchr(folder.path, '/') : NULL;
  for (folder.length = slash ? (int)(slash - folder.path) : 0;
       folder.length && folder.path[folder.length - 1] == '/';)
    folder.length--;
  return folder;
}

static bool are_one_folder(Folder a, Folder b) {
  return a.length == b.length && memcmp(a.path, b.path, (size_t)a.length) == 0;
}

static bool is_named_by_file(const Scenes *scenes, size_t scene) {
  return folder_of(scenes, scene).path && !strchr(names_at(&scenes->names, scene), '/');
}

static bool is_number(const char *name) {
  return !name[strspn(name, "0123456789_-. ()")] && strpbrk(name, "0123456789");
}

// The length of what all the paths share, up to a slash. Negative if the folders are no classes.
static int common_root(const Scenes *scenes, size_t first) {
  Folder one = {0};
  size_t images = 0, numbers = 0;
  int root = INT_MAX;
  bool several = false;
  for (size_t scene = first; scene < scenes_count(scenes); scene++) {
    if (!is_named_by_file(scenes, scene)) continue;
    Folder folder = folder_of(scenes, scene);
    if (!images++) one = folder;
    numbers += is_number(names_at(&scenes->names, scene));
    several |= !are_one_folder(one, folder);
    int shared = 0;
    for (int i = 0; one.path[i] && one.path[i] == folder.path[i]; i++)
      if (one.path[i] == '/') shared = i + 1;
    root = MIN(root, shared);
  }
  return several && 2 * numbers > images ? root : -1;
}

// The names and labels are made afresh in `renamed`, which is otherwise empty.
static bool rename_scene(const Scenes *scenes, size_t scene, int root, Scenes *renamed, Job *job) {
  const char *name = names_at(&scenes->names, scene);
  Folder folder = folder_of(scenes, scene);
  Labels labels = scenes_labels(scenes, scene);
  if (root < 0 || !is_named_by_file(scenes, scene) || folder.length <= root) {
    for (size_t i = 0; i < labels.count; i++)
      if (!scenes_label(renamed, names_at(&scenes->objects, labels.at[i]), job)) return false;
    return scenes_finish(renamed, name, job);
  }
  char object[PATH_MAX], longer[PATH_MAX + LONGEST_NAME + 1];
  snprintf(object, sizeof object, "%.*s", folder.length - root, folder.path + root);
  snprintf(longer, sizeof longer, "%s/%s", object, name);
  return (scenes_label(renamed, object, job) && scenes_finish(renamed, longer, job)) ||
         fail_at(job, "%s", folder.path);
}

static bool mention_recurring_names(const Scenes *scenes, size_t first, Job *job) {
  Folder *homes = calloc(names_count(&scenes->objects) + 1, sizeof *homes);
  if (!homes) return fail_memory(job);
  for (size_t scene = first; scene < scenes_count(scenes); scene++) {
    Folder folder = folder_of(scenes, scene);
    if (!folder.path) continue;
    uint32_t object = scenes_labels(scenes, scene).at[0];
    Folder *home = &homes[object];
    if (!home->path) *home = folder;
    if (are_one_folder(*home, folder)) continue;
    job_notice(job,
               "%s and %s both count as the object '%s'. If each folder is a class of its own, "
               "give the folder above them all",
               home->path, folder.path, names_at(&scenes->objects, object));
    break;
  }
  free(homes);
  return true;
}

bool classes_from_folders(Scenes *scenes, size_t first, Job *job) {
  if (!scenes->pictures.count) return true;
  int root = common_root(scenes, first);
  if (root < 0) return mention_recurring_names(scenes, first, job);
  Scenes renamed = {0};
  bool ok = true;
  for (size_t scene = 0; ok && scene < scenes_count(scenes); scene++)
    ok = rename_scene(scenes, scene, scene < first ? -1 : root, &renamed, job);
  if (ok) {
    SWAP(scenes->names, renamed.names);
    SWAP(scenes->objects, renamed.objects);
    memcpy(scenes->labels.at, renamed.labels.at, scenes->labels.count * sizeof *scenes->labels.at);
    job_notice(job, "the images' names are numbers, so their folders name the objects");
  }
  scenes_free(&renamed);
  return ok;
}
