// Early vision for drawings and silhouettes.
#include "tests/glyphs.h"
#include "tests/support.h"
#include "vision/mask.h"
#include "vision/strokes.h"

SUITE(strokes);

enum { GLYPHS = 8 };

static Pattern found_in(const Image *image) {
  StrokeKeys keys;
  Detection detection = {0};
  params_preset(stroke_detector.stage.params, &keys);
  must(stroke_detector.detect(&keys, image, &detection, JOB));
  Pattern found = pattern_of((FeatureMap){detection.features.at, (int)detection.features.count});
  free(detection.features.at);
  return found;
}

static Pattern glyph_on_page(uint64_t seed, int side) {
  Random random = seeded(seed);
  Pattern glyph = glyph_new(&random);
  pattern_move(&glyph, (DendexPose){side / 2.0, side / 2.0, 0, side / 2.6});
  return glyph;
}

static Image paper_of(int width, int height, float grey) {
  Image image = {width, height};
  must(list_resize(&image.grey, (size_t)width * (size_t)height));
  for (size_t i = 0; i < image.grey.count; i++) image.grey.at[i] = grey;
  return image;
}

static const Feature *nearest_in(const Pattern *pattern, const Feature *to) {
  const Feature *nearest = pattern->at;
  for (const Feature *at = pattern->at; at < pattern->at + pattern->count; at++)
    if (hypot(at->x - to->x, at->y - to->y) < hypot(nearest->x - to->x, nearest->y - to->y))
      nearest = at;
  return nearest;
}

// Every feature is on a line, most run along it, and every part of every line has one. Frees the
// image.
static void must_trace(Image image, const Pattern *glyph, double pen) {
  Pattern found = found_in(&image);
  double radius = spread_radius(spread_of(pattern_map(glyph)));
  int along = 0;
  cr_assert(found.count > 15);
  for (const Feature *at = found.at; at < found.at + found.count; at++) {
    must_be_near(glyph_distance(glyph, at->x, at->y), 0, pen / 2 + 0.02 * radius + 0.5);
    cr_assert(at->angle >= 0 && at->angle < 180);
    along += fabsf(remainderf(at->angle - nearest_in(glyph, at)->angle, 180)) < 20;
  }
  cr_assert(along > 0.65 * found.count, "only %d of %d run along the line", along, found.count);
  for (const Feature *at = glyph->at; at < glyph->at + glyph->count; at++) {
    const Feature *nearest = nearest_in(&found, at);
    must_be_near(hypot(nearest->x - at->x, nearest->y - at->y), 0, 0.22 * radius + pen);
  }
  free(image.grey.at);
}

Test(strokes, features_follow_the_lines_at_any_resolution_and_pen_width) {
  const struct {
    int side;
    double pen;
  } cases[] = {{40, 1.2}, {100, 1}, {100, 4}, {400, 1.5}, {400, 14}, {1300, 9}};
  for (size_t i = 0; i < LENGTH(cases); i++)
    for (uint64_t seed = 0; seed < (cases[i].side > 1000 ? 1 : GLYPHS); seed++) {
      Pattern glyph = glyph_on_page(seed, cases[i].side);
      must_trace(glyph_image(&glyph, cases[i].side, cases[i].pen), &glyph, cases[i].pen);
    }
}

Test(strokes, shade_noise_and_specks_are_not_ink) {
  enum { SIDE = 200 };
  for (uint64_t seed = 0; seed < GLYPHS; seed++) {
    Random random = seeded(seed);
    Pattern glyph = glyph_on_page(seed, SIDE);
    Image image = glyph_image(&glyph, SIDE, 4);
    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x < SIDE; x++) {
        float *pixel = &image.grey.at[y * SIDE + x];
        double light = 1 - 0.55 * x / SIDE - 0.6 * pow(0.5 - (double)y / SIDE, 2);
        if (random_unit(&random) < 0.001) *pixel = 0;
        *pixel = (float)((40 + 0.75 * *pixel) * light + random_between(&random, -10, 10));
      }
    must_trace(image, &glyph, 6);
  }
}

Test(strokes, a_shadow_with_a_sharp_edge_is_not_ink) {
  enum { SIDE = 120 };
  for (uint64_t seed = 0; seed < GLYPHS; seed++) {
    Pattern glyph = glyph_on_page(seed, SIDE);
    Image image = glyph_image(&glyph, SIDE, 4);
    for (int y = 0; y < SIDE; y++)
      for (int x = 80 - y / 3; x < SIDE; x++) image.grey.at[y * SIDE + x] *= 0.7f;
    must_trace(image, &glyph, 4);
  }
}

Test(strokes, a_line_that_runs_off_the_image_ends_at_its_edge) {
  Image image = paper_of(40, 100, 255);
  for (int y = 10; y < 90; y++) image.grey.at[y * image.width + 8] = 0;
  for (int x = 8; x < 40; x++) image.grey.at[50 * image.width + x] = 0;
  Pattern found = found_in(&image);
  Feature beyond = feature_at(80, 50);
  must_be_near(nearest_in(&found, &beyond)->x, 37, 3);
  free(image.grey.at);
}

