#include "io/input.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "io/classes.h"
#include "io/listing.h"
#include "io/mesh.h"
#include "io/pixels.h"
#include "io/table.h"

static const size_t LARGEST_TABLE = (size_t)8 << 30;

static bool read_mesh(void *context, const char *path, const char *within, Job *job) {
  (void)within;
  Gallery *gallery = context;
  char stem[LONGEST_NAME + 1];
  file_stem(path, stem, sizeof stem);

  Solid solid = {0};
  if (mesh_read(&solid, path, job)) return gallery_add(gallery, &solid, stem, job);
  solid_free(&solid);
  return false;
}

static bool read_mesh_folder(Gallery *gallery, const char *path, Job *job) {
  Listing listing;
  bool ok = listing_read(&listing, path, job) &&
            (listing_count(&listing, is_mesh_name) ||
             fail(job, "%s: there is no OFF, OBJ, PLY or STL mesh here", path)) &&
            listing_take(&listing, is_mesh_name, "meshes", read_mesh, gallery, job);
  names_free(&listing.paths);
  return ok;
}

bool gallery_read(Gallery *gallery, const char *path, Job *job) {
  size_t before = gallery->solids.count;
  bool ok = file_is_folder(path) || !is_mesh_name(path) ? read_mesh_folder(gallery, path, job)
                                                        : read_mesh(gallery, path, "", job);
  if (!ok) gallery_truncate(gallery, before);
  return ok;
}

// The file sub/stem.png is the scene sub/stem, and shows the object sub.
static bool add_image_file(void *scenes, const char *path, const char *within, Job *job) {
  char stem[LONGEST_NAME + 1], subfolder[PATH_MAX], name[PATH_MAX + sizeof stem];
  file_stem(path, stem, sizeof stem);
  const char *slash = strrchr(within, '/');
  snprintf(subfolder, sizeof subfolder, "%.*s", slash ? (int)(slash - within) : 0, within);
  snprintf(name, sizeof name, "%s%s%s", subfolder, slash ? "/" : "", stem);
  return (scenes_label(scenes, slash ? subfolder : stem, job) &&
          scenes_finish_image_file(scenes, path, name, job)) ||
         fail_at(job, "%s", path);
}

// Images that lie among meshes are their textures.
static bool read_folder(Scenes *scenes, const char *path, Job *job) {
  Listing listing;
  bool ok = listing_read(&listing, path, job);
  if (ok && listing_count(&listing, is_mesh_name))
    ok = gallery_read(&scenes->meshes, path, job);
  else if (ok && listing_count(&listing, is_image_name))
    ok = listing_take(&listing, is_image_name, "PNG, JPEG, TIFF or PGM images", add_image_file,
                      scenes, job);
  else if (ok)
    ok =
        fail(job,
             "%s: there is no OFF, OBJ, PLY or STL mesh here, and no PNG, JPEG, TIFF or PGM image; "
             "tables must be named one by one",
             path);
  names_free(&listing.paths);
  return ok;
}

// Only a plain file can be left unread until it is looked at.
static bool is_image_file(const char *path) {
  struct stat status;
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  char start[64];
  ssize_t size = pread(descriptor, start, sizeof start, 0);
  close(descriptor);
  return is_image_name(path) || (size > 0 && is_image(start, (size_t)size));
}

static bool hold_image(Scenes *scenes, const Text *file, const char *path, Job *job) {
  char stem[LONGEST_NAME + 1];
  file_stem(path, stem, sizeof stem);
  Image image = {0};
  if (image_decode(&image, file->bytes.at, file->bytes.count, job) &&
      scenes_label(scenes, stem, job))
    return scenes_finish_image(scenes, image, stem, job);
  free(image.grey.at);
  return fail_at(job, "%s", path);
}

static bool read_whole(Scenes *scenes, const char *path, Job *job) {
  const char *shown = strcmp(path, "-") == 0 ? "stdin" : path;
  Text file = {0};
  bool ok = file_read(path, LARGEST_TABLE, &file, job) &&
            (text_narrow(&file) || fail_memory(job)) &&
            (is_image(file.bytes.at, file.bytes.count)
                 ? hold_image(scenes, &file, shown, job)
                 : table_parse(scenes, file.bytes.at, file.bytes.count, shown, job));
  text_free(&file);
  return ok;
}

static bool read_any(Scenes *scenes, const char *path, Job *job) {
  if (file_is_folder(path)) return read_folder(scenes, path, job);
  if (is_mesh_name(path)) return gallery_read(&scenes->meshes, path, job);
  if (is_image_file(path)) return add_image_file(scenes, path, "", job);
  return read_whole(scenes, path, job);
}

bool input_read(Scenes *scenes, const char *path, Job *job) {
  ScenesMark before = scenes_mark(scenes);
  bool ok = read_any(scenes, path, job);
  if (!ok) scenes_rewind(scenes, before);
  return ok;
}

bool input_read_all(Scenes *scenes, const char *const *paths, size_t count, Job *job) {
  size_t first = scenes_count(scenes);
  for (size_t i = 0; i < count; i++)
    if (!job_progress(job, "reading", i, count) || !input_read(scenes, paths[i], job)) return false;
  return classes_from_folders(scenes, first, job);
}

static void stamp_file(const char *path, Text *stamp) {
  struct stat file;
  if (stat(path, &file) == 0)
    text_format(stamp, "# %lld %lld.%ld\n", (long long)file.st_size, (long long)file.st_mtim.tv_sec,
                file.st_mtim.tv_nsec);
}

// A folder's own time stays the same when a file in it is edited. One that cannot be listed is
// refused when it is read.
static void stamp_folder(const char *folder, Text *stamp) {
  Listing listing;
  listing_read(&listing, folder, &(Job){0});
  for (size_t i = 0; i < names_count(&listing.paths); i++) {
    const char *path = names_at(&listing.paths, i);
    if (!is_mesh_name(path) && !is_image_name(path)) continue;
    text_format(stamp, "# %s\n", path);
    stamp_file(path, stamp);
  }
  names_free(&listing.paths);
}

void input_stamp(const char *path, Text *stamp) {
  if (file_is_folder(path))
    stamp_folder(path, stamp);
  else
    stamp_file(path, stamp);
}
