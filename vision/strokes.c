// Ink is parted from paper, cleared of specks, and redrawn on a canvas of one size, so that the
// image's resolution and margins do not matter. There, filled shapes are hollowed out and lines are
// thinned. Features are spaced evenly along what is left. Each lies at the mean of the skeleton
// around it, and points along its principal axis:
//
//   angle = atan2(2 xy, xx - yy) / 2
#include "vision/strokes.h"

#include "vision/ink.h"
#include "vision/mask.h"

enum { LONGEST_PAGE = 1024, CANVAS = 160, PINHOLE = 12 };

// In the canvas's pixels: how much of the skeleton a feature sums up.
static const double NEIGHBOURHOOD = 5.5;

// The canvas's pixel (x, y) is centred on the page's (left + step x, top + step y).
typedef struct {
  Mask mask;
  double left, top, step;
} Canvas;

// The page's pixel (x, y) is the mask's (x + 1, y + 1).
static bool mark_ink(const Image *page, double speck, Mask *ink) {
  if (!mask_new(ink, page->width + 2, page->height + 2)) return false;
  for (int y = 0; y < page->height; y++)
    for (int x = 0; x < page->width; x++)
      ink->set[(y + 1) * ink->width + x + 1] = page->grey.at[y * page->width + x] > 0;
  mask_drop_specks(ink, speck);
  return true;
}

static bool frame_canvas(const Mask *ink, Canvas *canvas) {
  int left = ink->width, right = 0, top = ink->height, bottom = 0;
  for (int y = 0; y < ink->height; y++)
    for (int x = 0; x < ink->width; x++) {
      if (!ink->set[y * ink->width + x]) continue;
      left = MIN(left, x);
      right = MAX(right, x);
      top = MIN(top, y);
      bottom = MAX(bottom, y);
    }
  double step = canvas->step = MAX(MAX(right - left, bottom - top) + 1.0, 1) / CANVAS;
  canvas->left = left - 1.5 - step / 2;
  canvas->top = top - 1.5 - step / 2;
  return mask_new(&canvas->mask, CANVAS + 2, CANVAS + 2);
}

// Interpolates between the four nearest pixels, one of which must be ink that was kept.
static bool is_inked(const Image *page, const Mask *ink, double x, double y) {
  if (x > page->width - 0.5 || y > page->height - 0.5) return false;
  x = CLAMP(x, 0, page->width - 1);
  y = CLAMP(y, 0, page->height - 1);
  int left = (int)x, top = (int)y;
  const uint8_t *kept = &ink->set[(top + 1) * ink->width + left + 1];
  if (!(kept[0] | kept[1] | kept[ink->width] | kept[ink->width + 1])) return false;
  const float *upper = &page->grey.at[top * page->width + left];
  const float *lower = upper + (y > top ? page->width : 0);
  int right = x > left;
  double above = upper[0] + (x - left) * (upper[right] - upper[0]);
  double below = lower[0] + (x - left) * (lower[right] - lower[0]);
  return above + (y - top) * (below - above) > 0;
}

// A pixel is set if any of it is inked, so that the finest line stays whole.
static void paint_canvas(const Image *page, const Mask *ink, Canvas *canvas) {
  int parts = (int)ceil(canvas->step);
  for (int row = 0; row < CANVAS * parts; row++) {
    double y = canvas->top + canvas->step * (0.5 + (row + 0.5) / parts);
    uint8_t *set = &canvas->mask.set[(row / parts + 1) * canvas->mask.width + 1];
    for (int column = 0; column < CANVAS * parts; column++) {
      double x = canvas->left + canvas->step * (0.5 + (column + 0.5) / parts);
      if (is_inked(page, ink, x, y)) set[column / parts] = 1;
    }
  }
}

static Feature pixel_at(const Mask *mask, int at) {
  int row = at / mask->width;
  return feature_at(at - row * mask->width, row);
}

static bool list_pixels(Mask *mask, Features *pixels) {
  size_t count = (size_t)mask_trace(mask);
  if (!list_resize(pixels, count)) return false;
  for (size_t i = 0; i < count; i++) pixels->at[i] = pixel_at(mask, mask->queue[i]);
  return true;
}

