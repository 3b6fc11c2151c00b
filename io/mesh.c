// The formats are read here, since assimp crashes or hangs on damaged files, and cannot tell a
// truncated one from a smaller mesh.
#include "io/mesh.h"

#include "base/file.h"
#include "io/mesh_reader.h"

static const size_t LARGEST_MESH = (size_t)128 << 20;

typedef struct {
  const char *name;
  bool (*read)(MeshReader *reader, Solid *solid, Job *job);
} Format;

static const Format *format_of(const char *path) {
  static const Format formats[] = {
      {"OFF", off_read}, {"OBJ", obj_read}, {"PLY", ply_read}, {"STL", stl_read}};
  for (size_t i = 0; i < LENGTH(formats); i++)
    if (file_has_extension(path, formats[i].name)) return &formats[i];
  return NULL;
}

bool is_mesh_name(const char *path) { return format_of(path); }

static bool parse(Solid *solid, Text *text, const Format *format, Job *job) {
  if (!text_narrow(text)) return fail_memory(job);
  size_t size = text->bytes.count;
  if (!size) return fail(job, "the file is empty");
  if (!list_push(&text->bytes, '\0')) return fail_memory(job);
  char *start = text->bytes.at, *end = start + size;
  MeshReader reader = {format->name, start + byte_order_mark(start, size), end, end,
                       .start = start};
  return format->read(&reader, solid, job);
}

bool mesh_read(Solid *solid, const char *path, Job *job) {
  Text text = {0};
  bool ok = file_read(path, LARGEST_MESH, &text, job) &&
            (parse(solid, &text, format_of(path), job) || fail_at(job, "%s", path));
  text_free(&text);
  return ok;
}
