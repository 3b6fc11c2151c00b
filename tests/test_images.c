// The image readers.
#include <sys/resource.h>

#include "io/pixels.h"
#include "signal/purposes.h"
#include "tests/images.h"
#include "tests/support.h"

SUITE(images);

enum { LARGEST = 40, SEEDS = 25 };

// Grey, in `steps` even steps from black to white.
typedef struct {
  int width, height, steps;
  int at[LARGEST * LARGEST];
} StandardFigure;

static StandardFigure random_sketch(uint64_t seed, int steps) {
  Random random = random_stream(seed, FOR_OBJECTS, (uint64_t)steps, 0);
  StandardFigure sketch = {.steps = steps};
  sketch.width = 1 + (int)random_below(&random, LARGEST);
  sketch.height = 1 + (int)random_below(&random, LARGEST);
  for (size_t i = 0; i < LENGTH(sketch.at); i++)
    sketch.at[i] = (int)random_below(&random, (uint64_t)steps + 1);
  return sketch;
}

// They last until the next call. A second or fourth channel is full.
static Samples samples_of(const StandardFigure *sketch, int channels, int white) {
  static uint16_t at[4 * LARGEST * LARGEST];
  for (int i = 0; i < sketch->width * sketch->height * channels; i++) {
    bool alpha = channels % 2 == 0 && i % channels == channels - 1;
    at[i] = (uint16_t)(alpha ? white : sketch->at[i / channels] * white / sketch->steps);
  }
  return (Samples){sketch->width, sketch->height, channels, white, at};
}

// Frees the file.
static Image decoded(Text file) {
  Image image = {0};
  must(image_decode(&image, file.bytes.at, file.bytes.count, JOB));
  text_free(&file);
  return image;
}

static void must_show(Text file, const StandardFigure *sketch, double tolerance) {
  Image image = decoded(file);
  cr_assert(image.width == sketch->width && image.height == sketch->height);
  double worst = 0;
  for (int i = 0; i < image.width * image.height; i++) {
    double error = fabs(image.grey.at[i] - 255.0 * sketch->at[i] / sketch->steps);
    worst = error <= worst ? worst : error;
  }
  must_be_near(worst, 0, tolerance);
  free(image.grey.at);
}

static void must_refuse_bytes(const void *bytes, size_t size, const char *reason) {
  Image image = {0};
  // A copy of just that size lets the sanitizer see a read past its end.
  void *copy = memcpy(malloc(size + !size), bytes, size);
  must_refuse(image_decode(&image, copy, size, JOB), reason);
  free(copy);
  free(image.grey.at);
}

static void check_png_layouts(const StandardFigure *sketch, bool interlaced) {
  PngStyle style = {interlaced};
  must_show(png_of(samples_of(sketch, 1, sketch->steps), style), sketch, 0);
  for (int channels = 1; channels <= 4; channels++) {
    must_show(png_of(samples_of(sketch, channels, 255), style), sketch, 0);
    must_show(png_of(samples_of(sketch, channels, 65535), style), sketch, 0);
  }
  uint8_t palette[256][4];
  for (int i = 0; i <= sketch->steps; i++) {
    memset(palette[i], 255 * i / sketch->steps, 3);
    palette[i][3] = 255;
  }
  style = (PngStyle){interlaced, palette, sketch->steps + 1};
  must_show(png_of(samples_of(sketch, 1, sketch->steps), style), sketch, 0);
}

Test(images, every_kind_of_png_gives_the_same_levels) {
  for (uint64_t seed = 0; seed < SEEDS; seed++)
    for (int bits = 1; bits <= 8; bits *= 2) {
      StandardFigure sketch = random_sketch(seed, (1 << bits) - 1);
      check_png_layouts(&sketch, false);
      check_png_layouts(&sketch, true);
    }
}

Test(images, every_kind_of_netpbm_gives_the_same_levels) {
  static const int whites[] = {15, 45, 255, 270, 4095, 65535}, kinds[] = {2, 3, 5, 6};
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    StandardFigure sketch = random_sketch(seed, 15), bitmap = random_sketch(seed, 1);
    for (size_t i = 0; i < LENGTH(whites); i++)
      for (const int *kind = kinds; kind < kinds + LENGTH(kinds); kind++)
        must_show(netpbm_of(samples_of(&sketch, *kind % 3 ? 1 : 3, whites[i]), *kind), &sketch, 0);
    must_show(netpbm_of(samples_of(&bitmap, 1, 1), 1), &bitmap, 0);
    must_show(netpbm_of(samples_of(&bitmap, 1, 1), 4), &bitmap, 0);
  }
}

