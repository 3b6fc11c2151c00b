// Which samples are black and white, where their type does not say, or says too much.
//
// The range is that of the values which two neighbouring pixels reach, so a lone hot or dead pixel
// has no say in it. Nor has a far negative value that marks missing data, such as -9999.
#pragma once

#include "signal/image.h"

// `white` is the largest sample of the type, which the image holds as 255. A mask of 0 and 1, or a
// camera's 8, 10 or 12 bits in 16, would be nearly black, and so is brightened.
//
// If `white` is 0, the image holds the samples themselves. They run from 0 to 1 or to 255 if they
// can, and otherwise from their least to their most.
bool levels_stretch(Image *image, float white, Job *job);
