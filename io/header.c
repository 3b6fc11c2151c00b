#include "io/header.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "io/cells.h"

enum { MOST_TITLE_LINES = 1000, LONGEST_RECORD = 1 << 20, SAMPLED_ROWS = 100 };

static const char SEPARATORS[] = ",;\t| ";

// Titles and comments can look like a header, so candidates compete until a row is reached.
typedef struct {
  const char *start, *end;
  Names cells;       // of the record last read
  const char *next;  // what follows that record
  bool joins_units;  // "(mm)" belongs to the cell before it
  bool failed;       // memory ran out
  Header best;
  const char *likeliest, *missing;  // the line that came nearest to a header, and what it lacks
  size_t most_known;
} Finder;

static void take_cell(void *bytes, size_t size, void *context) {
  (void)size;
  Finder *finder = context;
  Names *cells = &finder->cells;
  const char *cell = bytes;
  if (!cell) return;
  Text joined = {0};
  const char *last = names_count(cells) ? names_at(cells, names_count(cells) - 1) : NULL;
  if (finder->joins_units && last && strlen(last) < LONGEST_NAME &&
      (*cell == '(' || *cell == '[' || (strpbrk(last, "([") && !strpbrk(last, ")]")))) {
    text_format(&joined, "%s %s", last, cell);
    names_truncate(cells, names_count(cells) - 1);
    cell = text_string(&joined);
  }
  finder->failed |= joined.failed || !names_append(cells, cell);
  text_free(&joined);
}

static size_t read_record(Finder *finder, const char *line, char separator) {
  const char *end = line + MIN(finder->end - line, LONGEST_RECORD);
  finder->next = cells_cut(line, line, end, separator).next;
  names_truncate(&finder->cells, 0);
  finder->failed |= !cells_split(line, finder->next, separator, take_cell, NULL, finder);
  return names_count(&finder->cells);
}

static size_t known_columns(const Header *header) {
  return header->columns.count - names_count(&header->others);
}

static const char *missing_place(const Header *header) {
  for (Column column = 0; column <= header_last_place(header); column++)
    if (!header->uses[column]) return header_name(header, column);
  return NULL;
}

static void name_columns(Finder *finder, Header *header) {
  bool plain[COLUMN_OTHER + 1] = {0};
  for (size_t i = 0; i < names_count(&finder->cells); i++) {
    Heading heading = heading_read(names_at(&finder->cells, i), header->segments);
    plain[heading.column] |= !heading.loose;
  }
  for (size_t i = 0; i < names_count(&finder->cells); i++) {
    const char *cell = names_at(&finder->cells, i);
    Heading heading = heading_read(cell, header->segments);
    Column column = heading.loose && plain[heading.column] ? COLUMN_OTHER : heading.column;
    finder->failed |= !list_push(&header->columns, column);
    if (column == COLUMN_OTHER) {
      finder->failed |= !names_append(&header->others, cell_unguarded(cell));
    } else {
      header->uses[column]++;
      header->units[column] = heading.unit;
    }
    finder->failed |= !names_append(&header->headings, cell);
  }
}

// Passes over the start of "# columns: x, y" and, between blanks, of "# x y".
static const char *first_heading(const char *line, const char *end, char separator) {
  if (!is_comment_mark(*line)) return line;
  const char *text = line;
  while (text < end && (is_comment_mark(*text) || *text == ' ')) text++;
  const char *colon = text;
  while (colon < end && isalpha((unsigned char)*colon)) colon++;
  if (colon < end && *colon == ':') return colon + 1;
  return separator == BLANKS ? text : line;
}

static bool is_better(const Header *later, const Header *best) {
  if (!best->line) return true;
  bool commented = is_comment_mark(*later->line);
  if (commented != is_comment_mark(*best->line)) return !commented;
  if (!commented && later->separator != best->separator) return true;
  if (known_columns(later) != known_columns(best))
    return known_columns(later) > known_columns(best);
  return later->columns.count <= best->columns.count;
}

