#include "stimulus/header.h"

#include <csv.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { MOST_TITLE_LINES = 1000, LONGEST_HEADER = 1 << 20 };

static const char SEPARATORS[] = ",;\t|";

const char *header_name(const Header *header, Column column) {
  static const char *const names[][COLUMN_OTHER] = {
      {"x", "y", "", "", "angle", "length", "strength", "type", "scene", "object"},
      {"x1", "y1", "x2", "y2", "", "", "strength", "", "scene", "object"},
  };
  return names[header->segments][column];
}

// NumPy starts a header with "# ", and people add units, as in "x (px)".
Column header_column(const Header *header, const char *cell) {
  cell += strspn(cell, "# \t");
  size_t length = strcspn(cell, "([");
  while (length && cell[length - 1] == ' ') length--;
  for (Column column = 0; length && column < COLUMN_OTHER; column++) {
    const char *name = header_name(header, column);
    if (strlen(name) == length && strncasecmp(cell, name, length) == 0) return column;
  }
  return COLUMN_OTHER;
}

static void take_cell(void *cell, size_t size, void *context) {
  (void)size;
  Header *header = context;
  Column column = header_column(header, cell);
  header->failed |= !list_push(&header->columns, column);
  header->radians |=
      column == COLUMN_ANGLE && (strcasestr(cell, "(rad") || strcasestr(cell, "[rad"));
  if (column == COLUMN_OTHER)
    header->failed |= !names_append(&header->others, cell);
  else
    header->uses[column]++;
}

// Returns how many of the known columns the line names.
static int try_line(Header *header, const char *line, size_t size, char separator, bool segments) {
  header_free(header);
  header->separator = separator;
  header->segments = segments;
  struct csv_parser parser;
  csv_init(&parser, CSV_APPEND_NULL);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_parse(&parser, line, MIN(size, (size_t)LONGEST_HEADER), take_cell, NULL, header);
  csv_fini(&parser, take_cell, NULL, header);
  csv_free(&parser);
  return (int)(header->columns.count - names_count(&header->others));
}

static bool check_uses(const Header *header, Job *job) {
  if (header->failed) return fail_memory(job);
  for (Column column = 0; column < COLUMN_OTHER; column++)
    if (header->uses[column] > 1)
      return fail(job, "there are two columns named '%s'", header_name(header, column));
  return true;
}

static const char *missing_place(const Header *header) {
  for (Column column = 0; column <= header_last_place(header); column++)
    if (!header->uses[column]) return header_name(header, column);
  return NULL;
}

bool header_find(Header *header, const char *bytes, size_t size, const char *path, Job *job) {
  const char *line = bytes, *end = bytes + size, *likeliest = NULL, *missing = NULL;
  line += byte_order_mark(bytes, size);
  for (int lines = 0, most_known = 0; line < end && lines < MOST_TITLE_LINES; lines++) {
    const char *stop = line;
    while (stop < end && *stop != '\n' && *stop != '\r') stop++;
    for (size_t way = 0; way < 2 * strlen(SEPARATORS); way++) {
      int known = try_line(header, line, (size_t)(stop - line), SEPARATORS[way / 2], way % 2);
      header->body = stop;
      if (!missing_place(header))
        return check_uses(header, job) || fail_at(job, "%s:%zu", path, line_number(bytes, line));
      if (known > most_known) {
        most_known = known;
        likeliest = line;
        missing = missing_place(header);
      }
    }
    line = stop + (stop < end);
  }
  if (likeliest)
    return fail(job, "%s:%zu: the header has no column '%s'", path, line_number(bytes, likeliest),
                missing);
  return fail(job,
              "%s:1: no header names the columns x and y, or x1, y1, x2 and y2, between commas, "
              "semicolons or tabs",
              path);
}

void header_free(Header *header) {
  free(header->columns.at);
  names_free(&header->others);
  *header = (Header){0};
}
