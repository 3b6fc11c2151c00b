// A table's header: the first line that names a point or a segment, under some separator.
#pragma once

#include "base/job.h"
#include "base/names.h"

typedef enum {
  COLUMN_X,
  COLUMN_Y,
  COLUMN_X2,
  COLUMN_Y2,
  COLUMN_ANGLE,
  COLUMN_LENGTH,
  COLUMN_STRENGTH,
  COLUMN_TYPE,
  COLUMN_SCENE,
  COLUMN_OBJECT,
  COLUMN_OTHER,
} Column;

typedef struct {
  char separator;
  bool segments;
  bool radians;  // its angles are not in degrees
  LIST(Column) columns;
  Names others;  // the names of the columns that are only carried along
  int uses[COLUMN_OTHER];
  const char *body;  // what follows the header
  bool failed;       // memory ran out
} Header;

bool header_find(Header *header, const char *bytes, size_t size, const char *path, Job *job);
// The column that a cell names.
Column header_column(const Header *header, const char *cell);
// Empty if this kind of table has no such column.
const char *header_name(const Header *header, Column column);

// The columns that every row must fill are those up to this one.
static inline Column header_last_place(const Header *header) {
  return header->segments ? COLUMN_Y2 : COLUMN_Y;
}

void header_free(Header *header);