static void check_saved_in_more_bits(int white, int saved_white) {
  StandardFigure sketch = random_sketch(1, white);
  sketch.at[0] = white;
  for (int channels = 1; channels <= 3; channels += 2) {
    Samples samples = samples_of(&sketch, channels, white);
    samples.white = saved_white;
    must_show(png_of(samples, (PngStyle){0}), &sketch, 1e-4);
    must_show(netpbm_of(samples, channels == 1 ? 5 : 6), &sketch, 1e-4);
  }
}

Test(images, a_mask_or_a_cameras_few_bits_reach_white) {
  static const int whites[] = {1, 255, 1023, 4095};
  check_saved_in_more_bits(1, 255);
  for (size_t i = 0; i < LENGTH(whites); i++) check_saved_in_more_bits(whites[i], 65535);
}

Test(images, a_dim_image_stays_dim) {
  const StandardFigure dim = {2, 1, 255, {0, 2}}, deep = {2, 1, 65535, {0, 4096}},
                       own = {2, 1, 15, {0, 1}};
  must_show(png_of(samples_of(&dim, 1, 255), (PngStyle){0}), &dim, 0);
  must_show(png_of(samples_of(&deep, 1, 65535), (PngStyle){0}), &deep, 1e-4);
  must_show(netpbm_of(samples_of(&own, 1, 15), 5), &own, 0);
}

Test(images, a_pgm_header_ends_at_one_space_or_a_crlf) {
  const StandardFigure sketch = {2, 1, 255, {'\n', ' '}};
  const char *const files[] = {"P5 2 1 255\n\n ", "P5 2 1 255\r\n ", "P5\r\n2 1\r\n255\r\n\n "};
  for (size_t i = 0; i < LENGTH(files); i++) {
    Text file = {0};
    text_add(&file, files[i]);
    must_show(file, &sketch, 0);
  }
}

Test(images, every_kind_of_jpeg_gives_nearly_the_same_levels) {
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    StandardFigure sketch = random_sketch(seed, 255);
    JpegStyle style = {.progressive = seed % 2};
    must_show(jpeg_of(samples_of(&sketch, 1, 255), style), &sketch, 2);
    must_show(jpeg_of(samples_of(&sketch, 3, 255), style), &sketch, 2);
    Samples inks = samples_of(&sketch, 4, 255);
    must_show(jpeg_of(inks, style), &sketch, 3);
    for (int i = 0; i < 4 * inks.width * inks.height; i++)
      inks.at[i] = (uint16_t)(i % 4 == 3 ? sketch.at[i / 4] : 255);
    must_show(jpeg_of(inks, style), &sketch, 3);
  }
}

Test(images, colours_weigh_the_same_in_every_format) {
  Samples primaries = {3, 1, 3, 255, (uint16_t[]){255, 0, 0, 0, 255, 0, 0, 0, 255}};
  const StandardFigure luma = {3, 1, 1000, {299, 587, 114}};
  must_show(png_of(primaries, (PngStyle){0}), &luma, 1e-3);
  must_show(netpbm_of(primaries, 6), &luma, 1e-3);
  must_show(jpeg_of(primaries, (JpegStyle){0}), &luma, 2);
}

Test(images, photographs_are_turned_upright) {
  const StandardFigure upright = {3, 2, 5, {0, 1, 2, 3, 4, 5}};
  const StandardFigure saved[] = {upright,
                                  {3, 2, 5, {2, 1, 0, 5, 4, 3}},
                                  {3, 2, 5, {5, 4, 3, 2, 1, 0}},
                                  {3, 2, 5, {3, 4, 5, 0, 1, 2}},
                                  {2, 3, 5, {0, 3, 1, 4, 2, 5}},
                                  {2, 3, 5, {2, 5, 1, 4, 0, 3}},
                                  {2, 3, 5, {5, 2, 4, 1, 3, 0}},
                                  {2, 3, 5, {3, 0, 4, 1, 5, 2}},
                                  upright};
  for (int i = 0; i < (int)LENGTH(saved); i++) {
    Samples samples = samples_of(&saved[i], 1, 255);
    must_show(jpeg_of(samples, (JpegStyle){.orientation = i + 1}), &upright, 2);
    must_show(png_of(samples, (PngStyle){.orientation = i + 1}), &upright, 0);
  }
}

// The places 0, 1 and 2 in a palette: a ground and two inks.
static Image inked(const uint8_t palette[3][4]) {
  Samples row = {7, 1, 1, 3, (uint16_t[]){0, 1, 0, 2, 0, 0, 0}};
  return decoded(png_of(row, (PngStyle){.palette = palette, .colours = 3}));
}

