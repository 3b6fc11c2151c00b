// Painting in ink on paper, for displays that are shown as pixels.
#pragma once

#include "base/random.h"
#include "signal/geometry.h"
#include "signal/image.h"

// Its image is 0 for paper and 1 for ink. The pixel (i, j) is at (left + pixel i, top + pixel j).
typedef struct {
  Image ink;
  double left, top, pixel;
} Canvas;

// Blank paper. These two fail only for lack of memory. Free `ink.grey.at`.
bool canvas_open(Canvas *canvas, double left, double top, double right, double bottom);
// The paper is what most of the image's rim shows, and the ink is what differs most from that.
bool canvas_from_image(Canvas *canvas, const Image *image);

// Paints another canvas in a pose, after negating its y if it is to be mirrored.
void canvas_stamp(Canvas *canvas, const Canvas *figure, Similarity pose, bool mirror);
// Covers a disc with a shade of ink.
void canvas_blot(Canvas *canvas, double x, double y, double radius, float shade);
// A random curved line within a disc.
void canvas_scribble(Canvas *canvas, double x, double y, double radius, Random *random);

// Turns ink into whole grey levels about a middle grey, with Gaussian noise. Both amounts are
// shares of the range from black to white.
void canvas_develop(Canvas *canvas, double contrast, double noise, Random *random);
