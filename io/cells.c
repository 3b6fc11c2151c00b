#include "io/cells.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

bool cells_split(const char *start, const char *end, char separator, TakeCell *take,
                 EndRecord *end_record, void *context) {
  struct csv_parser parser;
  csv_init(&parser,
           CSV_APPEND_NULL | CSV_REPALL_NL | (separator == BLANKS ? CSV_EMPTY_IS_NULL : 0));
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, 1 << 16);
  bool ok = true;
  while (ok && start < end) {
    // libcsv takes one separator, so among blanks it is given a space for each tab.
    const char *tab = separator == BLANKS ? memchr(start, '\t', (size_t)(end - start)) : NULL;
    size_t size = (size_t)((tab ?: end) - start);
    ok = csv_parse(&parser, start, size, take, end_record, context) == size &&
         (!tab || csv_parse(&parser, " ", 1, take, end_record, context) == 1);
    start = tab ? tab + 1 : end;
  }
  ok = ok && csv_fini(&parser, take, end_record, context) == 0;
  csv_free(&parser);
  return ok;
}

static bool is_break(char character) { return character == '\n' || character == '\r'; }

const char *next_line(const char *at, const char *end) {
  while (at < end && !is_break(*at)) at++;
  if (end - at > 1 && at[0] == '\r' && at[1] == '\n') at++;
  return at + (at < end);
}

// Whether only padding lies between `at` and the edge of its cell, in the direction of `step`.
static bool at_edge(const char *at, const char *last, int step, char separator) {
  while (at != last) {
    at += step;
    if (*at == separator || is_break(*at)) return true;
    if (*at != ' ' && *at != '\t') return false;
    if (separator == BLANKS) return true;
  }
  return true;
}

// NULL if there is none. Sets `spans` if the cell holds a line break.
static const char *closing_quote(const char *opening, const char *end, bool *spans) {
  for (const char *at = opening + 1; at < end; at++) {
    *spans |= is_break(*at);
    if (*at != '"') continue;
    if (at + 1 == end || at[1] != '"') return at;
    at++;
  }
  return NULL;
}

Cut cells_cut(const char *start, const char *least, const char *end, char separator) {
  const char *stop = next_line(least, end), *quote, *spanned = start;
  for (const char *at = start; (quote = memchr(at, '"', (size_t)(stop - at)));) {
    at = quote + 1;
    if (!at_edge(quote, start, -1, separator)) continue;
    bool spans = false;
    const char *closing = closing_quote(quote, end, &spans);
    bool sound = closing && at_edge(closing, end - 1, 1, separator);
    if (!sound || spans) {
      const char *line = quote;
      while (line > spanned && !is_break(line[-1])) line--;
      // A name such as "#1" starts a row, not a comment.
      if (is_comment_mark(*line) && !isdigit((unsigned char)line[1]))
        return (Cut){line, next_line(quote, end)};
      if (!sound) return (Cut){line, next_line(quote, end), true};
      spanned = closing;
    }
    at = closing + 1;
    if (at >= stop) stop = next_line(at, end);
  }
  return (Cut){stop, stop};
}