Test(strokes, light_on_dark_is_the_same_as_dark_on_light) {
  for (uint64_t seed = 0; seed < GLYPHS; seed++) {
    Pattern glyph = glyph_on_page(seed, 100);
    Image image = glyph_image(&glyph, 100, 3);
    for (size_t i = 0; i < image.grey.count; i++) image.grey.at[i] = rintf(image.grey.at[i] * 0.8f);
    Pattern dark = found_in(&image);
    for (size_t i = 0; i < image.grey.count; i++) image.grey.at[i] = 255 - image.grey.at[i];
    Pattern light = found_in(&image);
    cr_assert(dark.count > 0 && dark.count == light.count);
    for (int i = 0; i < dark.count; i++)
      cr_assert(dark.at[i].x == light.at[i].x && dark.at[i].y == light.at[i].y &&
                dark.at[i].angle == light.at[i].angle);
    free(image.grey.at);
  }
}

// The larger disc covers most of the image.
Test(strokes, a_silhouette_gives_its_outline) {
  for (int radius = 20; radius <= 58; radius += 38) {
    Image image = paper_of(130, 120, 230);
    for (int y = 0; y < image.height; y++)
      for (int x = 0; x < image.width; x++)
        if (hypot(x - 62, y - 60) < radius) image.grey.at[y * image.width + x] = 30;
    Pattern found = found_in(&image);
    must_be_near(found.count, 2 * M_PI / 0.15, 4);
    for (const Feature *at = found.at; at < found.at + found.count; at++) {
      must_be_near(hypot(at->x - 62, at->y - 60), radius, 1.7);
      must_be_near(remainder(degrees(atan2(at->y - 60, at->x - 62)) + 90 - at->angle, 180), 0, 25);
    }
    free(image.grey.at);
  }
}

Test(strokes, a_blank_image_of_any_shape_has_no_features) {
  const int shapes[][2] = {{1, 1}, {1, 300}, {3000, 2}, {2, 2}, {64, 48}};
  Random random = seeded(1);
  for (size_t i = 0; i < LENGTH(shapes); i++)
    for (int grey = 0; grey <= 255; grey += 85) {
      Image image = paper_of(shapes[i][0], shapes[i][1], (float)grey);
      cr_assert(found_in(&image).count == 0);
      for (size_t at = 0; at < image.grey.count; at++)
        image.grey.at[at] = (float)(0.9 * grey + random_between(&random, 0, 8));
      cr_assert(found_in(&image).count == 0);
      free(image.grey.at);
    }
}

Test(strokes, a_page_full_of_lines_has_a_bounded_number_of_features) {
  Image image = paper_of(300, 300, 255);
  StrokeKeys keys = {.spacing = 0.01, .pen = INFINITY};
  Detection found = {0};
  for (int y = 10; y < 290; y += 8)
    for (int x = 10; x < 290; x++) image.grey.at[y * image.width + x] = 0;
  must(stroke_detector.detect(&keys, &image, &found, JOB));
  Features features = found.features;
  cr_assert(features.count > MOST_STROKE_FEATURES / 2 && features.count <= MOST_STROKE_FEATURES);
  free(features.at);
  free(image.grey.at);
}

static int root_of(const int *parents, int at) {
  while (parents[at] != at) at = parents[at];
  return at;
}

// Counts blots, which corners join, or else clear regions, which they do not.
static int regions_of(const Mask *mask, uint8_t value) {
  int area = mask->width * mask->height, count = 0, *parents = calloc((size_t)area, sizeof(int));
  for (int at = 0; at < area; at++) {
    const int earlier[] = {at - 1, at - mask->width, at - mask->width - 1, at - mask->width + 1};
    parents[at] = at;
    if (mask->set[at] != value) continue;
    count++;
    for (int i = 0; i < (value ? 4 : 2); i++) {
      if (earlier[i] < 0 || mask->set[earlier[i]] != value) continue;
      count -= root_of(parents, earlier[i]) != at;
      parents[root_of(parents, earlier[i])] = at;
    }
  }
  free(parents);
  return count;
}

Test(strokes, thinning_keeps_every_blot_and_hole) {
  enum { SIDE = 24 };
  for (uint64_t seed = 0; seed < 200; seed++) {
    Random random = seeded(seed);
    Mask mask;
    must(mask_new(&mask, SIDE, SIDE));
    double density = random_between(&random, 0.5, 0.95);
    for (int y = 1; y < SIDE - 1; y++)
      for (int x = 1; x < SIDE - 1; x++) mask.set[y * SIDE + x] = random_unit(&random) < density;
    int blots = regions_of(&mask, 1), holes = regions_of(&mask, 0), area = mask_trace(&mask);
    mask_thin(&mask);
    cr_assert(regions_of(&mask, 1) == blots && regions_of(&mask, 0) == holes);
    cr_assert(mask_trace(&mask) < area);
    mask_fill_holes(&mask, SIDE * SIDE);
    cr_assert(regions_of(&mask, 0) == 1);
    mask_drop_specks(&mask, 1.01);
    cr_assert(regions_of(&mask, 1) == 0);
    mask_free(&mask);
  }
}