Test(images, ink_of_any_colour_shows_on_a_clear_ground) {
  for (int ink = 0; ink <= 255; ink += 5)
    for (int hidden = 0; hidden < 3; hidden++) {
      // What is stored under the clear pixels may be the ink's own colour.
      int ground = hidden == 2 ? ink : 255 * hidden;
      Image image = inked((const uint8_t[][4]){
          {ground, ground, ground, 0}, {ink, ink, ink, 255}, {ink, ink, ink, 128}});
      const float *grey = image.grey.at;
      cr_assert(fabsf(grey[1] - grey[0]) >= 64, "ink %d lies on %g", ink, grey[0]);
      must_be_near(grey[3], (grey[0] + grey[1]) / 2, 1);
      if (ink <= 128) must_be_near(grey[0], 255, 0);
      free(image.grey.at);
    }
}

Test(images, black_and_white_inks_both_show) {
  Image image = inked((const uint8_t[][4]){{0}, {0, 0, 0, 255}, {255, 255, 255, 255}});
  must_be_near(image.grey.at[0], 128, 64);
  free(image.grey.at);
}

Test(images, a_page_with_clear_corners_stays_white) {
  Samples page = {5, 1, 2, 255, (uint16_t[]){0, 0, 255, 255, 0, 255, 255, 255, 255, 255}};
  must_show(png_of(page, (PngStyle){0}), &(StandardFigure){5, 1, 1, {1, 1, 0, 1, 1}}, 0);
}

Test(images, an_alpha_left_at_zero_hides_nothing) {
  Samples row = {2, 1, 2, 255, (uint16_t[]){0, 0, 255, 0}};
  must_show(png_of(row, (PngStyle){0}), &(StandardFigure){2, 1, 1, {0, 1}}, 0);
}

enum { KINDS_OF_FILE = 6 };

static Text file_of_kind(const StandardFigure *sketch, int kind) {
  Samples samples = samples_of(sketch, 3, 255);
  if (kind < 2) return png_of(samples, (PngStyle){.interlaced = kind});
  if (kind < 4) return jpeg_of(samples, (JpegStyle){kind % 2, 6});
  return netpbm_of(samples_of(sketch, 1, kind == 4 ? 255 : 65535), 5);
}

Test(images, a_file_cut_anywhere_is_refused) {
  StandardFigure sketch = random_sketch(1, 255);
  sketch.width = sketch.height = 17;
  for (int kind = 0; kind < KINDS_OF_FILE; kind++) {
    Text file = file_of_kind(&sketch, kind);
    for (size_t size = 0; size < file.bytes.count; size++)
      must_refuse_bytes(file.bytes.at, size, size < 4 ? "" : "cut short");
    text_free(&file);
  }
}

Test(images, a_jpeg_that_lost_its_middle_is_refused) {
  StandardFigure sketch = random_sketch(1, 255);
  sketch.width = sketch.height = LARGEST;
  Text file = file_of_kind(&sketch, 2);
  size_t kept = file.bytes.count / 2;
  memmove(file.bytes.at + kept, file.bytes.at + file.bytes.count - 2, 2);
  must_refuse_bytes(file.bytes.at, kept + 2, "JPEG image cannot be read");
  text_free(&file);
}

Test(images, a_flipped_bit_in_a_png_is_refused) {
  StandardFigure sketch = random_sketch(2, 255);
  Text file = file_of_kind(&sketch, 0);
  Random random = random_stream(1, FOR_OBJECTS, 0, 0);
  for (int flip = 0; flip < 300; flip++) {
    size_t bit = random_below(&random, 8 * file.bytes.count);
    file.bytes.at[bit / 8] ^= 1 << bit % 8;
    must_refuse_bytes(file.bytes.at, file.bytes.count, "");
    file.bytes.at[bit / 8] ^= 1 << bit % 8;
  }
  text_free(&file);
}

