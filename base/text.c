#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

// Every one of these is exact as a double.
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum { EXACT_DIGITS = 15 };

void text_add_bytes(Text *text, const char *bytes, size_t count) {
  if (!list_append(&text->bytes, bytes, count)) text->failed = true;
}

void text_add(Text *text, const char *string) { text_add_bytes(text, string, strlen(string)); }

void text_format(Text *text, const char *format, ...) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), hosts = uselocale(plain);
  char *formatted;
  va_list arguments;
  va_start(arguments, format);
  int count = vasprintf(&formatted, format, arguments);
  va_end(arguments);
  uselocale(hosts);
  freelocale(plain);
  if (count < 0) {
    text->failed = true;
    return;
  }
  text_add_bytes(text, formatted, (size_t)count);
  free(formatted);
}

// Adds digits / 10^decimals.
static void add_decimal(Text *text, bool negative, uint64_t digits, int decimals) {
  enum { LONGEST = 32 };
  if (!list_reserve(&text->bytes, text->bytes.count + LONGEST)) {
    text->failed = true;
    return;
  }
  for (; decimals > 0 && digits % 10 == 0; decimals--) digits /= 10;
  char spelt[2 * LONGEST], *end = spelt + LONGEST, *at = end;
  for (int place = 0; place < decimals; place++, digits /= 10) *--at = (char)('0' + digits % 10);
  if (decimals) *--at = '.';
  do *--at = (char)('0' + digits % 10);
  while (digits /= 10);
  if (negative) *--at = '-';
  memcpy(text->bytes.at + text->bytes.count, at, LONGEST);
  text->bytes.count += (size_t)(end - at);
}

