// Early vision for line drawings and silhouettes.
#pragma once

#include "signal/scenes.h"

// More lines than this many features would cover are sampled more sparsely.
enum { MOST_STROKE_FEATURES = 256 };

// Adds points along the middle of each line, and around each filled shape, in the image's pixels.
// Their angles run along the line, from 0 up to 180 degrees. A blank image has none.
bool strokes_find(const Image *image, const Vision *vision, Features *features, Job *job);