// Returns whether the line names a point or a segment.
static bool offer_line(Finder *finder, const char *line, char separator) {
  finder->joins_units = separator == BLANKS;
  read_record(finder, first_heading(line, finder->end, separator), separator);
  finder->joins_units = false;
  bool whole = false;
  for (int segments = 0; !whole && segments < 2; segments++) {
    Header header = {separator, segments, .line = line, .body = finder->next};
    name_columns(finder, &header);
    whole = !missing_place(&header);
    if (known_columns(&header) > finder->most_known) {
      finder->most_known = known_columns(&header);
      finder->likeliest = line;
      finder->missing = missing_place(&header);
    }
    if (whole && is_better(&header, &finder->best)) SWAP(header, finder->best);
    header_free(&header);
  }
  return whole;
}

static bool is_number(const char *cell) {
  return strpbrk(cell, "0123456789") && !cell[strspn(cell, "0123456789+-.,eE\u2212")];
}

static bool is_unit(const char *cell) { return unit_read(cell) != UNIT_NONE; }

// How many of the last record's coordinates pass the test, if its first `shift` cells are dropped.
static Column count_places(const Finder *finder, size_t shift, bool (*test)(const char *)) {
  const Header *header = &finder->best;
  Column count = 0;
  for (size_t i = 0; i < header->columns.count && i + shift < names_count(&finder->cells); i++)
    count += header->columns.at[i] <= header_last_place(header) &&
             test(names_at(&finder->cells, i + shift));
  return count;
}

// Takes in a line of units, if that is what lies right below the header.
static void take_units(Finder *finder) {
  Header *header = &finder->best;
  size_t count = read_record(finder, header->body, header->separator);
  if (count_places(finder, 0, is_unit) <= header_last_place(header)) return;
  if (header->separator == BLANKS && count != header->columns.count) return;
  for (size_t i = 0; i < MIN(count, header->columns.count); i++) {
    Column column = header->columns.at[i];
    if (column != COLUMN_OTHER && !header->units[column])
      header->units[column] = unit_read(names_at(&finder->cells, i));
  }
  header->body = finder->next;
}

// NumPy writes whatever header it is given, so the rows below may have another separator.
static bool is_row(Finder *finder, const char *line) {
  Header *header = &finder->best;
  size_t count = read_record(finder, line, header->separator);
  Column numbers = count_places(finder, 0, is_number);
  if (count > header->columns.count) numbers = MAX(numbers, count_places(finder, 1, is_number));
  if (numbers > header_last_place(header)) return true;
  if (is_comment_mark(*line)) return false;
  for (const char *other = SEPARATORS; *other && count < header->columns.count; other++)
    if ((is_comment_mark(*header->line) || (header->separator == '\t' && *other == BLANKS)) &&
        read_record(finder, line, *other) == header->columns.count &&
        count_places(finder, 0, is_number) > header_last_place(header)) {
      header->separator = *other;
      return true;
    }
  return numbers;
}

// Returns the first row below the best header, or NULL.
static const char *search(Finder *finder, const char *separators) {
  Header *best = &finder->best;
  const char *line = finder->start;
  for (int lines = 0; line < finder->end && lines < MOST_TITLE_LINES; lines++) {
    if (best->line && is_row(finder, line)) return line;
    for (const char *at = separators; *at && !offer_line(finder, line, *at);) at++;
    if (best->line == line) take_units(finder);
    line = best->line == line ? best->body : next_line(line, finder->end);
  }
  return NULL;
}

// R and pandas give the rows' names no heading. A spare cell could also be a stray separator or a
// last column with no heading, so the names must count the rows, or be quoted and all differ.
static bool has_row_names(Finder *finder, const char *line) {
  const Header *header = &finder->best;
  size_t width = header->columns.count + 1, rows = 0;
  bool quoted = *header->line == '"', counted = true, filled = false;
  double first = 0, number = 0;
  Names seen = {0};
  for (; rows < SAMPLED_ROWS && line < finder->end; rows++, line = finder->next) {
    if (read_record(finder, line, header->separator) != width) break;
    const char *name = names_at(&finder->cells, 0);
    uint32_t place = 0;
    finder->failed |= !names_intern(&seen, name, &place);
    quoted &= *line == '"' && place == rows;
    counted &= number_parse(name, &number);
    if (!rows) first = number;
    counted &= (first == 0 || first == 1) && number == first + (double)rows;
    filled |= *names_at(&finder->cells, width - 1) != '\0';
  }
  names_free(&seen);
  return filled && (quoted || (counted && rows > 2));
}

