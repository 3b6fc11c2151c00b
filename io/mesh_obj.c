// OBJ: `v` adds a vertex, `f` a face and `l` a wire. Nothing else shapes a drawing.
// A vertex's fourth number is a weight for curves, or the start of a colour, and does not move it.
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "io/mesh_reader.h"

// A backslash joins a vertex's, a face's or a wire's line to the next. One that ends a comment or a
// name is part of a Windows path.
static void join_lines(char *text) {
  for (char *line = text; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n")) {
    if (!strchr("vfl", *line)) continue;
    while (*(line += strcspn(line, "\\#\r\n")) == '\\') {
      size_t blanks = strspn(++line, " \t");
      size_t ending = strncmp(line + blanks, "\r\n", 2) == 0 ? 2 : line[blanks] == '\n';
      if (ending) memset(line - 1, ' ', 1 + blanks + ending);
    }
  }
}

// Vertices count from 1, or back from the latest. Texture and normal follow a slash.
static bool next_corner(MeshReader *reader, const Solid *solid, uint32_t *corner) {
  char *word = mesh_next_word(reader);
  word[strcspn(word, "/")] = '\0';
  double number;
  return number_parse(word, &number) &&
         number_to_count(number < 0 ? (double)solid->points.count + number : number - 1, corner);
}

// A wire is a face of two corners for each of its stretches.
static bool read_corners(MeshReader *reader, bool wire, Solid *solid, Job *job) {
  uint32_t corner = 0;
  for (size_t count = 0; count < 2 || *reader->line; count++) {
    if (wire && count > 1 && !(solid_close_face(solid) && list_push(&solid->corners, corner)))
      return fail_memory(job);
    if (!next_corner(reader, solid, &corner))
      return mesh_expected(reader, "a vertex's number", job);
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return solid_close_face(solid) || fail_memory(job);
}

static bool read_statement(MeshReader *reader, Solid *solid, Job *job) {
  const char *keyword = mesh_next_word(reader);
  if (strcmp(keyword, "v") == 0) return mesh_next_point(reader, solid, job);
  if (strcmp(keyword, "curv") == 0 || strcmp(keyword, "surf") == 0)
    return fail(job, "line %zu: free-form curves and surfaces are not read; export them as a mesh",
                reader->line_number);
  bool wire = strcmp(keyword, "l") == 0;
  return (!wire && strcmp(keyword, "f") != 0) || read_corners(reader, wire, solid, job);
}

static bool uses_last_point(const Solid *solid) {
  for (size_t i = 0; i < solid->corners.count; i++)
    if (solid->corners.at[i] + 1 == solid->points.count) return true;
  return false;
}

// On a closed surface every side has a twin, and their hashes cancel.
static bool is_closed(const Solid *solid) {
  uint64_t unpaired = 0;
  for (const Face *face = solid->faces.at; face < solid->faces.at + solid->faces.count; face++)
    for (uint32_t i = 0; i < face->count; i++) {
      uint32_t a = solid->corners.at[face->first + i],
               b = solid->corners.at[face->first + (i + 1) % face->count];
      if (a != b) unpaired ^= scramble_pair(MIN(a, b), MAX(a, b));
    }
  return !unpaired;
}

// OBJ has no counts and no last word, so only a loose end shows that a file was cut short.
bool obj_read(MeshReader *reader, Solid *solid, Job *job) {
  if (reader->rest + strlen(reader->rest) != reader->end)
    return fail(job, "this is not a whole OBJ mesh: it is damaged, or is not UTF-8 text");
  bool ends_line = reader->end[-1] == '\n' || reader->end[-1] == '\r';
  join_lines(reader->rest);
  while (mesh_next_line(reader))
    if (!read_statement(reader, solid, job) || !mesh_progress(reader, job)) return false;
  bool loose = !uses_last_point(solid);
  if (!solid_finish(solid, job)) return false;
  return ends_line || (!loose && is_closed(solid)) ||
         fail(job,
              "this OBJ file seems cut short: it stops within a line, and %s; if it is whole, "
              "end it with a line break",
              loose ? "no face has its last vertex" : "its surface has a hole");
}
