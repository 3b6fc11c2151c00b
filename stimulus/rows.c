#include "stimulus/rows.h"

#include <csv.h>
#include <string.h>

#include "base/drawing.h"
#include "base/text.h"

// The row being read. Its text cells are kept until it is known whether it starts a run.
typedef struct {
  Rows *rows;
  Job *job;
  bool failed, quoted;
  int last_break;
  size_t cell, filled, breaks;
  bool commented;
  Feature feature, far_end;
  unsigned numbers;  // a bit for each numeric column that had a value
  Column bad;
  Text scene, object, others, bad_text;
} Reader;

static void keep(Text *text, const char *cell, size_t size) {
  text_add_bytes(text, cell, size + 1);
}

static const char *kept(const Text *text) { return text->bytes.count ? text->bytes.at : ""; }

static void note_mark(Reader *reader, Mark mark) {
  if (!reader->rows->mark_lines[mark]) reader->rows->mark_lines[mark] = reader->rows->line;
}

// Spreadsheets write decimal commas, and word processors a longer minus sign.
static bool parse_local_number(Reader *reader, const char *cell, double *value) {
  char plain[64];
  bool long_minus = strncmp(cell, "\xe2\x88\x92", 3) == 0;
  if (!memccpy(plain, cell + (long_minus ? 2 : 0), '\0', sizeof plain)) return false;
  if (long_minus) plain[0] = '-';
  char *comma = strchr(plain, ','), *digits = plain + strspn(plain, "+-");
  if (comma) *comma = '.';
  if (!number_parse(plain, value)) return false;
  bool doubtful = comma && comma - digits <= 3 && *digits > '0' && strlen(comma) == 4 &&
                  strspn(comma + 1, "0123456789") == 3;
  if (comma) note_mark(reader, doubtful ? MARK_DOUBTFUL_COMMA : MARK_COMMA);
  return true;
}

static float angle_in_degrees(const Header *header, double angle) {
  return (float)(header->radians ? degrees(fmod(angle, 2 * M_PI)) : fmod(angle, 360));
}

static void take_number(Reader *reader, Column column, const char *cell, size_t size) {
  double value;
  bool read = number_parse(cell, &value);
  if (read && !reader->rows->mark_lines[MARK_POINT] && strchr(cell, '.'))
    note_mark(reader, MARK_POINT);
  if (RARELY(!(read || parse_local_number(reader, cell, &value)) || !isfinite(value))) {
    if (reader->bad == COLUMN_OTHER) {
      reader->bad = column;
      keep(&reader->bad_text, cell, size);
    }
    return;
  }
  Feature *feature = &reader->feature;
  reader->numbers |= 1U << column;
  switch (column) {
    case COLUMN_X: feature->x = value; break;
    case COLUMN_Y: feature->y = value; break;
    case COLUMN_X2: reader->far_end.x = value; break;
    case COLUMN_Y2: reader->far_end.y = value; break;
    case COLUMN_ANGLE: feature->angle = angle_in_degrees(reader->rows->header, value); break;
    case COLUMN_LENGTH: feature->length = (float)CLAMP(value, -1, 1e38); break;
    default: feature->strength = (float)CLAMP(value, -1, 1e38);
  }
}

// libcsv trims plain spaces outside quotes. These are the ones inside, and no-break spaces.
static char *trimmed(char *cell, size_t *size) {
  const char *no_break = "\xc2\xa0";
  char *end = cell + *size;
  while (cell < end && (*cell == ' ' || strncmp(cell, no_break, 2) == 0))
    cell += *cell == ' ' ? 1 : 2;
  while (cell < end && (end[-1] == ' ' || (end - cell > 1 && memcmp(end - 2, no_break, 2) == 0)))
    end -= end[-1] == ' ' ? 1 : 2;
  *end = '\0';
  *size = (size_t)(end - cell);
  return cell;
}

static void take_cell(void *bytes, size_t size, void *context) {
  Reader *reader = context;
  const Header *header = reader->rows->header;
  char *cell = bytes;
  if (RARELY(size && (reader->quoted || (cell[0] | cell[size - 1]) & 0x80))) {
    reader->breaks += line_number(cell, cell + size) - 1;
    cell = trimmed(cell, &size);
  }
  size_t at = reader->cell++;
  if (at == 0) reader->commented = *cell == '#';
  if (size) reader->filled = reader->cell;
  if (at >= header->columns.count) return;
  Column column = header->columns.at[at];
  if (column == COLUMN_OTHER)
    keep(&reader->others, cell, size);
  else if (column == COLUMN_SCENE)
    keep(&reader->scene, cell, size);
  else if (column == COLUMN_OBJECT)
    keep(&reader->object, cell, size);
  else if (column == COLUMN_TYPE)
    reader->feature.type = feature_type(cell);
  else if (size)
    take_number(reader, column, cell, size);
}

