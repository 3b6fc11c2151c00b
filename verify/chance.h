// How many matches as good as this one would scattered features give?
//
// Let k of a view's m features match among the scene's N, with a sum R of squared errors. Let their
// summed squared radius be S, the scene's area A, and let the frame remove f dimensions. Each
// choice of features and pairing succeeds if its errors fall in a ball of 2k - f dimensions:
//
//   C(m,k)  N! / (N-k)!  V  (pi R)^(k - f/2) / (Gamma(k - f/2 + 1) A^k)
//
// V is the volume of the poses: k A for position, times 2 pi sqrt(S) for rotation, times sqrt(S)
// for a factor of e in size. A row of features has fewer turns than 2 pi. A feature with a type
// counts only the scene's features of that type.
#pragma once

#include "verify/align.h"

// Exact copies would otherwise be infinitely unlikely. In tolerances, for each feature.
static const double LEAST_ERROR = 0.02;

// The logarithm of that number for the best k, taking the aligner's pairs in order, and their RMS
// error to be at least `least_error`. Gives k too.
double chance_of_match(const Aligner *aligner, double least_error, size_t *best_count);

typedef struct {
  double area;   // A, in square tolerances
  double turns;  // the range under which a view can lie within it, in radians
} Room;

// It follows the scene's density around the match, since one far feature must not make a crowd look
// sparse, nor a row look like a disc.
Room room_around(const Aligner *aligner, double least_error);
