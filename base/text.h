// Building text, and reading numbers from it whatever the host program's locale.
#pragma once

#include <stdint.h>

#include "base/job.h"
#include "base/memory.h"

// All zeros is empty. After memory runs out, additions do nothing and `failed` stays set.
typedef struct {
  LIST(char) bytes;
  bool failed;
} Text;

void text_add_bytes(Text *text, const char *bytes, size_t count);
void text_add(Text *text, const char *string);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
void text_add_integer(Text *text, int64_t value);
// Rounds to at most 15 significant digits. NaN adds nothing.
void text_add_number(Text *text, double value, int digits);
// The shortest spelling that reads back as the same double.
void text_add_exact(Text *text, double value);
// A CSV cell that neither a parser nor a spreadsheet takes for anything but text.
void text_add_cell(Text *text, const char *string);
// Adds the string, in CSV's quotes if it holds any of the `special` characters.
void text_add_quoted(Text *text, const char *string, const char *special);
// A cell's text without the apostrophe that text_add_cell may have put in front.
const char *cell_unguarded(const char *cell);

// Adds a name to a list for a message, and counts it. A long list ends in "and so many more".
void text_add_to_list(Text *text, const char *name, size_t *count);

static inline void text_add_char(Text *text, char character) {
  if (!list_push(&text->bytes, character)) text->failed = true;
}

// The text so far, which the Text still owns; empty if it failed. Ending it can fail too, so read
// `failed` afterwards.
const char *text_string(Text *text);
// Hands the string to the caller, or fails with NULL.
char *text_release(Text *text, Job *job);
void text_free(Text *text);

// Reads a whole string as a decimal number, infinity or NaN.
bool number_parse(const char *string, double *value);

bool is_utf8(const char *string);
// The length of the no-break space, other wide space or byte-order mark that starts a string, or 0.
size_t unicode_blank(const char *string);
// The length of the UTF-8 byte-order mark that some programs start a file with, or 0.
size_t byte_order_mark(const char *bytes, size_t size);
// Rewrites whole UTF-16 that starts with a byte-order mark as UTF-8, and leaves anything else as it
// is. Fails only for lack of memory.
bool text_narrow(Text *text);
// The number of the line on which `at` lies.
size_t line_number(const char *start, const char *at);

// Finds, among names offered one by one, the nearest to a misspelt one.
typedef struct {
  const char *wanted, *best;
  size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);
// Says that there is no such `kind` of thing, and names the nearest, if any was offered. False.
bool nearest_refuse(const Nearest *nearest, const char *kind, Job *job);
