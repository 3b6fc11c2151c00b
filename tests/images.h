// Makes image files in memory, for the readers' tests.
#pragma once

#include "base/text.h"

// Samples from 0 to `white`, row by row.
typedef struct {
  int width, height, channels, white;
  uint16_t *at;
} Samples;

// With a palette, of RGBA entries, the samples are places in it.
typedef struct {
  bool interlaced;
  const uint8_t (*palette)[4];
  int colours, orientation;
} PngStyle;

// Four channels are CMYK, as Adobe stores it.
typedef struct {
  bool progressive;
  int orientation;
} JpegStyle;

Text png_of(Samples samples, PngStyle style);
Text jpeg_of(Samples samples, JpegStyle style);
// `kind` is the digit after the P.
Text netpbm_of(Samples samples, int kind);

static inline void put_number(char *at, uint32_t number, int width) {
  for (int i = 0; i < width; i++) at[i] = (char)(number >> 8 * (width - 1 - i));
}

static inline uint32_t crc_of(const char *bytes, size_t count) {
  uint32_t crc = UINT32_MAX;
  for (size_t bit = 0; bit < 8 * count; bit++)
    crc = crc >> 1 ^ ((crc ^ (uint8_t)bytes[bit / 8] >> bit % 8) & 1 ? 0xEDB88320 : 0);
  return ~crc;
}

// Lets an edited PNG file past libpng's first check.
static inline void png_mend_checksums(char *file, size_t size) {
  enum { SIGNATURE = 8, FRAMING = 12 };
  for (size_t chunk = SIGNATURE; chunk + FRAMING <= size;) {
    size_t length = 0;
    for (size_t i = 0; i < 4; i++) length = length << 8 | (uint8_t)file[chunk + i];
    if (chunk + FRAMING + length > size) return;
    put_number(file + chunk + 8 + length, crc_of(file + chunk + 4, 4 + length), 4);
    chunk += FRAMING + length;
  }
}
