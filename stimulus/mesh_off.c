// OFF: the counts, a line for each vertex, and a line for each face.
#include <string.h>

#include "stimulus/mesh_reader.h"

// The counts may share the keyword's line. Letters before it announce columns that are ignored.
static bool read_header(MeshReader *reader, uint32_t *points, uint32_t *faces) {
  if (!mesh_next_line(reader)) return false;
  char *keyword = strstr(reader->line, "OFF");
  if (keyword) reader->line = keyword + 3 + strspn(keyword + 3, " \t");
  return (*reader->line || mesh_next_line(reader)) && mesh_next_count(reader, points) &&
         mesh_next_count(reader, faces);
}

static bool read_face(MeshReader *reader, Solid *solid, Job *job) {
  uint32_t count, corner;
  if (!mesh_next_line(reader) || !mesh_next_count(reader, &count))
    return mesh_expected(reader, "a face", job);
  for (uint32_t i = 0; i < count; i++) {
    if (!mesh_next_count(reader, &corner)) return mesh_expected(reader, "a vertex's number", job);
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return solid_close_face(solid) || fail_memory(job);
}

bool off_read(MeshReader *reader, Solid *solid, Job *job) {
  uint32_t points, faces;
  if (!read_header(reader, &points, &faces))
    return mesh_expected(reader, "the numbers of vertices and faces", job);
  for (uint32_t i = 0; i < points; i++) {
    mesh_next_line(reader);
    if (!mesh_next_point(reader, solid, job)) return false;
  }
  for (uint32_t i = 0; i < faces; i++)
    if (!read_face(reader, solid, job)) return false;
  return solid_finish(solid, job);
}