void text_add_integer(Text *text, int64_t value) {
  add_decimal(text, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

// printf takes as long over an answer's numbers as a search takes to find them.
void text_add_number(Text *text, double value, int digits) {
  double size = fabs(value);
  if (isnan(value)) return;
  if (size >= POWERS_OF_TEN[EXACT_DIGITS] || (size < 1e-6 && size > 0)) {
    text_format(text, "%.*g", digits, value);
    return;
  }
  int decimals = 0;
  while (size > 0 && size * POWERS_OF_TEN[decimals] < POWERS_OF_TEN[digits - 1]) decimals++;
  add_decimal(text, value < 0, (uint64_t)llrint(size * POWERS_OF_TEN[decimals]), decimals);
}

void text_add_exact(Text *text, double value) {
  size_t start = text->bytes.count;
  for (int digits = EXACT_DIGITS; digits <= 17; digits++) {
    text->bytes.count = start;
    text_format(text, "%.*g", digits, value);
    const char *spelt = text_string(text);
    double read;
    if (text->failed || (number_parse(spelt + start, &read) && read == value)) return;
  }
}

// Apostrophes in front are looked past, so that a name's own are told from the one that guards it.
static bool is_like_formula(const char *string) {
  while (*string == '\'') string++;
  return *string && strchr("=+-@\t\r", *string) && string[1];
}

static void add_quoted(Text *text, bool guarded, const char *string, const char *special) {
  bool quoted = strpbrk(string, special);
  if (quoted) text_add_char(text, '"');
  if (guarded) text_add_char(text, '\'');
  for (const char *at = string; *at; at++) {
    if (quoted && *at == '"') text_add_char(text, '"');
    text_add_char(text, *at);
  }
  if (quoted) text_add_char(text, '"');
}

void text_add_to_list(Text *text, const char *name, size_t *count) {
  enum { NAMED_AT_MOST = 20 };
  if (++*count <= NAMED_AT_MOST) {
    text_format(text, "%s%.32s", *count > 1 ? ", " : "", name);
    return;
  }
  if (*count > NAMED_AT_MOST + 1 && !text->failed)
    text->bytes.count -= (size_t)snprintf(NULL, 0, " and %zu more", *count - NAMED_AT_MOST - 1);
  text_format(text, " and %zu more", *count - NAMED_AT_MOST);
}

void text_add_quoted(Text *text, const char *string, const char *special) {
  add_quoted(text, false, string, special);
}

void text_add_cell(Text *text, const char *string) {
  double number;
  add_quoted(text, is_like_formula(string) && !number_parse(string, &number), string, ",\"\r\n");
}

const char *cell_unguarded(const char *cell) {
  return cell + (*cell == '\'' && is_like_formula(cell));
}

const char *text_string(Text *text) {
  text_add_char(text, '\0');
  if (text->failed) return "";
  text->bytes.count--;
  return text->bytes.at;
}

char *text_release(Text *text, Job *job) {
  text_string(text);
  char *string = text->bytes.at;
  if (text->failed) {
    free(string);
    string = NULL;
    (void)fail_memory(job);
  }
  *text = (Text){0};
  return string;
}

void text_free(Text *text) {
  free(text->bytes.at);
  *text = (Text){0};
}

// A short decimal is one exact integer over another, so one division rounds it as strtod would.
static bool parse_short_decimal(const char *string, double *value) {
  const char *start = string + (*string == '-'), *at = start;
  uint64_t digits = 0;
  for (; (unsigned)(*at - '0') < 10; at++) digits = digits * 10 + (unsigned)(*at - '0');
  const char *point = at, *fraction = at += *at == '.';
  for (; (unsigned)(*at - '0') < 10; at++) digits = digits * 10 + (unsigned)(*at - '0');
  ptrdiff_t count = (point - start) + (at - fraction);
  if (*at || count == 0 || count > EXACT_DIGITS) return false;
  *value =
      copysign((double)(int64_t)digits / POWERS_OF_TEN[at - fraction], (double)(string - start));
  return true;
}

bool number_parse(const char *string, double *value) {
  if (parse_short_decimal(string, value)) return true;
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  char *end;
  *value = strtod_l(string, &end, plain);
  freelocale(plain);
  return end > string && !*end && !strpbrk(string, "xX");
}

bool is_utf8(const char *string) {
  int32_t code;
  for (ssize_t size; *string; string += size)
    if ((size = utf8proc_iterate((const uint8_t *)string, (ssize_t)strnlen(string, 4), &code)) < 0)
      return false;
  return true;
}

size_t unicode_blank(const char *string) {
  enum { ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };
  int32_t code;
  ssize_t size = utf8proc_iterate((const uint8_t *)string, (ssize_t)strnlen(string, 4), &code);
  bool blank = size > 1 && (utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ||
                            code == ZERO_WIDTH_SPACE || code == BYTE_ORDER_MARK);
  return blank ? (size_t)size : 0;
}

size_t byte_order_mark(const char *bytes, size_t size) {
  return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool is_utf16(const char *bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

bool text_narrow(Text *text) {
  char *from = text->bytes.at;
  size_t left = text->bytes.count, room = left / 2 * 3;
  if (!is_utf16(from, left)) return true;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return errno != ENOMEM;
  Text narrow = {0};
  bool ok = list_reserve(&narrow.bytes, room);
  char *to = narrow.bytes.at;
  if (ok && iconv(converter, &from, &left, &to, &room) == 0) {
    narrow.bytes.count = (size_t)(to - narrow.bytes.at);
    SWAP(*text, narrow);
  }
  iconv_close(converter);
  text_free(&narrow);
  return ok;
}

size_t line_number(const char *start, const char *at) {
  size_t line = 1;
  for (const char *byte = start; byte < at; byte++)
    line += *byte == '\r' || (*byte == '\n' && (byte == start || byte[-1] != '\r'));
  return line;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// The number of letters to add, drop, change or swap, blind to case, over the first 63 bytes.
static size_t edit_distance(const char *a, const char *b) {
  uint8_t costs[64][64];
  size_t a_count = strnlen(a, 63), b_count = strnlen(b, 63);
  for (size_t i = 0; i <= a_count; i++)
    for (size_t j = 0; j <= b_count; j++) {
      size_t cost = MAX(i, j);
      if (i && j)
        cost = MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + 1,
                   costs[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        cost = MIN(cost, costs[i - 2][j - 2] + 1U);
      costs[i][j] = (uint8_t)cost;
    }
  return costs[a_count][b_count];
}

void nearest_offer(Nearest *nearest, const char *name) {
  // A name that holds the other, as "tile" in "tile_size", is nearer than its length suggests.
  bool held = strlen(name) > 3 && strlen(nearest->wanted) > 3 &&
              (strcasestr(name, nearest->wanted) || strcasestr(nearest->wanted, name));
  size_t distance = edit_distance(nearest->wanted, name) * (held ? 1 : 4) +
                    (strlen(name) != strlen(nearest->wanted));
  if (nearest->best && distance >= nearest->distance) return;
  nearest->best = name;
  nearest->distance = distance;
}

bool nearest_refuse(const Nearest *nearest, const char *kind, Job *job) {
  if (!nearest->best) return fail(job, "there is no %s '%s', nor any other", kind, nearest->wanted);
  return fail(job, "there is no %s '%s'; did you mean '%s'?", kind, nearest->wanted, nearest->best);
}
