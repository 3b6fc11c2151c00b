#include "stimulus/canvas.h"

#include "base/sort.h"

// A larger canvas has coarser pixels.
enum { LONGEST_SIDE = 2048, MOST_SAMPLES_EACH_WAY = 4, RIM_SAMPLES = 64 };

static const double PEN = 3;  // in pixels

bool canvas_open(Canvas *canvas, double left, double top, double right, double bottom) {
  double pixel = fmax(fmax(right - left, bottom - top) / LONGEST_SIDE, 1);
  *canvas = (Canvas){{(int)((right - left) / pixel) + 2, (int)((bottom - top) / pixel) + 2},
                     floor(left),
                     floor(top),
                     pixel};
  if (!list_resize(&canvas->ink.grey, (size_t)canvas->ink.width * (size_t)canvas->ink.height))
    return false;
  memset(canvas->ink.grey.at, 0, canvas->ink.grey.count * sizeof(float));
  return true;
}

bool canvas_from_image(Canvas *canvas, const Image *image) {
  *canvas = (Canvas){{image->width, image->height}, .pixel = 1};
  if (!list_append(&canvas->ink.grey, image->grey.at, image->grey.count)) return false;
  double rim[RIM_SAMPLES];
  for (int i = 0; i < RIM_SAMPLES; i++) {
    int x = i % 4 < 2 ? i * image->width / RIM_SAMPLES : i % 2 * (image->width - 1);
    int y = i % 4 < 2 ? i % 2 * (image->height - 1) : i * image->height / RIM_SAMPLES;
    rim[i] = image->grey.at[y * image->width + x];
  }
  float paper = (float)quantile(rim, RIM_SAMPLES, 0.5), furthest = 1e-6f,
        *grey = canvas->ink.grey.at;
  for (size_t i = 0; i < image->grey.count; i++)
    if (fabsf(grey[i] - paper) > fabsf(furthest)) furthest = grey[i] - paper;
  for (size_t i = 0; i < image->grey.count; i++) grey[i] = (grey[i] - paper) / furthest;
  return true;
}

// The pixels within a distance of a place, along each axis.
typedef struct {
  int left, top, right, bottom;
} Box;

static Box box_around(const Canvas *canvas, double x, double y, double reach) {
  double column = (x - canvas->left) / canvas->pixel, row = (y - canvas->top) / canvas->pixel,
         pixels = reach / canvas->pixel + 1;
  return (Box){(int)CLAMP(column - pixels, 0, canvas->ink.width),
               (int)CLAMP(row - pixels, 0, canvas->ink.height),
               (int)CLAMP(column + pixels + 1, 0, canvas->ink.width),
               (int)CLAMP(row + pixels + 1, 0, canvas->ink.height)};
}

static double ink_at(const Canvas *canvas, double x, double y) {
  const Image *ink = &canvas->ink;
  x = (x - canvas->left) / canvas->pixel + 1;
  y = (y - canvas->top) / canvas->pixel + 1;
  if (!(x > 0 && y > 0 && x < ink->width + 1 && y < ink->height + 1)) return 0;
  double sum = 0;
  for (int row = MAX((int)y, 1); row <= MIN((int)y + 1, ink->height); row++)
    for (int column = MAX((int)x, 1); column <= MIN((int)x + 1, ink->width); column++)
      sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
             ink->grey.at[(row - 1) * ink->width + column - 1];
  return sum;
}

void canvas_stamp(Canvas *canvas, const Canvas *figure, Similarity pose, bool mirror) {
  double zoom = hypot(pose.cos, pose.sin), flip = mirror ? -1 : 1;
  double half_width = figure->pixel * figure->ink.width / 2,
         half_height = figure->pixel * figure->ink.height / 2;
  Feature middle = similarity_move(
      pose, feature_at(figure->left + half_width, flip * (figure->top + half_height)));
  Box box = box_around(canvas, middle.x, middle.y, zoom * hypot(half_width, half_height));
  Similarity back = {pose.cos / (zoom * zoom), -pose.sin / (zoom * zoom)};
  int parts = (int)CLAMP(ceil(canvas->pixel / zoom), 1, MOST_SAMPLES_EACH_WAY);
  for (int row = box.top; row < box.bottom; row++)
    for (int column = box.left; column < box.right; column++) {
      double sum = 0;
      for (int down = 0; down < parts; down++)
        for (int across = 0; across < parts; across++) {
          Feature from = similarity_move(
              back,
              feature_at(
                  canvas->left + canvas->pixel * (column + (across + 0.5) / parts - 0.5) - pose.x,
                  canvas->top + canvas->pixel * (row + (down + 0.5) / parts - 0.5) - pose.y));
          sum += ink_at(figure, from.x, flip * from.y);
        }
      float *ink = &canvas->ink.grey.at[row * canvas->ink.width + column];
      *ink += (1 - *ink) * (float)sum / (float)(parts * parts);
    }
}

// The share of a pixel that a disc covers.
static float cover(const Canvas *canvas, int column, int row, double x, double y, double radius) {
  float apart = sqrtf(squared((float)(canvas->left + canvas->pixel * column - x),
                              (float)(canvas->top + canvas->pixel * row - y)));
  return (float)CLAMP((radius - apart) / canvas->pixel + 0.5, 0, 1);
}

void canvas_blot(Canvas *canvas, double x, double y, double radius, float shade) {
  Box box = box_around(canvas, x, y, radius);
  for (int row = box.top; row < box.bottom; row++)
    for (int column = box.left; column < box.right; column++) {
      float *ink = &canvas->ink.grey.at[row * canvas->ink.width + column];
      *ink += (shade - *ink) * cover(canvas, column, row, x, y, radius);
    }
}

// A cubic Bezier curve, drawn as dots a pixel or less apart.
void canvas_scribble(Canvas *canvas, double x, double y, double radius, Random *random) {
  double xs[4], ys[4];
  for (int knot = 0; knot < 4; knot++) random_in_disc(random, radius, &xs[knot], &ys[knot]);
  int dots = (int)CLAMP(6 * radius / canvas->pixel, 1, 6 * LONGEST_SIDE);
  for (int dot = 0; dot <= dots; dot++) {
    double t = (double)dot / dots, s = 1 - t,
           shares[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t}, u = x, v = y;
    for (int knot = 0; knot < 4; knot++) {
      u += shares[knot] * xs[knot];
      v += shares[knot] * ys[knot];
    }
    Box box = box_around(canvas, u, v, PEN / 2);
    for (int row = box.top; row < box.bottom; row++)
      for (int column = box.left; column < box.right; column++) {
        float *ink = &canvas->ink.grey.at[row * canvas->ink.width + column];
        *ink = fmaxf(*ink, cover(canvas, column, row, u, v, PEN / 2));
      }
  }
}

void canvas_develop(Canvas *canvas, double contrast, double noise, Random *random) {
  for (float *at = canvas->ink.grey.at; at < canvas->ink.grey.at + canvas->ink.grey.count; at++) {
    double grey = 0.5 + contrast * (0.5 - *at) + (noise > 0 ? noise * random_normal(random) : 0);
    *at = (float)floor(255 * CLAMP(grey, 0, 1) + 0.5);
  }
}