static double radius_of(const Features *pixels) {
  return spread_radius(spread_of((FeatureMap){pixels->at, (int)pixels->count}));
}

static bool find_skeleton(Mask *mask, const StrokeKeys *keys, Features *pixels) {
  mask_fill_holes(mask, PINHOLE);
  if (!list_pixels(mask, pixels)) return false;
  mask_hollow(mask, keys->pen * radius_of(pixels) / 2);
  mask_thin(mask);
  return list_pixels(mask, pixels);
}

static bool are_within(const Feature *a, const Feature *b, double distance) {
  return features_squared_distance(a, b) < distance * distance;
}

// Takes each pixel that is clear of those already taken. Gives up at one more than the most.
static int space_out(const Features *pixels, double spacing, Feature *taken) {
  int count = 0;
  for (size_t i = 0; i < pixels->count && count <= MOST_STROKE_FEATURES; i++) {
    int near = count - 1;
    while (near >= 0 && !are_within(&pixels->at[i], &taken[near], spacing)) near--;
    if (near < 0) taken[count++] = pixels->at[i];
  }
  return count;
}

static Spread spread_around(const Features *pixels, const Feature *centre) {
  Feature near[11 * 11];
  int count = 0;
  for (size_t i = 0; i < pixels->count; i++)
    if (are_within(&pixels->at[i], centre, NEIGHBOURHOOD)) near[count++] = pixels->at[i];
  return spread_of((FeatureMap){near, count});
}

// `side` is the number of the image's pixels along one of the page's.
static bool add_features(const Canvas *canvas, const Features *pixels, double spacing, int side,
                         Features *features) {
  Feature taken[MOST_STROKE_FEATURES + 1];
  int count = space_out(pixels, spacing, taken);
  while (count > MOST_STROKE_FEATURES) count = space_out(pixels, spacing *= 1.1, taken);
  for (int i = 0; i < count; i++) {
    Spread near = spread_around(pixels, &taken[i]);
    taken[i] = feature_at(side * (canvas->left + canvas->step * near.x + 0.5) - 0.5,
                          side * (canvas->top + canvas->step * near.y + 0.5) - 0.5);
    float turns = direction_of((float)(near.xx - near.yy), (float)(2 * near.xy));
    taken[i].angle = fmodf(180 * turns + 180, 180);
  }
  return list_append(features, taken, (size_t)count);
}

static bool find_on_page(Image *page, int side, const StrokeKeys *keys, Features *features) {
  Mask ink = {0};
  Canvas canvas = {0};
  Features pixels = {0};
  bool ok = ink_separate(page) && mark_ink(page, keys->speck, &ink) && frame_canvas(&ink, &canvas);
  if (ok) paint_canvas(page, &ink, &canvas);
  ok = ok && find_skeleton(&canvas.mask, keys, &pixels) &&
       add_features(&canvas, &pixels, MAX(keys->spacing * radius_of(&pixels), 1), side, features);
  mask_free(&ink);
  mask_free(&canvas.mask);
  free(pixels.at);
  return ok;
}

static bool detect(const void *keys, const Image *image, Detection *found, Job *job) {
  Features *features = &found->features;
  Image page = {0};
  int side = image_shrink(image, LONGEST_PAGE, &page, job);
  bool ok =
      side && (!page.grey.count || find_on_page(&page, side, keys, features) || fail_memory(job));
  free(page.grey.at);
  return ok;
}

static const Param params[] = {
    {KEY(vision, StrokeKeys, spacing), PARAM_REAL, "0.15",
     "The distance between features, as a share of the drawing's RMS radius.", 0.01, 2,
     .structural = true},
    {KEY(vision, StrokeKeys, pen), PARAM_REAL, "1",
     "The width of the widest line, as a share of the ink's RMS radius. Anything wider is a filled "
     "shape, and gives its outline.",
     0, INFINITY, .structural = true},
    {KEY(vision, StrokeKeys, speck), PARAM_REAL, "0.02",
     "Blots with less than this share of the largest one's area are ignored.", 0, 1,
     .structural = true},
    {0},
};

const Detector stroke_detector = {
    {"strokes",
     "Finds oriented points along the lines of a drawing, or the outline of a silhouette.",
     .params = params, .size = sizeof(StrokeKeys)},
    detect};
