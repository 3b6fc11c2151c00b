#include "stimulus/input.h"

#include <string.h>

#include "base/file.h"
#include "stimulus/gallery.h"
#include "stimulus/mesh.h"
#include "stimulus/table.h"

static const size_t LARGEST_TABLE = (size_t)8 << 30;

static bool read_meshes(Scenes *scenes, const char *path, Job *job) {
  Gallery *gallery = scenes_gallery(scenes);
  if (!gallery) return fail_memory(job);
  bool ok = gallery_read(gallery, path, job);
  if (!gallery->solids.count) {
    scenes->undrawn.free(gallery);
    scenes->undrawn = (Undrawn){0};
  }
  return ok;
}

bool input_read(Scenes *scenes, const char *path, Job *job) {
  if (file_is_folder(path) || is_mesh_name(path)) return read_meshes(scenes, path, job);
  Text text = {0};
  bool ok = file_read(path, LARGEST_TABLE, &text, job) &&
            table_parse(scenes, text.bytes.at, text.bytes.count,
                        strcmp(path, "-") == 0 ? "stdin" : path, job);
  text_free(&text);
  return ok;
}
