// A table's header: the first line that has both an x and a y, under some separator.
#pragma once

#include "base/job.h"
#include "base/names.h"

typedef enum {
  COLUMN_X,
  COLUMN_Y,
  COLUMN_ANGLE,
  COLUMN_LENGTH,
  COLUMN_STRENGTH,
  COLUMN_TYPE,
  COLUMN_SCENE,
  COLUMN_OBJECT,
  COLUMN_OTHER,
} Column;

extern const char *const column_names[COLUMN_OTHER];

typedef struct {
  char separator;
  LIST(Column) columns;
  Names others;  // the names of the columns that are only carried along
  int uses[COLUMN_OTHER];
  const char *body;  // what follows the header
  bool failed;       // memory ran out
} Header;

bool header_find(Header *header, const char *bytes, size_t size, const char *path, Job *job);
// The column that a cell names.
Column header_column(const char *cell);
void header_free(Header *header);

// The number of the line on which `at` lies.
size_t line_number(const char *start, const char *at);
