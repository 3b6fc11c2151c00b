// What the text at the top of one column says: which column it is, and in what unit.
#pragma once

#include <stdbool.h>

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

// Each unit of length has a number of its own, from UNIT_LENGTH on.
typedef enum { UNIT_NONE, UNIT_DEGREES, UNIT_RADIANS, UNIT_OTHER_ANGLE, UNIT_LENGTH } Unit;

typedef struct {
  Column column;
  Unit unit;
  bool loose;  // the unit has no brackets, as in "x_mm", so a plainer heading takes precedence
} Heading;

Heading heading_read(const char *cell, bool segments);
// The unit, if the text is nothing but one, as "(mm)" is.
Unit unit_read(const char *text);
// Empty if this kind of table has no such column.
const char *column_name(Column column, bool segments);
