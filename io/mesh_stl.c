// STL: a list of triangles, as text or in binary.
#include <string.h>
#include <strings.h>

#include "io/mesh_reader.h"

enum { TITLE = 80, HEADER = TITLE + 4, NORMAL = 12, TRIANGLE = 50 };

static bool add_corner(Solid *solid) {
  return list_push(&solid->corners, (uint32_t)solid->points.count - 1);
}

static bool read_text(MeshReader *reader, Solid *solid, Job *job) {
  bool ended = false;
  while (mesh_next_line(reader)) {
    const char *keyword = mesh_next_word(reader);
    bool vertex = strcasecmp(keyword, "vertex") == 0;
    if (vertex && !mesh_next_point(reader, solid, job)) return false;
    if ((vertex && !add_corner(solid)) ||
        (strcasecmp(keyword, "endloop") == 0 && !solid_close_face(solid)))
      return fail_memory(job);
    ended = strncasecmp(keyword, "endsolid", 8) == 0;
    if (!mesh_progress(reader, job)) return false;
  }
  return ended || mesh_expected(reader, "`endsolid`", job);
}

static bool add_triangle(Solid *solid, const char *bytes) {
  float corners[3][3];
  memcpy(corners, bytes + NORMAL, sizeof corners);
  for (int i = 0; i < 3; i++)
    if (!list_push(&solid->points, (Vector){corners[i][0], corners[i][1], corners[i][2]}) ||
        !add_corner(solid))
      return false;
  return solid_close_face(solid);
}

static bool is_padding(const char *bytes, size_t size) {
  return !size || memcmp(bytes, bytes + 1, size - 1) == 0;
}

// A binary file's title may start with "solid" too, but its count of triangles holds a zero byte.
bool stl_read(MeshReader *reader, Solid *solid, Job *job) {
  size_t size = (size_t)(reader->end - reader->rest);
  if (strnlen(reader->rest, HEADER) == MIN(size, (size_t)HEADER))
    return read_text(reader, solid, job) && solid_finish(solid, job);
  uint32_t count = 0;
  if (size >= HEADER) memcpy(&count, reader->rest + TITLE, sizeof count);
  if (size < HEADER + (size_t)count * TRIANGLE)
    return fail(job, "this is not a whole STL mesh: it ends before its last triangle");
  // Some programs leave the count at 0, and some pad the file.
  size_t spare = size - HEADER - (size_t)count * TRIANGLE;
  if (!count)
    count = (uint32_t)(spare % TRIANGLE ? 0 : spare / TRIANGLE);
  else if (spare % TRIANGLE == 0 && !is_padding(reader->end - spare, spare))
    return mesh_surplus(reader, job);
  for (size_t i = 0; i < count; i++)
    if (!add_triangle(solid, reader->rest + HEADER + i * TRIANGLE)) return fail_memory(job);
  return solid_finish(solid, job);
}
