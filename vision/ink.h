// Tells ink from paper.
#pragma once

#include "signal/image.h"

// Replaces each pixel by how far it stands above the level that parts ink from paper, so ink is
// positive. Inverting the image changes nothing. Fails only for lack of memory.
bool ink_separate(Image *image);
