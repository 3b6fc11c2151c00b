#include "tests/glyphs.h"

#include "tests/support.h"

enum { STROKES = 3, STEPS = 15 };

Pattern glyph_new(Random *random) {
  Pattern glyph = {0};
  for (int stroke = 0; stroke < STROKES; stroke++) {
    double x, y, heading = random_between(random, 0, 360), turn = random_between(random, -14, 14);
    random_in_disc(random, 0.5, &x, &y);
    x -= 0.4 * cos(radians(heading));
    y -= 0.4 * sin(radians(heading));
    for (int step = 0; step < STEPS; step++) {
      glyph.at[glyph.count] = feature_at(x, y);
      glyph.at[glyph.count++].angle = (float)heading;
      x += 0.07 * cos(radians(heading + turn / 2));
      y += 0.07 * sin(radians(heading + turn / 2));
      heading += turn;
    }
  }
  return glyph;
}

static Feature in_hand(const double hand[4], double x, double y) {
  return feature_at(x + hand[0] * y + hand[1] * y * y, y + hand[2] * y + hand[3] * x * x);
}

Pattern glyph_rewritten(const Pattern *glyph, Random *random) {
  Pattern copy = *glyph;
  double hand[4];
  for (int i = 0; i < 4; i++) hand[i] = random_between(random, -0.25, 0.25);
  for (Feature *at = copy.at; at < copy.at + copy.count; at++) {
    double angle = radians(at->angle);
    Feature ahead = in_hand(hand, at->x + 1e-4 * cos(angle), at->y + 1e-4 * sin(angle));
    *at = in_hand(hand, at->x, at->y);
    at->angle = (float)degrees(atan2(ahead.y - at->y, ahead.x - at->x));
  }
  pattern_jitter(&copy, 0.005, random);
  return copy;
}

double glyph_distance(const Pattern *glyph, double x, double y) {
  double least = INFINITY;
  for (int i = 1; i < glyph->count; i++) {
    if (i % STEPS == 0) continue;
    Feature from = glyph->at[i - 1];
    double dx = glyph->at[i].x - from.x, dy = glyph->at[i].y - from.y;
    double along = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy);
    along = CLAMP(along, 0, 1);
    double off_x = from.x + along * dx - x, off_y = from.y + along * dy - y;
    least = MIN(least, off_x * off_x + off_y * off_y);
  }
  return sqrt(least);
}

Image glyph_image(const Pattern *glyph, int side, double pen) {
  Image image = {side, side};
  must(list_resize(&image.grey, (size_t)side * (size_t)side));
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side;) {
      // No ink can be nearer than this, so those pixels need not ask.
      double clear = glyph_distance(glyph, x, y) - pen / 2 + 0.5;
      for (int end = MIN(x + MAX((int)clear, 1), side); x < end; x++)
        image.grey.at[y * side + x] = (float)(255 * CLAMP(clear, 0, 1));
    }
  return image;
}
