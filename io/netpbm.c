// PBM, PGM and PPM, with their samples in decimal (P1 to P3) or in binary (P4 to P6).
#include "io/codecs.h"

typedef struct {
  const uint8_t *at, *end;
  bool decimal, bitmap;
} Reader;

static bool is_digit(const Reader *reader) {
  return reader->at < reader->end && *reader->at >= '0' && *reader->at <= '9';
}

static bool is_space(const Reader *reader) {
  return reader->at < reader->end &&
         (*reader->at == ' ' || (*reader->at >= '\t' && *reader->at <= '\r'));
}

static void skip_comment(Reader *reader) {
  if (reader->at == reader->end || *reader->at != '#') return;
  while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r') reader->at++;
}

static void skip_blanks(Reader *reader) {
  for (skip_comment(reader); is_space(reader); skip_comment(reader)) reader->at++;
}

// A table's title may start with "P1" too, but no number follows it.
static bool is_netpbm(const uint8_t *bytes, size_t size) {
  if (size < 3 || bytes[0] != 'P' || bytes[1] < '1' || bytes[1] > '6') return false;
  Reader reader = {bytes + 2, bytes + size};
  skip_blanks(&reader);
  return reader.at > bytes + 2 && (reader.at == reader.end || is_digit(&reader));
}

static bool next_number(Reader *reader, int most_digits, int64_t *number, Job *job) {
  skip_blanks(reader);
  if (reader->at == reader->end) return fail_truncated(job);
  if (!is_digit(reader)) return fail(job, "this Netpbm image has something else for a number");
  *number = 0;
  for (int digits = 0; digits < most_digits && is_digit(reader); digits++)
    *number = 10 * *number + (*reader->at++ - '0');
  return true;
}

enum { MOST_DIGITS = 18 };

static bool read_header(Reader *reader, RowFormat *format, Job *job) {
  int64_t white = 1;
  if (!next_number(reader, MOST_DIGITS, &format->width, job) ||
      !next_number(reader, MOST_DIGITS, &format->height, job) ||
      (!reader->bitmap && !next_number(reader, MOST_DIGITS, &white, job)))
    return false;
  if (white < 1 || white > UINT16_MAX)
    return fail(job, "this Netpbm image's maximum value is not from 1 to %d", UINT16_MAX);
  format->white = (float)white;
  bool bytes = !reader->decimal && !reader->bitmap && white <= UINT8_MAX;
  format->sample = bytes ? DENDEX_UINT8 : DENDEX_UINT16;
  return true;
}

static size_t packed_row_bytes(const Reader *reader, RowFormat format) {
  return reader->bitmap ? ((size_t)format.width + 7) / 8 : row_bytes(format);
}

// One space ends the header, or a CRLF if it leaves exactly the samples.
static bool find_binary_samples(Reader *reader, RowFormat format, Job *job) {
  size_t size = packed_row_bytes(reader, format) * (size_t)format.height;
  skip_comment(reader);
  size_t left = (size_t)(reader->end - reader->at);
  if (left <= size) return fail_truncated(job);
  reader->at += left == size + 2 && reader->at[0] == '\r' && reader->at[1] == '\n' ? 2 : 1;
  return true;
}

// In a bitmap, 1 is black.
static bool read_decimal_row(Reader *reader, uint16_t *row, size_t count, Job *job) {
  for (size_t i = 0; i < count; i++) {
    int64_t sample;
    if (!next_number(reader, reader->bitmap ? 1 : MOST_DIGITS, &sample, job)) return false;
    row[i] = reader->bitmap ? !sample : (uint16_t)MIN(sample, UINT16_MAX);
  }
  return true;
}

static bool read_row(Reader *reader, Raster *raster, uint16_t *row, Job *job) {
  size_t count = raster->levels.count;
  if (reader->decimal)
    return read_decimal_row(reader, row, count, job) && raster_add_row(raster, row, job);
  const uint8_t *bytes = reader->at;
  reader->at += packed_row_bytes(reader, raster->format);
  if (raster->format.sample == DENDEX_UINT8) return raster_add_row(raster, bytes, job);
  for (size_t i = 0; i < count; i++)
    row[i] =
        reader->bitmap ? !(bytes[i / 8] & 0x80 >> i % 8) : bytes[2 * i] << 8 | bytes[2 * i + 1];
  return raster_add_row(raster, row, job);
}

static bool decode_netpbm(const uint8_t *bytes, size_t size, Raster *raster, Job *job) {
  int kind = bytes[1] - '0';
  Reader reader = {bytes + 2, bytes + size, .decimal = kind <= 3, .bitmap = kind % 3 == 1};
  RowFormat format = {.channels = kind % 3 ? 1 : 3};
  if (!read_header(&reader, &format, job) || !raster_begin(raster, format, job) ||
      (!reader.decimal && !find_binary_samples(&reader, format, job)))
    return false;
  uint16_t *row = malloc(row_bytes(format));
  bool ok = row || fail_memory(job);
  for (int64_t y = 0; ok && y < format.height; y++) ok = read_row(&reader, raster, row, job);
  free(row);
  skip_blanks(&reader);
  return ok && (!is_netpbm(reader.at, (size_t)(reader.end - reader.at)) ||
                fail_several(job, "Netpbm", "frame"));
}

const Codec netpbm_codec = {is_netpbm, decode_netpbm};
