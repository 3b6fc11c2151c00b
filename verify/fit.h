// Least squares: the placement, of those that the frame allows, that best fits paired features.
#pragma once

#include "verify/align.h"

// For the first `count` pairs. With none, it is the aligner's own.
Placement fit_pairs(const Aligner *aligner, size_t count);
