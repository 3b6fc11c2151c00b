#include "io/tiff_rows.h"

#include <math.h>

#include "io/floats.h"

// A strip is taken a row at a time, as if it were made of tiles one row high.
typedef struct {
  TiffPage *page;
  uint32_t tile_width, tile_height;
  size_t planes, across;  // tiles in a band
  size_t row_size, tile_size;
  LIST(uint8_t) band;    // a row of tiles, for each plane in turn
  LIST(double) samples;  // one row's, pixel by pixel
  LIST(float) pixels;    // the same as the raster takes them
  double white;          // 0 if the samples' type does not say
  double alpha_gain;
  int palette_shift;
} Reader;

bool tiff_refuse(const TiffPage *page, Job *job) {
  return fail(job, "this TIFF image is damaged, cut short or of a rare kind (%s)", page->complaint);
}

static bool prepare(Reader *reader, Job *job) {
  const TiffPage *page = reader->page;
  TIFF *tiff = page->planes[0];
  bool tiled = TIFFIsTiled(tiff);
  if (tiled) {
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &reader->tile_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &reader->tile_height);
  }
  reader->planes = page->separate ? (size_t)page->channels : 1;
  reader->row_size = tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
  double row_bits = (double)reader->tile_width * page->bits * (page->separate ? 1 : page->channels);
  if (!reader->tile_width || !reader->tile_height || 8 * (double)reader->row_size < row_bits)
    return tiff_refuse(page, job);
  reader->across = ((size_t)page->width + reader->tile_width - 1) / reader->tile_width;
  size_t tiles = reader->planes * reader->across;
  if ((double)reader->row_size * reader->tile_height * (double)tiles > LARGEST_TIFF_BUFFER)
    return fail(job, "a row of this TIFF image's tiles is over the limit of 1 GiB; save it again");
  reader->tile_size = reader->row_size * reader->tile_height;
  return (list_resize(&reader->band, tiles * reader->tile_size) &&
          list_resize(&reader->samples, (size_t)page->width * (size_t)page->channels) &&
          list_resize(&reader->pixels, (size_t)page->width * 4)) ||
         fail_memory(job);
}

static bool read_band(Reader *reader, uint32_t y, Job *job) {
  enum { BYTES_BETWEEN_REPORTS = 1 << 23 };
  const TiffPage *page = reader->page;
  size_t every = BYTES_BETWEEN_REPORTS / reader->tile_size + 1;
  for (size_t i = 0; i < reader->planes * reader->across; i++) {
    uint16_t plane = (uint16_t)(i / reader->across);
    uint32_t x = (uint32_t)(i % reader->across) * reader->tile_width;
    uint8_t *tile = reader->band.at + i * reader->tile_size;
    TIFF *tiff = page->planes[plane];
    bool read = TIFFIsTiled(tiff) ? TIFFReadTile(tiff, tile, x, y, 0, plane) > 0
                                  : TIFFReadScanline(tiff, tile, y, plane) > 0;
    if (!read || *page->complaint) return tiff_refuse(page, job);
    if ((i + 1) % every == 0 && !job_progress(job, "reading", y, page->height)) return false;
  }
  return true;
}

// Samples of other sizes than 8, 16, 32 and 64 bits are packed, with the highest bit first.
static double packed_sample(const uint8_t *row, size_t at, size_t bits) {
  size_t first = at * bits, end = first + bits;
  uint32_t window = 0;
  for (size_t byte = first / 8; byte < (end + 7) / 8; byte++) window = window << 8 | row[byte];
  return window >> -end % 8 & ((1U << bits) - 1);
}

static double sample_at(const TiffPage *page, const void *row, size_t at) {
  bool real = page->kind == SAMPLEFORMAT_IEEEFP, sign = page->kind == SAMPLEFORMAT_INT;
  switch (page->bits) {
    case 8: return sign ? ((const int8_t *)row)[at] : ((const uint8_t *)row)[at];
    case 16:
      if (real) return half_from_bits(((const uint16_t *)row)[at]);
      return sign ? ((const int16_t *)row)[at] : ((const uint16_t *)row)[at];
    case 32:
      if (real) return ((const float *)row)[at];
      return sign ? (double)((const int32_t *)row)[at] : ((const uint32_t *)row)[at];
    case 64:
      if (real) return ((const double *)row)[at];
      return sign ? (double)((const int64_t *)row)[at] : (double)((const uint64_t *)row)[at];
    default: return packed_sample(row, at, (size_t)page->bits);
  }
}

