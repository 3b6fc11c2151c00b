#include "tests/images.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

// This needs stdio.h.
#include <jpeglib.h>

static size_t row_length(Samples samples) {
  return (size_t)samples.width * (size_t)samples.channels;
}

static void add_binary(Text *file, const uint16_t *at, size_t count, int white) {
  for (size_t i = 0; i < count; i++) {
    if (white > UINT8_MAX) text_add_char(file, (char)(at[i] >> 8));
    text_add_char(file, (char)at[i]);
  }
}

static void add_png_bytes(png_structp png, uint8_t *bytes, size_t count) {
  text_add_bytes(png_get_io_ptr(png), (const char *)bytes, count);
}

static void set_palette(png_structp png, png_infop info, PngStyle style) {
  png_color colours[256];
  uint8_t alphas[256];
  for (int i = 0; i < style.colours; i++) {
    colours[i] = (png_color){style.palette[i][0], style.palette[i][1], style.palette[i][2]};
    alphas[i] = style.palette[i][3];
  }
  png_set_PLTE(png, info, colours, style.colours);
  png_set_tRNS(png, info, alphas, style.colours, NULL);
}

Text png_of(Samples samples, PngStyle style) {
  static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                              PNG_COLOR_TYPE_RGB_ALPHA};
  uint8_t exif[] = {'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, style.orientation,
                    0,   0,   0};
  Text file = {0}, row = {0};
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(png, &file, add_png_bytes, NULL);
  png_set_IHDR(png, info, samples.width, samples.height, __builtin_popcount(samples.white),
               style.palette ? PNG_COLOR_TYPE_PALETTE : types[samples.channels - 1],
               style.interlaced, 0, 0);
  if (style.palette) set_palette(png, info, style);
  if (style.orientation) png_set_eXIf_1(png, info, sizeof exif, exif);
  png_write_info(png, info);
  png_set_packing(png);
  for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
    for (int y = 0; y < samples.height; y++) {
      row.bytes.count = 0;
      add_binary(&row, samples.at + y * row_length(samples), row_length(samples), samples.white);
      png_write_row(png, (const uint8_t *)row.bytes.at);
    }
  png_write_end(png, NULL);
  png_destroy_write_struct(&png, &info);
  text_free(&row);
  return file;
}

static void add_jpeg_rows(j_compress_ptr jpeg, Samples samples) {
  for (int y = 0; y < samples.height; y++) {
    Text row = {0};
    add_binary(&row, samples.at + y * row_length(samples), row_length(samples), UINT8_MAX);
    jpeg_write_scanlines(jpeg, (JSAMPROW[]){(JSAMPROW)row.bytes.at}, 1);
    text_free(&row);
  }
}

Text jpeg_of(Samples samples, JpegStyle style) {
  static const J_COLOR_SPACE spaces[] = {[1] = JCS_GRAYSCALE, [3] = JCS_RGB, [4] = JCS_CMYK};
  // Another tag comes before the orientation.
  uint8_t exif[] =
      "Exif\0\0MM\0*\0\0\0\10\0\2"
      "\1\0\0\3\0\0\0\1\0\7\0\0"
      "\1\22\0\3\0\0\0\1\0?\0";
  exif[sizeof exif - 3] = (uint8_t)style.orientation;
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
  uint8_t *bytes = NULL;
  unsigned long size = 0;
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = samples.width;
  jpeg.image_height = samples.height;
  jpeg.input_components = samples.channels;
  jpeg.in_color_space = spaces[samples.channels];
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (style.progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  if (style.orientation) jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
  add_jpeg_rows(&jpeg, samples);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return (Text){{(char *)bytes, size, size}};
}

static void add_bits(Text *file, const uint16_t *row, int width) {
  for (int x = 0; x < width; x += 8) {
    int byte = 0;
    for (int bit = 0; bit < 8 && x + bit < width; bit++) byte |= !row[x + bit] << (7 - bit);
    text_add_char(file, (char)byte);
  }
}

Text netpbm_of(Samples samples, int kind) {
  Text file = {0};
  text_format(&file, "P%d\n# 1 comment\n%d\t%d\n", kind, samples.width, samples.height);
  if (kind % 3 != 1) text_format(&file, "#\r\n%d\n", samples.white);
  for (int y = 0; y < samples.height; y++) {
    const uint16_t *row = samples.at + y * row_length(samples);
    for (size_t i = 0; kind <= 3 && i < row_length(samples); i++)
      text_format(&file, kind == 1 ? "%d" : " %d", kind == 1 ? !row[i] : row[i]);
    if (kind == 4) add_bits(&file, row, samples.width);
    if (kind > 4) add_binary(&file, row, row_length(samples), samples.white);
  }
  return file;
}