static bool check_row(const Reader *reader, Job *job) {
  const Header *header = reader->rows->header;
  if (reader->filled > header->columns.count)
    return fail(
        job, "the row has %zu cells, but the header has %zu%s", reader->filled,
        header->columns.count,
        header->separator == ',' ? "; a name or a number with a comma in it needs quotes" : "");
  if (reader->bad != COLUMN_OTHER)
    return fail(job, "column '%s': '%.40s' is not a finite number",
                header_name(header, reader->bad), kept(&reader->bad_text));
  for (Column column = COLUMN_X; column <= header_last_place(header); column++)
    if (!(reader->numbers >> column & 1))
      return fail(job, "column '%s' is empty", header_name(header, column));
  Column naming = header->uses[COLUMN_SCENE] ? COLUMN_SCENE : COLUMN_OBJECT;
  if (header->uses[naming] && !*kept(naming == COLUMN_SCENE ? &reader->scene : &reader->object))
    return fail(job, "column '%s' is empty; every row must name its %s",
                header_name(header, naming), header_name(header, naming));
  return feature_check(&reader->feature, job) &&
         (!header->segments || feature_check(&reader->far_end, job));
}

static bool start_run(Reader *reader) {
  Rows *rows = reader->rows;
  Run run = {rows->features.count, 0, names_count(&rows->strings), rows->line};
  if (!list_push(&rows->runs, run) || !names_append(&rows->strings, kept(&reader->scene)) ||
      !names_append(&rows->strings, kept(&reader->object)))
    return false;
  for (size_t i = 0, at = 0; i < names_count(&rows->header->others); i++) {
    const char *cell = at < reader->others.bytes.count ? reader->others.bytes.at + at : "";
    if (!names_append(&rows->strings, cell)) return false;
    at += strlen(cell) + 1;
  }
  return true;
}

static bool continues_run(const Reader *reader) {
  const Rows *rows = reader->rows;
  if (!rows->runs.count) return false;
  size_t names = rows->runs.at[rows->runs.count - 1].names;
  const char *scene = names_at(&rows->strings, names),
             *object = names_at(&rows->strings, names + 1);
  return (reader->scene.bytes.count ? strcmp(scene, reader->scene.bytes.at) == 0 : !*scene) &&
         (reader->object.bytes.count ? strcmp(object, reader->object.bytes.at) == 0 : !*object);
}

static bool add_features(Reader *reader) {
  Features *features = &reader->rows->features;
  if (!reader->rows->header->segments) return list_push(features, reader->feature);
  Feature ends[2] = {reader->feature, reader->feature};
  ends[1].x = reader->far_end.x;
  ends[1].y = reader->far_end.y;
  segment_aim(ends);
  return list_append(features, ends, 2);
}

static bool add_row(Reader *reader, Job *job) {
  Rows *rows = reader->rows;
  // Files that were joined end to end repeat their header.
  bool repeats_header = reader->bad != COLUMN_OTHER && !reader->numbers &&
                        header_column(rows->header, kept(&reader->bad_text)) == reader->bad;
  if (!reader->filled || repeats_header || (reader->commented && !reader->numbers)) return true;
  if (reader->scene.failed || reader->object.failed || reader->others.failed)
    return fail_memory(job);
  if (!check_row(reader, job)) return false;
  if (!(continues_run(reader) || start_run(reader)) || !add_features(reader))
    return fail_memory(job);
  rows->runs.at[rows->runs.count - 1].count += 1 + rows->header->segments;
  return true;
}

static void start_row(Reader *reader) {
  reader->cell = reader->filled = reader->breaks = reader->numbers = 0;
  reader->scene.bytes.count = reader->object.bytes.count = reader->others.bytes.count =
      reader->bad_text.bytes.count = 0;
  reader->feature = feature_at(0, 0);
  reader->bad = COLUMN_OTHER;
}

static void end_row(int line_break, void *context) {
  Reader *reader = context;
  bool ends_crlf = line_break == '\n' && reader->last_break == '\r' && !reader->cell;
  reader->failed = reader->failed || !add_row(reader, reader->job);
  if (!reader->failed) reader->rows->line += reader->breaks + !ends_crlf;
  reader->last_break = line_break;
  start_row(reader);
}

bool rows_parse(Rows *rows, Job *job) {
  size_t size = (size_t)(rows->end - rows->start);
  Reader reader = {rows, job, .quoted = memchr(rows->start, '"', size)};
  rows->line = 1;
  start_row(&reader);
  struct csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
  csv_set_delim(&parser, (unsigned char)rows->header->separator);
  csv_set_blk_size(&parser, 1 << 16);
  bool whole = csv_parse(&parser, rows->start, size, take_cell, end_row, &reader) == size &&
               csv_fini(&parser, take_cell, end_row, &reader) == 0;
  if (!whole && !reader.failed)
    job_set_error(job, "%s",
                  csv_error(&parser) == CSV_EPARSE ? "a quotation mark is stray, or is never closed"
                                                   : OUT_OF_MEMORY);
  csv_free(&parser);
  text_free(&reader.scene);
  text_free(&reader.object);
  text_free(&reader.others);
  text_free(&reader.bad_text);
  return whole && !reader.failed;
}

void rows_free(Rows *rows) {
  free(rows->features.at);
  free(rows->runs.at);
  names_free(&rows->strings);
}
