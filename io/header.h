// A table's header: the line above its first row that names a point or a segment, and the layout
// of the rows below it.
#pragma once

#include "base/job.h"
#include "base/names.h"
#include "io/heading.h"

typedef struct {
  char separator;  // of the rows
  bool segments;
  bool row_names;  // each row starts with a cell that has no heading, as R writes
  bool bare_na;    // the table quotes its text, as R does, so NA without quotes is no name
  Unit units[COLUMN_OTHER];
  LIST(Column) columns;
  Names headings;  // as they were written
  Names others;    // the names of the columns that are only carried along
  int uses[COLUMN_OTHER];
  const char *line, *body;  // the header, and what follows it
} Header;

bool header_find(Header *header, const char *bytes, size_t size, const char *path, Job *job);

static inline const char *header_name(const Header *header, Column column) {
  return column_name(column, header->segments);
}

// The columns that every row must fill are those up to this one.
static inline Column header_last_place(const Header *header) {
  return header->segments ? COLUMN_Y2 : COLUMN_Y;
}

void header_free(Header *header);
