// PNG, through libpng. Gamma and colour profiles are ignored, so levels are as they were saved.
#include <ctype.h>
#include <png.h>
#include <string.h>

#include "io/codecs.h"
#include "io/exif.h"

typedef struct {
  const uint8_t *rest;
  size_t left;
  Job *job;
  png_structp png;
  png_infop info;
  uint8_t *rows;
  Bytes exif;
} Reader;

// The keywords of the texts that can hold an orientation. ImageMagick and GIMP write the second.
static const char XMP_KEY[] = "XML:com.adobe.xmp", EXIF_KEY[] = "Raw profile type exif";

static bool is_png(const uint8_t *bytes, size_t size) {
  return size >= 4 && png_sig_cmp(bytes, 0, 4) == 0;
}

static void give_up(png_structp png, const char *reason) {
  job_set_error(png_get_error_ptr(png), "this PNG image cannot be read (%s)", reason);
  png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *warning) {
  (void)png;
  (void)warning;
}

static bool has_key(Bytes chunk, const char *key) {
  return chunk.size > strlen(key) && memcmp(chunk.at, key, strlen(key) + 1) == 0;
}

// Looks at the next chunk before libpng does, which knows nothing of animations and cannot choose
// among texts.
static void preview_chunk(Reader *reader) {
  enum { HEADER = 8 };
  if (reader->left < HEADER) return;
  const uint8_t *type = reader->rest + 4;
  Bytes chunk = {reader->rest + HEADER, MIN(png_get_uint_32(reader->rest), reader->left - HEADER)};
  if (memcmp(type, "eXIf", 4) == 0) reader->exif = chunk;
  if (memcmp(type, "acTL", 4) == 0 && chunk.size >= 4 && png_get_uint_32(chunk.at) > 1) {
    (void)fail_several(reader->job, "PNG", "frame");
    png_longjmp(reader->png, 1);
  }
  if (memcmp(type + 2, "Xt", 2) != 0) return;
  bool wanted = has_key(chunk, XMP_KEY) || has_key(chunk, EXIF_KEY);
  png_set_keep_unknown_chunks(reader->png,
                              wanted ? PNG_HANDLE_CHUNK_AS_DEFAULT : PNG_HANDLE_CHUNK_NEVER,
                              (png_const_bytep) "tEXt\0zTXt\0iTXt", 3);
}

static void take_bytes(png_structp png, uint8_t *bytes, size_t count) {
  Reader *reader = png_get_io_ptr(png);
  if (png_get_io_state(png) & PNG_IO_CHUNK_HDR) preview_chunk(reader);
  if (count > reader->left) {
    (void)fail_truncated(reader->job);
    png_longjmp(png, 1);
  }
  memcpy(bytes, reader->rest, count);
  reader->rest += count;
  reader->left -= count;
}

// Profiles and most texts are skipped unread, since they may inflate to any size.
static void read_header(Reader *reader) {
  enum { MOST_TEXTS = 8 };
  png_set_read_fn(reader->png, reader, take_bytes);
  png_set_user_limits(reader->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks(reader->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_chunk_cache_max(reader->png, MOST_TEXTS);
  png_read_info(reader->png, reader->info);
}

// As png_set_expand will leave the rows.
static RowFormat expanded_format(png_structp png, png_infop info) {
  int colour = png_get_color_type(png, info);
  bool alpha = colour & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
  bool deep = png_get_bit_depth(png, info) == 16;
  return (RowFormat){png_get_image_width(png, info), png_get_image_height(png, info),
                     (colour & PNG_COLOR_MASK_COLOR ? 3 : 1) + alpha,
                     deep ? DENDEX_UINT16 : DENDEX_UINT8, deep ? UINT16_MAX : UINT8_MAX};
}

static bool could_be_whole(const Reader *reader, size_t height) {
  enum { BEST_DEFLATION = 1032 };
  return png_get_rowbytes(reader->png, reader->info) * height / BEST_DEFLATION <= reader->left;
}

// An interlaced image's rows are all kept, since each pass adds to them.
static bool read_rows(Reader *reader, Raster *raster) {
  png_set_expand(reader->png);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(reader->png);
  int passes = png_set_interlace_handling(reader->png);
  png_read_update_info(reader->png, reader->info);
  size_t height = (size_t)raster->format.height, kept = passes > 1 ? height : 1;
  size_t stride = MAX(row_bytes(raster->format), png_get_rowbytes(reader->png, reader->info));
  if (!(reader->rows = calloc(kept, stride))) return fail_memory(reader->job);
  for (int pass = 1; pass <= passes; pass++)
    for (size_t y = 0; y < height; y++) {
      uint8_t *row = reader->rows + y % kept * stride;
      png_read_row(reader->png, row, NULL);
      if (!(pass == passes ? raster_add_row(raster, row, reader->job)
                           : image_progress(y, (size_t)raster->format.width, height, reader->job)))
        return false;
    }
  png_read_end(reader->png, reader->info);
  return true;
}

// In place. Three lines of heading come before the hexadecimal digits.
static Bytes decode_profile(char *text) {
  size_t count = 0, lines = 0;
  char pair[3] = "";
  for (const char *at = text; *at; at++) {
    lines += *at == '\n';
    if (lines < 3 || !isxdigit((unsigned char)*at)) continue;
    pair[count % 2] = *at;
    if (count++ % 2) text[count / 2 - 1] = (char)strtol(pair, NULL, 16);
  }
  return (Bytes){(const uint8_t *)text, count / 2};
}

static int orientation_of(const Reader *reader) {
  Bytes exif = reader->exif, xmp = {0};
  png_textp texts = NULL;
  for (int i = 0, count = png_get_text(reader->png, reader->info, &texts, NULL); i < count; i++)
    if (strcmp(texts[i].key, XMP_KEY) == 0)
      xmp = (Bytes){(const uint8_t *)texts[i].text, strlen(texts[i].text)};
    else if (!exif.size)
      exif = decode_profile(texts[i].text);
  return exif_orientation(exif, xmp);
}

static bool read_png(Reader *reader, Raster *raster) {
  if (setjmp(png_jmpbuf(reader->png))) return false;
  read_header(reader);
  if (!raster_begin(raster, expanded_format(reader->png, reader->info), reader->job)) return false;
  if (!could_be_whole(reader, (size_t)raster->format.height)) return fail_truncated(reader->job);
  if (!read_rows(reader, raster)) return false;
  raster->orientation = orientation_of(reader);
  return true;
}

static bool decode_png(const uint8_t *bytes, size_t size, Raster *raster, Job *job) {
  Reader reader = {bytes, size, job};
  reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, job, give_up, ignore_warning);
  reader.info = png_create_info_struct(reader.png);
  bool ok = reader.info ? read_png(&reader, raster) : fail_memory(job);
  png_destroy_read_struct(&reader.png, &reader.info, NULL);
  free(reader.rows);
  return ok;
}

const Codec png_codec = {is_png, decode_png};
