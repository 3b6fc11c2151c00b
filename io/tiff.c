// TIFF and BigTIFF, through libtiff. The file's one page is found and described here, and
// tiff_rows.c turns its samples into grey levels.
#include <stdio.h>
#include <string.h>

#include "io/codecs.h"
#include "io/exif.h"
#include "io/tiff_rows.h"

// One reader's place in the file.
typedef struct {
  Bytes file;
  uint64_t at;
} Cursor;

static bool is_tiff(const uint8_t *bytes, size_t size) {
  static const char marks[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
  for (size_t i = 0; size >= sizeof *marks && i < LENGTH(marks); i++)
    if (memcmp(bytes, marks[i], sizeof *marks) == 0) return true;
  return false;
}

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t wanted) {
  Cursor *cursor = handle;
  if (cursor->at >= cursor->file.size) return 0;
  size_t count = MIN((size_t)wanted, cursor->file.size - cursor->at);
  memcpy(bytes, cursor->file.at + cursor->at, count);
  cursor->at += count;
  return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle) { return ((const Cursor *)handle)->file.size; }

static toff_t seek(thandle_t handle, toff_t offset, int from) {
  Cursor *cursor = handle;
  cursor->at = offset + (from == SEEK_CUR ? cursor->at : from == SEEK_END ? size_of(handle) : 0);
  return cursor->at;
}

static int close_nothing(thandle_t handle) { return !handle; }

static int map(thandle_t handle, void **base, toff_t *size) {
  *base = (void *)((const Cursor *)handle)->file.at;
  *size = size_of(handle);
  return 1;
}

// The handlers return 1, which keeps libtiff from calling its global ones, which print.
static int note_error(TIFF *tiff, void *data, const char *module, const char *format,
                      va_list arguments) {
  (void)tiff;
  (void)module;
  TiffPage *page = data;
  if (!*page->complaint) vsnprintf(page->complaint, sizeof page->complaint, format, arguments);
  return 1;
}

// libtiff only warns of a tag that lies past the file's end, and of pixels that it makes up.
// Warnings from setting up a decoder are about style.
static int heed_warning(TIFF *tiff, void *data, const char *module, const char *format,
                        va_list arguments) {
  TiffPage *page = data;
  page->cut_short |= strstr(format, "IO error") != NULL;
  bool harmless = !page->decoding || (module && (strstr(module, "Pre") || strstr(module, "Setup")));
  return harmless || note_error(tiff, data, module, format, arguments);
}

static TIFF *open_tiff(Cursor *cursor, TiffPage *page, Job *job) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  if (!options) return no_memory(job);
  TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, page);
  TIFFOpenOptionsSetWarningHandlerExtR(options, heed_warning, page);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, LARGEST_TIFF_BUFFER);
  // libtiff insists on a function for writing, though it never calls it in this mode.
  TIFF *tiff = TIFFClientOpenExt("file", "r", cursor, read_bytes, read_bytes, seek, close_nothing,
                                 size_of, map, NULL, options);
  TIFFOpenOptionsFree(options);
  if (!tiff) tiff_refuse(page, job);
  return tiff;
}

static uint16_t short_tag(TIFF *tiff, uint32_t tag, uint16_t otherwise) {
  uint16_t value;
  return TIFFGetField(tiff, tag, &value) ? value : otherwise;
}

static uint32_t long_tag(TIFF *tiff, uint32_t tag, uint32_t otherwise) {
  uint32_t value;
  return TIFFGetField(tiff, tag, &value) ? value : otherwise;
}

// A page that was saved from a stack may keep the stack's description.
static bool has_room_for_more(TIFF *tiff) {
  uint64_t page = TIFFScanlineSize64(tiff) * long_tag(tiff, TIFFTAG_IMAGELENGTH, 0);
  return size_of(TIFFClientdata(tiff)) >= TIFFGetStrileOffset(tiff, 0) + 2 * page;
}

// ImageJ and tifffile can describe a stack's first page alone, and put the others after it.
static bool starts_a_stack(TIFF *tiff) {
  const char *text = "";
  TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
  const char *images = strncmp(text, "ImageJ=", 7) == 0 ? strstr(text, "\nimages=") : NULL;
  return (images && strtol(strchr(images, '=') + 1, NULL, 10) > 1 && has_room_for_more(tiff)) ||
         strstr(text, "\"truncated\": true") || long_tag(tiff, TIFFTAG_IMAGEDEPTH, 1) > 1;
}

