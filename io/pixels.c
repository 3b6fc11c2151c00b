#include "io/pixels.h"

#include <string.h>

#include "base/file.h"
#include "io/codecs.h"

static const size_t LARGEST_IMAGE_FILE = (size_t)2 << 30;

bool is_image_name(const char *path) {
  static const char *const extensions[] = {"png",  "jpg", "jpeg", "jpe", "jfif", "tif",
                                           "tiff", "pgm", "ppm",  "pbm", "pnm"};
  for (size_t i = 0; i < LENGTH(extensions); i++)
    if (file_has_extension(path, extensions[i])) return true;
  return false;
}

static const Codec *codec_of(const void *bytes, size_t size) {
  static const Codec *const codecs[] = {&png_codec, &jpeg_codec, &tiff_codec, &netpbm_codec};
  for (size_t i = 0; i < LENGTH(codecs); i++)
    if (codecs[i]->recognises(bytes, size)) return codecs[i];
  return NULL;
}

// Formats that are not read, but should not be taken for a table either.
static const char *foreign_format(const char *bytes, size_t size) {
#define MARK(text) text, sizeof(text) - 1
  static const struct {
    const char *name;
    size_t offset;
    const char *mark;
    size_t length;
  } formats[] = {{"GIF", 0, MARK("GIF87a")},
                 {"GIF", 0, MARK("GIF89a")},
                 {"WebP", 8, MARK("WEBPVP8")},
                 {"PDF", 0, MARK("%PDF-")},
                 {"PostScript", 0, MARK("%!PS")},
                 {"JPEG 2000", 0, MARK("\0\0\0\fjP  ")},
                 {"JPEG 2000", 0, MARK("\xff\x4f\xff\x51")},
                 {"JPEG XL", 0, MARK("\0\0\0\fJXL ")},
                 {"JPEG XL", 0, MARK("\xff\n")},
                 {"Photoshop", 0, MARK("8BPS\0")},
                 {"GIMP", 0, MARK("gimp xcf ")},
                 {"OpenEXR", 0, MARK("v/1\1")},
                 {"FITS", 0, MARK("SIMPLE  =")},
                 {"PAM", 0, MARK("P7\nWIDTH")},
                 {"ICO", 0, MARK("\0\0\1\0")}};
#undef MARK
  for (size_t i = 0; i < LENGTH(formats); i++)
    if (size >= formats[i].offset + formats[i].length &&
        memcmp(bytes + formats[i].offset, formats[i].mark, formats[i].length) == 0)
      return formats[i].name;
  // The remaining marks could start a table, but no table has a zero byte.
  if (size < 18 || !memchr(bytes, 0, 18)) return NULL;
  if (memcmp(bytes, "BM", 2) == 0) return "BMP";
  return memcmp(bytes + 4, "ftyp", 4) == 0 ? "HEIC or AVIF" : NULL;
}

bool is_image(const void *bytes, size_t size) {
  return codec_of(bytes, size) || foreign_format(bytes, size);
}

bool image_decode(Image *image, const void *bytes, size_t size, Job *job) {
  if (!size) return fail(job, "the file is empty");
  const Codec *codec = codec_of(bytes, size);
  const char *foreign = codec ? NULL : foreign_format(bytes, size);
  if (foreign)
    return fail(job, "%s images are not read; save it as PNG, JPEG, TIFF or PGM", foreign);
  if (!codec) return fail(job, "this is not a PNG, JPEG, TIFF or PGM image");
  Raster raster = {image};
  return raster_end(&raster, codec->decode(bytes, size, &raster, job), job);
}

bool image_read(Image *image, const char *path, Job *job) {
  Text file = {0};
  bool ok = file_read(path, LARGEST_IMAGE_FILE, &file, job) &&
            (image_decode(image, file.bytes.at, file.bytes.count, job) || fail_at(job, "%s", path));
  text_free(&file);
  return ok;
}

bool image_convert(Image *image, const DendexImage *from, Job *job) {
  if (from->channels < 1 || from->channels > 4)
    return fail(job, "an image has from 1 to 4 channels, not %d", from->channels);
  if ((unsigned)from->sample > DENDEX_FLOAT) return fail(job, "the samples' type is unknown");
  static const float whites[] = {
      [DENDEX_UINT8] = UINT8_MAX, [DENDEX_UINT16] = UINT16_MAX, [DENDEX_FLOAT] = 0};
  RowFormat format = {from->width, from->height, from->channels, from->sample,
                      whites[from->sample]};
  Raster raster = {image};
  bool ok = raster_begin(&raster, format, job);
  for (size_t y = 0; ok && y < (size_t)from->height; y++)
    ok = raster_add_row(&raster, (const char *)from->samples + y * row_bytes(format), job);
  return raster_end(&raster, ok, job);
}
