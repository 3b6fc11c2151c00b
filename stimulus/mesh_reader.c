#include "stimulus/mesh_reader.h"

#include <string.h>

#include "base/text.h"

static const char SPACES[] = " \t";

bool mesh_next_line(MeshReader *reader) {
  while (*reader->rest) {
    char *line = reader->rest, *stop = line + strcspn(line, "\r\n");
    reader->rest = stop + (strncmp(stop, "\r\n", 2) == 0 ? 2 : *stop != '\0');
    reader->line_number++;
    *stop = '\0';
    line[strcspn(line, "#")] = '\0';
    reader->line = line + strspn(line, SPACES);
    if (*reader->line) return true;
  }
  reader->line = reader->end;
  return false;
}

char *mesh_next_word(MeshReader *reader) {
  char *word = reader->line, *stop = word + strcspn(word, SPACES);
  reader->line = stop + strspn(stop, SPACES);
  *stop = '\0';
  return word;
}

// Some exporters follow their locale, and write decimal commas.
bool mesh_next_number(MeshReader *reader, double *value) {
  char *word = mesh_next_word(reader), *comma = strchr(word, ',');
  if (comma) *comma = '.';
  return number_parse(word, value);
}

bool number_to_count(double number, uint32_t *count) {
  return number >= 0 && number <= UINT32_MAX && (*count = (uint32_t)number) == number;
}

bool mesh_next_count(MeshReader *reader, uint32_t *count) {
  double value;
  return mesh_next_number(reader, &value) && number_to_count(value, count);
}

bool mesh_next_point(MeshReader *reader, Solid *solid, Job *job) {
  Vector at;
  if (!mesh_next_number(reader, &at.x) || !mesh_next_number(reader, &at.y) ||
      !mesh_next_number(reader, &at.z))
    return mesh_expected(reader, "a vertex's three coordinates", job);
  return list_push(&solid->points, at) || fail_memory(job);
}

bool mesh_expected(const MeshReader *reader, const char *what, Job *job) {
  if (!*reader->rest && !*reader->line)
    return fail(job, "this is not a whole %s mesh: it ends without %s", reader->format, what);
  return fail(job, "line %zu: this %s file should have %s here", reader->line_number,
              reader->format, what);
}