// Thumbnails, the levels of a pyramid, and masks are not pages.
static bool find_page(TiffPage *page, uint64_t *offset, Job *job) {
  TIFF *tiff = page->planes[0];
  for (size_t passed = 0;; passed++) {
    if (!(long_tag(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
      if (*offset || starts_a_stack(tiff)) return fail_several(job, "TIFF", "page");
      *offset = TIFFCurrentDirOffset(tiff);
    }
    if (TIFFLastDirectory(tiff)) break;
    if (!TIFFReadDirectory(tiff)) return tiff_refuse(page, job);
    if (passed % 256 == 255 && !job_progress(job, "reading", 0, 1)) return false;
  }
  return *offset ||
         fail(job,
              "this TIFF file shows only a thumbnail, as a camera's raw files do; export "
              "the image as PNG or TIFF");
}

static bool turn_to(TIFF *tiff, uint64_t offset, TiffPage *page, Job *job) {
  if (TIFFCurrentDirOffset(tiff) != offset && !TIFFSetSubDirectory(tiff, offset))
    return tiff_refuse(page, job);
  if (short_tag(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG)
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  return true;
}

static bool is_whole(TIFF *tiff, size_t size) {
  uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t offset = TIFFGetStrileOffset(tiff, i), bytes = TIFFGetStrileByteCount(tiff, i);
    if (!offset || offset > size || bytes > size - offset) return false;
  }
  return true;
}

static bool is_subsampled(TIFF *tiff) {
  uint16_t across = 0, down = 0;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
  return across != 1 || down != 1;
}

// 0 for a colour space that is not read.
static int count_colours(TIFF *tiff, TiffPage *page) {
  switch (page->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK: return 1;
    case PHOTOMETRIC_RGB: return 3;
    case PHOTOMETRIC_YCBCR: return is_subsampled(tiff) ? 0 : 3;
    case PHOTOMETRIC_SEPARATED: return page->scaled ? 0 : 4;
    case PHOTOMETRIC_PALETTE:
      return !page->scaled && TIFFGetField(tiff, TIFFTAG_COLORMAP, &page->palette[0],
                                           &page->palette[1], &page->palette[2]);
    default: return 0;
  }
}

static bool describe_samples(TIFF *tiff, TiffPage *page, Job *job) {
  int bits = page->bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  int kind = page->kind = short_tag(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  bool natural = kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID;
  bool words = bits == 16 || bits == 32 || bits == 64;
  page->scaled = !natural || bits > 16;
  return (natural                    ? words || (bits >= 1 && bits < 16)
          : kind == SAMPLEFORMAT_INT ? words || bits == 8
                                     : words && kind == SAMPLEFORMAT_IEEEFP) ||
         fail(job,
              "this TIFF image's %d-bit samples are of a kind that is not read; save it as PNG",
              bits);
}

// Some programs do not say what RGB's fourth channel is, but mean alpha.
static bool describe_channels(TIFF *tiff, TiffPage *page, Job *job) {
  page->channels = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  page->separate = short_tag(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  page->photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
  if (page->photometric == PHOTOMETRIC_YCBCR && !page->separate &&
      short_tag(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG)
    page->photometric = PHOTOMETRIC_RGB;
  page->colours = count_colours(tiff, page);
  if (!page->colours || page->channels < page->colours)
    return fail(job, "this TIFF image's colour space is not read; save it in grey or RGB");
  uint16_t extras = 0, *meanings = NULL;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  int meaning = extras ? *meanings : EXTRASAMPLE_UNSPECIFIED;
  page->premultiplied = meaning == EXTRASAMPLE_ASSOCALPHA;
  bool may_have_alpha = meaning != EXTRASAMPLE_UNSPECIFIED || page->colours == 3;
  return page->channels <= page->colours + may_have_alpha || fail_several(job, "TIFF", "channel");
}

static int orientation_of(TIFF *tiff) {
  uint32_t size = 0;
  const uint8_t *xmp = NULL;
  TIFFGetField(tiff, TIFFTAG_XMLPACKET, &size, &xmp);
  return short_tag(tiff, TIFFTAG_ORIENTATION, (uint16_t)xmp_orientation((Bytes){xmp, size}));
}

// A compressed strip can only be read in order, so each plane has a reader of its own.
static bool read_tiff(Cursor *cursors, TiffPage *page, Raster *raster, Job *job) {
  uint64_t offset = 0;
  TIFF *tiff = page->planes[0] = open_tiff(cursors, page, job);
  if (!tiff || !find_page(page, &offset, job) || !turn_to(tiff, offset, page, job) ||
      !describe_samples(tiff, page, job) || !describe_channels(tiff, page, job))
    return false;
  page->width = long_tag(tiff, TIFFTAG_IMAGEWIDTH, 0);
  page->height = long_tag(tiff, TIFFTAG_IMAGELENGTH, 0);
  if (!raster_check_size(page->width, page->height, job)) return false;
  if (page->cut_short || !is_whole(tiff, cursors->file.size)) return fail_truncated(job);
  for (int i = 1; page->separate && i < page->channels; i++) {
    cursors[i] = (Cursor){cursors->file};
    page->planes[i] = open_tiff(&cursors[i], page, job);
    if (!page->planes[i] || !turn_to(page->planes[i], offset, page, job)) return false;
  }
  raster->orientation = orientation_of(tiff);
  return tiff_read_rows(page, raster, job);
}

static bool decode_tiff(const uint8_t *bytes, size_t size, Raster *raster, Job *job) {
  Cursor cursors[MOST_TIFF_CHANNELS] = {{{bytes, size}}};
  TiffPage page = {0};
  bool ok = read_tiff(cursors, &page, raster, job);
  for (size_t i = 0; i < LENGTH(page.planes) && page.planes[i]; i++) TIFFClose(page.planes[i]);
  return ok;
}

const Codec tiff_codec = {is_tiff, decode_tiff};