// A few pixels, under a header that promises a large square.
static Text boastful_file(int kind, uint32_t side) {
  Text file = {0};
  if (kind >= 4) text_format(&file, "P%d %u %u 255 1 2 3", kind == 4 ? 2 : 5, side, side);
  if (kind >= 4) return file;
  file = file_of_kind(&(StandardFigure){2, 2, 1}, kind);
  char *sides = kind < 2 ? file.bytes.at + 16
                         : (char *)memmem(file.bytes.at, file.bytes.count,
                                          kind == 2 ? "\xFF\xC0" : "\xFF\xC2", 2) +
                               5;
  int width = kind < 2 ? 4 : 2;
  put_number(sides, side, width);
  put_number(sides + width, side, width);
  if (kind < 2) png_mend_checksums(file.bytes.at, file.bytes.count);
  return file;
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

Test(images, a_header_that_promises_too_much_costs_little) {
  long before = peak_kilobytes();
  for (int kind = 0; kind < KINDS_OF_FILE; kind++) {
    Text huge = boastful_file(kind, 60000), large = boastful_file(kind, 16000);
    must_refuse_bytes(huge.bytes.at, huge.bytes.count, "60000 by 60000 pixels, over the limit");
    must_refuse_bytes(large.bytes.at, large.bytes.count, "cut short");
    text_free(&huge);
    text_free(&large);
  }
  cr_assert(peak_kilobytes() - before < 20000);
}

Test(images, other_files_are_refused_with_the_reason) {
  static const char *const cases[][2] = {
      {"", "empty"},
      {"x,y\n1,2\n", "not a PNG, JPEG, TIFF or PGM"},
      {"P2 is the title of a table\n", "not a PNG, JPEG, TIFF or PGM"},
      {"P5 0 4 255 ", "no pixels"},
      {"P2 1 1 0 0", "maximum value"},
      {"P2 1 1 65536 0", "maximum value"},
      {"P2 2 1 9 0 -1", "something else"},
      {"P5 99999999999 99999999999 255 ", "over the limit"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++)
    must_refuse_bytes(cases[i][0], strlen(cases[i][0]), cases[i][1]);
  must_refuse_bytes((char[32]){"GIF89a"}, 32, "GIF images are not read");
  must_refuse_bytes((char[32]){"BM6\1\0\0\0\0\0\0z\0\0\0l"}, 32, "BMP images are not read");
  must_refuse_bytes("%PDF-1.4\n", 9, "PDF images are not read");
  must_refuse_bytes("\0\0\0\fjP  \r\n", 10, "JPEG 2000 images are not read");
  must_refuse_bytes("P5 1 1 255 aP5 1 1 255 b", 24, "several frames");
}

static bool stop_when_due(void *reports_left, const char *task, int64_t done, int64_t total) {
  cr_assert(strcmp(task, "reading") == 0 && done <= total);
  return --*(int *)reports_left > 0;
}

// Each pass over this image is long enough for one report.
Test(images, every_pass_over_a_large_image_can_be_stopped) {
  enum { SIDE = 1500 };
  Samples black = {SIDE, SIDE, 1, 255, calloc((size_t)SIDE * SIDE, sizeof(uint16_t))};
  cr_assert(black.at);
  struct {
    Text file;
    int passes;
  } cases[] = {{netpbm_of(black, 5), 2},
               {png_of(black, (PngStyle){.interlaced = true, .orientation = 6}), 9},
               {jpeg_of(black, (JpegStyle){.progressive = true}), 8}};
  Image image = {0}, small = {0};
  int left;
  Job job = {.threads = 1, .progress = stop_when_due, .user = &left};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const Text *file = &cases[i].file;
    for (int pass = 1; pass <= cases[i].passes; pass++) {
      left = pass;
      cr_assert(!image_decode(&image, file->bytes.at, file->bytes.count, &job), "%zu %d", i, pass);
      cr_assert_str_eq(job.error, "interrupted");
    }
    must(image_decode(&image, file->bytes.at, file->bytes.count, JOB));
    text_free(&cases[i].file);
  }
  left = 1;
  cr_assert(!image_shrink(&image, 1024, &small, &job));
  free(black.at), free(image.grey.at), free(small.grey.at);
}

Test(images, a_batch_with_one_bad_image_adds_nothing) {
  const DendexImage images[] = {{2, 1, 1, DENDEX_UINT8, (uint8_t[]){0, 9}},
                                {.path = "later.png"},
                                {2, 1, 1, DENDEX_FLOAT, (float[]){0, NAN}}};
  Scenes scenes = {0};
  must_refuse(dendex_scenes_add_images(&scenes, &(DendexBatch){3}, images, JOB), "scene 2");
  cr_assert(!scenes_count(&scenes) && !dendex_scenes_images(&scenes, NULL));
  must(dendex_scenes_add_images(&scenes, &(DendexBatch){2}, images, JOB));
  DendexImage held[2];
  cr_assert(dendex_scenes_images(&scenes, held));
  cr_assert(((const float *)held[0].samples)[1] == 9 && strcmp(held[1].path, "later.png") == 0);
  scenes_free(&scenes);
}
