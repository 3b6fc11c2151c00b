// Seeded glyphs: a few curved strokes, as oriented features or as an image.
#pragma once

#include "tests/patterns.h"

// About 45 features, within about 1 of the origin.
Pattern glyph_new(Random *random);
// The same in another hand: slanted, bent and jittered. It owes nothing to the network's warps.
Pattern glyph_rewritten(const Pattern *glyph, Random *random);

// The distance from a place to the nearest of the glyph's lines.
double glyph_distance(const Pattern *glyph, double x, double y);
// Black on white, anti-aliased, with the glyph in pixels. Free `grey.at`.
Image glyph_image(const Pattern *glyph, int side, double pen);