// Rows are read in order, into `samples`.
static bool read_row(Reader *reader, uint32_t y, Job *job) {
  const TiffPage *page = reader->page;
  size_t within = y % reader->tile_height, channels = (size_t)page->channels;
  if (!within && !read_band(reader, y, job)) return false;
  for (size_t i = 0; i < reader->planes * reader->across; i++) {
    size_t left = i % reader->across * reader->tile_width;
    size_t count = MIN(page->width - left, reader->tile_width) * channels / reader->planes;
    const uint8_t *row = reader->band.at + i * reader->tile_size + within * reader->row_size;
    double *samples = reader->samples.at + left * channels + i / reader->across;
    for (size_t at = 0; at < count; at++) samples[at * reader->planes] = sample_at(page, row, at);
  }
  return true;
}

// A palette should have 16 bits a colour, but some programs write 8.
static int palette_shift(const TiffPage *page) {
  for (size_t i = 0; i < (size_t)3 << page->bits; i++)
    if (page->palette[i % 3][i / 3] > UINT8_MAX) return 8;
  return 0;
}

// Red, green or blue, or else grey. YCbCr's first channel is its grey.
static double colour_of(const Reader *reader, const double *samples, int which) {
  const TiffPage *page = reader->page;
  double white = reader->white;
  switch (page->photometric) {
    case PHOTOMETRIC_PALETTE:
      return page->palette[which][(size_t)*samples] >> reader->palette_shift;
    case PHOTOMETRIC_SEPARATED:
      return rint((white - samples[which]) * (white - samples[3]) / white);
    default: return samples[which];
  }
}

static void convert_row(Reader *reader, int colours) {
  const TiffPage *page = reader->page;
  bool has_alpha = page->channels > page->colours;
  float *pixels = reader->pixels.at;
  for (size_t x = 0; x < page->width; x++) {
    const double *samples = reader->samples.at + x * (size_t)page->channels;
    double alpha = has_alpha ? reader->alpha_gain * samples[page->colours] : 0;
    double factor = page->premultiplied && alpha > 0 ? MAX(reader->white, 1) / alpha : 1;
    for (int i = 0; i < colours; i++) *pixels++ = (float)(factor * colour_of(reader, samples, i));
    if (has_alpha) *pixels++ = (float)alpha;
  }
}

static bool read_rows(Reader *reader, Raster *raster, Job *job) {
  const TiffPage *page = reader->page;
  if (!prepare(reader, job)) return false;
  if (!page->scaled) reader->white = (1 << page->bits) - 1;
  if (page->photometric == PHOTOMETRIC_PALETTE) {
    reader->palette_shift = palette_shift(page);
    reader->alpha_gain = UINT8_MAX / reader->white;
    reader->white = UINT8_MAX;
  }
  raster->negative = page->photometric == PHOTOMETRIC_MINISWHITE;
  bool grey = raster->negative || page->photometric == PHOTOMETRIC_MINISBLACK ||
              page->photometric == PHOTOMETRIC_YCBCR;
  int colours = grey ? 1 : 3;
  RowFormat format = {page->width, page->height, colours + (page->channels > page->colours),
                      DENDEX_FLOAT, (float)reader->white};
  if (!raster_begin(raster, format, job)) return false;
  for (uint32_t y = 0; y < page->height; y++) {
    if (!read_row(reader, y, job)) return false;
    convert_row(reader, colours);
    if (!raster_add_row(raster, reader->pixels.at, job)) return false;
  }
  return true;
}

bool tiff_read_rows(TiffPage *page, Raster *raster, Job *job) {
  Reader reader = {page, page->width, 1, .alpha_gain = 1};
  page->decoding = true;
  *page->complaint = '\0';
  bool ok = read_rows(&reader, raster, job);
  free(reader.band.at);
  free(reader.samples.at);
  free(reader.pixels.at);
  return ok;
}
