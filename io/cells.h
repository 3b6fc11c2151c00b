// Text as records of cells. A quotation mark is special only at the start of a cell.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// As a separator, this stands for any run of spaces and tabs.
enum { BLANKS = ' ' };

// `cell` ends in a null, and may be changed. Between blanks, it is NULL for each spare one.
typedef void TakeCell(void *cell, size_t size, void *context);
// Called at each carriage return and each line feed outside quotes, and after an unended record.
typedef void EndRecord(int line_break, void *context);

// Fails only for lack of memory. `end_record` may be NULL.
bool cells_split(const char *start, const char *end, char separator, TakeCell *take,
                 EndRecord *end_record, void *context);

typedef struct {
  const char *end;   // of the whole records
  const char *next;  // where to go on: beyond `end` if a comment with loose quotes lies there
  bool stray;        // the line at `end` has a quoted cell that is not closed as it should be
} Cut;

// Takes records from `start` up to the one that holds `least`, or up to a loose quotation mark.
Cut cells_cut(const char *start, const char *least, const char *end, char separator);

// The start of the line after the one that holds `at`, or `end`.
const char *next_line(const char *at, const char *end);

static inline bool is_comment_mark(char character) { return character == '#' || character == '%'; }
