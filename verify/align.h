// Alignment: lays a view over the scene so that it covers a configuration, pairs up the features
// that then coincide, and fits the pose to them by least squares.
#pragma once

#include "verify/fit.h"
#include "verify/placement.h"

// Fails only for lack of memory.
bool aligner_see(Aligner *aligner, Frame frame, Sight sight, double tolerance);

// Finds the next way in which the model covers the configuration, and pairs up the features.
bool aligner_next(Aligner *aligner);
// Fits and pairs again while that finds more, and then puts the closest pairs first.
void aligner_refine(Aligner *aligner);

// Gives the first `count` pairs by their places in the scene.
void aligner_report(const Aligner *aligner, size_t count, DendexPair *pairs);

// The number of the scene's features within `radius` of a place.
int aligner_crowding(const Aligner *aligner, float x, float y, float radius);

void aligner_free(Aligner *aligner);
