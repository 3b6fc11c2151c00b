// Ink has one contrast with its paper, so the edges of a drawing are about equally strong, even in
// a photograph of a page. Those of a photograph of things come in every strength.
#pragma once

#include "signal/pyramid.h"

// Measured in the octave's first level.
double faint_edges_per_strong(const Octave *octave);
