#include "io/mesh_reader.h"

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

bool mesh_next_bits(MeshReader *reader, size_t width, bool big_endian, uint64_t *bits, Job *job) {
  if ((size_t)(reader->end - reader->rest) < width)
    return fail(job, "this is not a whole %s mesh: it ends before its last element",
                reader->format);
  *bits = 0;
  for (size_t i = 0; i < width; i++)
    *bits |= (uint64_t)(uint8_t)*reader->rest++ << 8 * (big_endian ? width - 1 - i : i);
  return true;
}

bool mesh_progress(MeshReader *reader, Job *job) {
  enum { BYTES_BETWEEN_REPORTS = 1 << 20 };
  size_t done = (size_t)(reader->rest - reader->start);
  if (done < reader->reported + BYTES_BETWEEN_REPORTS) return true;
  reader->reported = done;
  return job_progress(job, "reading", done, (size_t)(reader->end - reader->start));
}

bool mesh_surplus(const MeshReader *reader, Job *job) {
  return fail(job, "this %s file holds more than its header counts; export it again",
              reader->format);
}
