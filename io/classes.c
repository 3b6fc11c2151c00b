#include "io/classes.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

// Where the image files lie.
typedef struct {
  const Scenes *scenes;
  size_t first;
  Names folders;         // absolute, each with a slash at its end
  LIST(uint32_t) homes;  // the folder of each scene from `first` on, or NOWHERE
} Files;

static const uint32_t NOWHERE = UINT32_MAX;

// Resolves "." and "..", but not links, since a link's own name may be its class.
static void find_folder(const char *here, const char *path, char folder[2 * PATH_MAX]) {
  char whole[2 * PATH_MAX];
  snprintf(whole, sizeof whole, "%s/%s", *path == '/' ? "" : here, path);
  char *end = stpcpy(folder, "/");
  for (const char *at = whole, *slash; (slash = strchr(at, '/')); at = slash + 1)
    if (strncmp(at, "../", 3) == 0)
      for (end -= end > folder + 1; end[-1] != '/';) end--;
    else if (slash > at && strncmp(at, "./", 2) != 0)
      end = mempcpy(end, at, (size_t)(slash + 1 - at));
  *end = '\0';
}

static bool find_homes(Files *files) {
  char here[PATH_MAX], folder[2 * PATH_MAX];
  if (!getcwd(here, sizeof here)) *here = '\0';
  for (size_t scene = files->first; scene < scenes_count(files->scenes); scene++) {
    const Picture *picture = scenes_picture(files->scenes, scene);
    uint32_t home = NOWHERE;
    if (picture && picture->path) {
      find_folder(here, picture->path, folder);
      if (!names_intern(&files->folders, folder, &home)) return false;
    }
    if (!list_push(&files->homes, home)) return false;
  }
  return true;
}

// NULL unless the scene is an image file.
static const char *folder_of(const Files *files, size_t scene) {
  uint32_t home = scene < files->first ? NOWHERE : files->homes.at[scene - files->first];
  return home == NOWHERE ? NULL : names_at(&files->folders, home);
}

static bool is_named_by_file(const Files *files, size_t scene) {
  return folder_of(files, scene) && !strchr(names_at(&files->scenes->names, scene), '/');
}

// The length of what two folders share, up to a slash.
static size_t shared_length(const char *a, const char *b) {
  size_t shared = 0;
  for (size_t i = 0; a[i] && a[i] == b[i]; i++)
    if (a[i] == '/') shared = i + 1;
  return shared;
}

// The images that are named by their files.
typedef struct {
  size_t count, numbers, numbered;  // all; those named by a number; those with one in their name
  size_t runs;                      // of images from one folder
  size_t root;                      // the length of what all their folders share
} Census;

static Census take_census(const Files *files) {
  Census census = {.root = SIZE_MAX};
  const char *last = NULL;
  for (size_t scene = files->first; scene < scenes_count(files->scenes); scene++) {
    if (!is_named_by_file(files, scene)) continue;
    const char *folder = folder_of(files, scene), *name = names_at(&files->scenes->names, scene);
    bool numbered = strpbrk(name, "0123456789");
    census.count++;
    census.numbered += numbered;
    census.numbers += numbered && !name[strspn(name, "0123456789_-. ()")];
    census.runs += folder != last;
    census.root = MIN(census.root, shared_length(last ?: folder, folder));
    last = folder;
  }
  return census;
}

// The names and labels are made afresh in `renamed`, which is otherwise empty.
static bool rename_scene(const Files *files, size_t scene, size_t root, Scenes *renamed, Job *job) {
  const Scenes *scenes = files->scenes;
  const char *name = names_at(&scenes->names, scene), *folder = folder_of(files, scene);
  Labels labels = scenes_labels(scenes, scene);
  if (!is_named_by_file(files, scene) || !folder[root]) {
    for (size_t i = 0; i < labels.count; i++)
      if (!scenes_label(renamed, names_at(&scenes->objects, labels.at[i]), job)) return false;
    return scenes_finish(renamed, name, job);
  }
  char object[PATH_MAX], longer[PATH_MAX + LONGEST_NAME + 1];
  snprintf(object, sizeof object, "%.*s", (int)strlen(folder + root) - 1, folder + root);
  snprintf(longer, sizeof longer, "%s/%s", object, name);
  return (scenes_label(renamed, object, job) && scenes_finish(renamed, longer, job)) ||
         fail_at(job, "%s", scenes_picture(scenes, scene)->path);
}

static bool rename_scenes(const Files *files, size_t root, Scenes *scenes, Job *job) {
  Scenes renamed = {0};
  bool ok = true;
  for (size_t scene = 0; ok && scene < scenes_count(scenes); scene++)
    ok = rename_scene(files, scene, root, &renamed, job);
  if (ok) {
    SWAP(scenes->names, renamed.names);
    SWAP(scenes->objects, renamed.objects);
    SWAP(scenes->labels, renamed.labels);
    job_notice(job, "the images are numbered, so their folders name the objects");
  }
  scenes_free(&renamed);
  return ok;
}

// Finds two scenes of one object in different folders, or else leaves `pair` as zeros.
static bool find_namesakes(const Files *files, size_t pair[2]) {
  const Scenes *scenes = files->scenes;
  size_t *firsts = calloc(names_count(&scenes->objects) + 1, sizeof *firsts);  // scenes, from 1
  if (!firsts) return false;
  for (size_t scene = files->first; !pair[1] && scene < scenes_count(scenes); scene++) {
    if (!folder_of(files, scene)) continue;
    size_t *first = &firsts[scenes_labels(scenes, scene).at[0]];
    *first = *first ?: scene + 1;
    if (folder_of(files, *first - 1) == folder_of(files, scene)) continue;
    pair[0] = *first - 1;
    pair[1] = scene;
  }
  free(firsts);
  return true;
}

// They may well be one object, as in the folders of a training set and a test set.
static void mention_namesakes(const Files *files, const size_t pair[2], Job *job) {
  const Scenes *scenes = files->scenes;
  const char *a = folder_of(files, pair[0]), *b = folder_of(files, pair[1]);
  int root = (int)shared_length(a, b);
  job_notice(job,
             "%s and %s both count as the object '%s'. Only if they are different objects, give "
             "the folder %.*s instead, which keeps its subfolders apart",
             scenes_picture(scenes, pair[0])->path, scenes_picture(scenes, pair[1])->path,
             names_at(&scenes->objects, scenes_labels(scenes, pair[0]).at[0]), root, a);
}

static bool choose_classes(const Files *files, Scenes *scenes, Job *job) {
  size_t pair[2] = {0};
  if (!find_namesakes(files, pair)) return fail_memory(job);
  Census census = take_census(files);
  bool grouped = census.runs > 1 && census.count > census.runs && !pair[1];
  if (census.runs > 1 && 2 * (grouped ? census.numbered : census.numbers) > census.count)
    return rename_scenes(files, census.root, scenes, job);
  if (pair[1]) mention_namesakes(files, pair, job);
  if (grouped)
    job_notice(job,
               "each image counts as an object of its own, named by its file. If their folders are "
               "the classes, give the folder above them instead");
  return true;
}

bool classes_from_folders(Scenes *scenes, size_t first, Job *job) {
  if (!scenes->pictures.count) return true;
  Files files = {scenes, first};
  bool ok = (find_homes(&files) || fail_memory(job)) && choose_classes(&files, scenes, job);
  names_free(&files.folders);
  free(files.homes.at);
  return ok;
}
