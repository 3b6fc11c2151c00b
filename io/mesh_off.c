// OFF: the counts, then each vertex, and then each face, as lines of text or in binary.
#include <string.h>

#include "io/floats.h"
#include "io/mesh_reader.h"

typedef struct {
  MeshReader *reader;
  bool binary, homogeneous;
  uint32_t dimensions, extras;  // a vertex's coordinates, and the numbers that follow them
} Off;

// In binary, numbers are big-endian and take four bytes.
static bool next_count(const Off *off, uint32_t *count, const char *what, Job *job) {
  if (!off->binary)
    return mesh_next_count(off->reader, count) || mesh_expected(off->reader, what, job);
  uint64_t bits;
  if (!mesh_next_bits(off->reader, 4, true, &bits, job)) return false;
  *count = (uint32_t)bits;
  return true;
}

static bool next_coordinate(const Off *off, double *value, Job *job) {
  const char *what = off->homogeneous || off->dimensions != 3 ? "all of a vertex's coordinates"
                                                              : "a vertex's three coordinates";
  if (!off->binary)
    return mesh_next_number(off->reader, value) || mesh_expected(off->reader, what, job);
  uint32_t bits;
  if (!next_count(off, &bits, what, job)) return false;
  *value = float_from_bits(bits);
  return true;
}

// Ends a vertex or a face. Text needs no count of the numbers that are ignored.
static bool skip_extras(const Off *off, uint32_t count, Job *job) {
  for (uint32_t i = 0, ignored; off->binary && i < count; i++)
    if (!next_count(off, &ignored, "", job)) return false;
  return mesh_progress(off->reader, job);
}

static bool next_in_header(const Off *off, uint32_t *count, Job *job) {
  if (!off->binary && !*off->reader->line) mesh_next_line(off->reader);
  return next_count(off, count, "the numbers of vertices and faces", job);
}

// The keyword is [ST][C][N][4][n]OFF, for a texture's coordinates, a colour, a normal, a coordinate
// that divides the others, and a stated number of dimensions. The counts may share its line.
static bool read_keyword(Off *off, Job *job) {
  MeshReader *reader = off->reader;
  mesh_next_line(reader);
  char *letters = reader->line, *keyword = strstr(letters, "OFF");
  if (!keyword) return true;
  *keyword = '\0';
  reader->line = keyword + 3 + strspn(keyword + 3, " \t");
  off->binary = strncmp(reader->line, "BINARY", 6) == 0;
  off->homogeneous = strchr(letters, '4');
  off->extras = (strstr(letters, "ST") ? 2 : 0) + (strchr(letters, 'C') ? 4 : 0) +
                (strchr(letters, 'N') ? 3 : 0);
  if (strchr(letters, 'n') && !next_in_header(off, &off->dimensions, job)) return false;
  return off->dimensions == 2 || off->dimensions == 3 ||
         fail(job, "this OFF mesh has %u dimensions, and a solid has 3", off->dimensions);
}

static bool read_vertex(const Off *off, Solid *solid, Job *job) {
  double at[3] = {0}, divisor = 1;
  if (!off->binary) mesh_next_line(off->reader);
  for (uint32_t i = 0; i < off->dimensions; i++)
    if (!next_coordinate(off, &at[i], job)) return false;
  if (off->homogeneous && !next_coordinate(off, &divisor, job)) return false;
  if (divisor == 0)
    return fail(job, "vertex %zu is at infinity: its last coordinate is 0", solid->points.count);
  Vector point = {at[0] / divisor, at[1] / divisor, at[2] / divisor};
  return (list_push(&solid->points, point) || fail_memory(job)) &&
         skip_extras(off, off->extras, job);
}

static bool read_face(const Off *off, Solid *solid, Job *job) {
  uint32_t count, corner, colours = 0;
  if (!off->binary) mesh_next_line(off->reader);
  if (!next_count(off, &count, "a face", job)) return false;
  for (uint32_t i = 0; i < count; i++) {
    if (!next_count(off, &corner, "a vertex's number", job)) return false;
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return (solid_close_face(solid) || fail_memory(job)) &&
         (!off->binary || next_count(off, &colours, "", job)) && skip_extras(off, colours, job);
}

// Some files end with a list of the faces' sides, which has two numbers on a line.
static bool has_another_face(const Off *off) {
  MeshReader *reader = off->reader;
  if (off->binary) return reader->end - reader->rest >= 16;
  uint32_t number;
  return mesh_next_line(reader) && mesh_next_count(reader, &number) &&
         mesh_next_count(reader, &number) && mesh_next_count(reader, &number);
}

bool off_read(MeshReader *reader, Solid *solid, Job *job) {
  Off off = {reader, .dimensions = 3};
  uint32_t points, faces;
  if (!read_keyword(&off, job) || !next_in_header(&off, &points, job) ||
      !next_count(&off, &faces, "the numbers of vertices and faces", job) ||
      !skip_extras(&off, 1, job))
    return false;
  for (uint32_t i = 0; i < points; i++)
    if (!read_vertex(&off, solid, job)) return false;
  for (uint32_t i = 0; i < faces; i++)
    if (!read_face(&off, solid, job)) return false;
  return has_another_face(&off) ? mesh_surplus(reader, job) : solid_finish(solid, job);
}
