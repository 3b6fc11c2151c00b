#include "io/heading.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

// R and MATLAB turn the brackets and spaces of a heading into dots and underscores.
static const char PUNCTUATION[] = " \t\r\n()[]_.,/-:\"'";

const char *column_name(Column column, bool segments) {
  static const char *const names[][COLUMN_OTHER] = {
      {"x", "y", "", "", "angle", "length", "strength", "type", "scene", "object"},
      {"x1", "y1", "x2", "y2", "", "", "strength", "", "scene", "object"},
  };
  return names[segments][column];
}

static Unit unit_of_word(const char *word, size_t length) {
  // "Grad" is German for degrees, and the lone byte is the degree sign of Windows.
  static const char *const spellings[] = {
      [UNIT_DEGREES] = "deg degs degree degrees grad \u00b0 \u00ba \xb0 ",
      [UNIT_RADIANS] = "rad rads radian radians radiant radianes ",
      [UNIT_OTHER_ANGLE] = "mrad gon gradians turn turns rev cycles arcmin arcsec ",
      [UNIT_LENGTH] = "px pix pixel pixels ",
      "m ",
      "cm ",
      "mm ",
      "um \u00b5m \u03bcm micron microns ",
      "nm ",
      "inch ",
  };
  for (Unit unit = UNIT_DEGREES; unit < LENGTH(spellings); unit++)
    for (const char *at = spellings[unit]; *at; at = strchr(at, ' ') + 1)
      if (strncasecmp(at, word, length) == 0 && at[length] == ' ') return unit;
  return UNIT_NONE;
}

// The first unit among the words. Sets `alone` if no other word but "in" is there.
static Unit find_unit(const char *text, bool *alone) {
  Unit unit = UNIT_NONE;
  int words = 0;
  for (size_t length; *(text += strspn(text, PUNCTUATION)); text += length) {
    length = strcspn(text, PUNCTUATION);
    words += length != 2 || strncasecmp(text, "in", 2) != 0;
    unit = unit ?: unit_of_word(text, length);
  }
  *alone = words == 1;
  return unit;
}

Unit unit_read(const char *text) {
  bool alone;
  Unit unit = find_unit(text, &alone);
  return alone ? unit : UNIT_NONE;
}

static const char *skip(const char *text, const char *characters) {
  for (size_t blank = 1; blank; text += blank) {
    text += strspn(text, characters);
    blank = unicode_blank(text);
  }
  return text;
}

// NumPy starts a header with "# ", and people add units, as in "x (px)".
Heading heading_read(const char *cell, bool segments) {
  cell = skip(cell, "#% \t\r\n\"'");
  for (Column column = 0; column < COLUMN_OTHER; column++) {
    const char *name = column_name(column, segments);
    if (!*name || strncasecmp(cell, name, strlen(name)) != 0) continue;
    const char *after = cell + strlen(name), *rest = skip(after, " \t\r\n\"'");
    bool alone;
    Unit unit = find_unit(rest, &alone);
    if (!*rest || *rest == '(' || *rest == '[') return (Heading){column, unit};
    bool apart = strchr(PUNCTUATION, *after) || *after & 0x80;
    if (unit && alone && apart && column <= COLUMN_LENGTH) return (Heading){column, unit, true};
  }
  return (Heading){COLUMN_OTHER};
}
