// JPEG, through libjpeg.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

// These need stdio.h, and the second needs the first.
#include <jpeglib.h>
//
#include <jerror.h>

#include "io/codecs.h"
#include "io/exif.h"

// Encoders write about ten scans. Each costs a pass over the image, however few its bytes.
enum { MOST_SCANS = 100, EXIF_MARKER = JPEG_APP0 + 1 };

typedef struct {
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  jmp_buf escape;
  Job *job;
} Reader;

static bool is_jpeg(const uint8_t *bytes, size_t size) {
  return size >= 3 && memcmp(bytes, "\xFF\xD8\xFF", 3) == 0;
}

static void give_up(j_common_ptr jpeg) {
  Reader *reader = jpeg->client_data;
  char reason[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, reason);
  if (jpeg->err->msg_code == JWRN_JPEG_EOF)
    (void)fail_truncated(reader->job);
  else
    job_set_error(reader->job, "this JPEG image cannot be read (%s)", reason);
  longjmp(reader->escape, 1);
}

// libjpeg only warns of lost pixels, and makes them up. These warnings alone lose none.
static void heed_warning(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                  code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) give_up(jpeg);
}

// A progressive image's scans are all decoded before its first row comes out.
static void watch_scans(j_common_ptr jpeg) {
  Reader *reader = jpeg->client_data;
  const struct jpeg_decompress_struct *state = &reader->jpeg;
  size_t band = (size_t)state->image_width * DCTSIZE * (size_t)state->max_v_samp_factor;
  if (!state->output_scanline && state->input_iMCU_row &&
      !image_progress(state->input_iMCU_row - 1, band, state->total_iMCU_rows, reader->job))
    longjmp(reader->escape, 1);
  if (reader->jpeg.input_scan_number <= MOST_SCANS) return;
  job_set_error(reader->job, "this JPEG image is over the limit of %d scans; save it again",
                MOST_SCANS);
  longjmp(reader->escape, 1);
}

// A Huffman code spends at least a bit on each block. Arithmetic codes can spend less, so small
// images get the benefit of the doubt.
static bool could_be_whole(const struct jpeg_decompress_struct *jpeg) {
  enum { FEW_BLOCKS = 1 << 16 };
  size_t blocks = 0;
  for (int i = 0; i < jpeg->num_components; i++)
    blocks += (size_t)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
  return blocks <= MAX(8 * jpeg->src->bytes_in_buffer, FEW_BLOCKS);
}

// What follows the label in a marker, or nothing if it has another.
static Bytes labelled(jpeg_saved_marker_ptr marker, const char *label, size_t size) {
  bool has = marker->data_length > size && memcmp(marker->data, label, size) == 0;
  return has ? (Bytes){marker->data + size, marker->data_length - size} : (Bytes){0};
}

// EXIF that is too long for one marker goes on in the next.
static bool find_orientation(const struct jpeg_decompress_struct *jpeg, Raster *raster, Job *job) {
  static const char exif_label[] = "Exif\0", xmp_label[] = "http://ns.adobe.com/xap/1.0/";
  LIST(uint8_t) exif = {0};
  Bytes xmp = {0};
  bool ok = true;
  for (jpeg_saved_marker_ptr marker = jpeg->marker_list; ok && marker; marker = marker->next) {
    Bytes part = labelled(marker, exif_label, sizeof exif_label);
    Bytes packet = labelled(marker, xmp_label, sizeof xmp_label);
    ok = list_append(&exif, part.at, part.size);
    if (packet.size) xmp = packet;
  }
  raster->orientation = exif_orientation((Bytes){exif.at, exif.count}, xmp);
  free(exif.at);
  return ok || fail_memory(job);
}

// In place. Adobe's files hold the light that each ink leaves, and others the ink.
static void inks_to_rgb(uint8_t *row, size_t width, bool adobe) {
  int flip = adobe ? 0 : UINT8_MAX;
  for (size_t x = 0; x < width; x++) {
    int unblackened = row[4 * x + 3] ^ flip;
    for (size_t i = 0; i < 3; i++)
      row[3 * x + i] = (uint8_t)(((row[4 * x + i] ^ flip) * unblackened + 127) / UINT8_MAX);
  }
}

static bool read_rows(j_decompress_ptr jpeg, Raster *raster, Job *job) {
  jpeg_start_decompress(jpeg);
  JSAMPARRAY row = jpeg->mem->alloc_sarray(
      (j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * (unsigned)jpeg->output_components, 1);
  while (jpeg->output_scanline < jpeg->output_height) {
    jpeg_read_scanlines(jpeg, row, 1);
    if (jpeg->out_color_space == JCS_CMYK)
      inks_to_rgb(*row, jpeg->output_width, jpeg->saw_Adobe_marker);
    if (!raster_add_row(raster, *row, job)) return false;
  }
  return true;
}

static bool read_jpeg(Reader *reader, const uint8_t *bytes, size_t size, Raster *raster) {
  if (setjmp(reader->escape)) return false;
  j_decompress_ptr jpeg = &reader->jpeg;
  jpeg_create_decompress(jpeg);
  jpeg->progress = &reader->progress;
  jpeg_mem_src(jpeg, bytes, size);
  jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
  jpeg_read_header(jpeg, TRUE);
  bool inks = jpeg->out_color_space == JCS_CMYK;
  if (!inks) jpeg->out_color_space = JCS_GRAYSCALE;
  RowFormat format = {jpeg->image_width, jpeg->image_height, inks ? 3 : 1, DENDEX_UINT8, UINT8_MAX};
  return find_orientation(jpeg, raster, reader->job) && raster_begin(raster, format, reader->job) &&
         (could_be_whole(jpeg) || fail_truncated(reader->job)) &&
         read_rows(jpeg, raster, reader->job);
}

static bool decode_jpeg(const uint8_t *bytes, size_t size, Raster *raster, Job *job) {
  Reader reader = {.progress = {watch_scans}, .job = job};
  reader.jpeg.client_data = &reader;
  reader.jpeg.err = jpeg_std_error(&reader.errors);
  reader.errors.error_exit = give_up;
  reader.errors.emit_message = heed_warning;
  bool ok = read_jpeg(&reader, bytes, size, raster);
  jpeg_destroy_decompress(&reader.jpeg);
  return ok;
}

const Codec jpeg_codec = {is_jpeg, decode_jpeg};