static void add_row_names(Finder *finder) {
  Header *header = &finder->best;
  Names others = {0};
  bool ok = list_push(&header->columns, COLUMN_OTHER) && names_append(&others, "");
  for (size_t i = 0; ok && i < names_count(&header->others); i++)
    ok = names_append(&others, names_at(&header->others, i));
  SWAP(others, header->others);
  names_free(&others);
  memmove(header->columns.at + 1, header->columns.at, (header->columns.count - 1) * sizeof(Column));
  header->columns.at[0] = COLUMN_OTHER;
  header->row_names = true;
  finder->failed |= !ok;
}

// Counts the last record's cells that are not empty, and finds where the last of them lies.
static size_t count_filled(const Finder *finder, size_t *last) {
  size_t filled = 0;
  for (size_t i = 0; i < names_count(&finder->cells); i++)
    if (*names_at(&finder->cells, i)) {
      filled++;
      *last = i;
    }
  return filled;
}

// People line columns up with as many tabs as it takes. Then every row has a value for each
// heading, but not always below it. A row that is as wide as the header, or that fills a first
// column with no heading, merely has empty cells.
static bool is_padded_with_tabs(Finder *finder, const char *line) {
  size_t last_heading = 0, last = 0;
  if (finder->best.separator != '\t') return false;
  size_t width = read_record(finder, finder->best.line, '\t');
  size_t headings = count_filled(finder, &last_heading);
  bool shifted = false;
  for (int rows = 0; rows < SAMPLED_ROWS && line < finder->end; rows++, line = finder->next) {
    size_t count = read_record(finder, line, '\t'), filled = count_filled(finder, &last);
    if (!filled || is_comment_mark(*line)) continue;
    if (filled != headings || (*finder->best.line == '\t' && *line != '\t')) return false;
    shifted |= last != last_heading && count != width;
  }
  return shifted;
}

// Blanks come last, since any title that mentions x and y would pass for a header between them.
static void find_layout(Finder *finder) {
  const char *row = search(finder, ",;\t|");
  if (!row || is_padded_with_tabs(finder, row)) {
    Header marked = finder->best;
    finder->best = (Header){0};
    row = search(finder, " ");
    if (!row && marked.line) SWAP(marked, finder->best);
    header_free(&marked);
  }
  if (!row) return;
  if (has_row_names(finder, row)) add_row_names(finder);
  finder->best.bare_na =
      *finder->best.line == '"' && !memmem(row, (size_t)(finder->end - row), "\"NA\"", 4);
}

static bool check_columns(const Header *header, Job *job) {
  const char *seen[COLUMN_OTHER] = {0};
  Column measured = COLUMN_OTHER;  // the last that has a unit of distance
  for (size_t i = 0; i < names_count(&header->headings); i++) {
    Column column = header->columns.at[i + header->row_names];
    const char *heading = names_at(&header->headings, i);
    if (column == COLUMN_OTHER) continue;
    if (seen[column])
      return fail(job, "there are two columns named '%s': '%s' and '%s'; rename one",
                  header_name(header, column), seen[column], heading);
    seen[column] = heading;
    if (!header->units[column] || column == COLUMN_ANGLE || column > COLUMN_LENGTH) continue;
    if (measured != COLUMN_OTHER && header->units[column] != header->units[measured])
      return fail(job, "the columns '%s' and '%s' are in different units; convert one",
                  seen[measured], heading);
    measured = column;
  }
  return header->units[COLUMN_ANGLE] < UNIT_OTHER_ANGLE ||
         fail(job, "angles must be in degrees or radians, as `angle (deg)` or `angle (rad)`");
}

bool header_find(Header *header, const char *bytes, size_t size, const char *path, Job *job) {
  Finder finder = {bytes + byte_order_mark(bytes, size), bytes + size};
  find_layout(&finder);
  names_free(&finder.cells);
  *header = finder.best;
  if (finder.failed) return fail_memory(job);
  if (header->line)
    return check_columns(header, job) ||
           fail_at(job, "%s:%zu", path, line_number(bytes, header->line));
  if (finder.likeliest)
    return fail(job, "%s:%zu: the header has no column '%s'", path,
                line_number(bytes, finder.likeliest), finder.missing);
  return fail(job,
              "%s:1: no header names the columns x and y, or x1, y1, x2 and y2; add a first line "
              "that does, such as `object,x,y`",
              path);
}

void header_free(Header *header) {
  free(header->columns.at);
  names_free(&header->others);
  names_free(&header->headings);
  *header = (Header){0};
}
