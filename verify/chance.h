// How many matches as good as this one would scattered features give?
//
// Let k of a view's m features match among the scene's N, with a sum R of squared errors. Let their
// summed squared radius be S, the scene's area A, and let the frame remove f dimensions. Each
// choice of features and pairing succeeds if its errors fall in a ball of 2k - f dimensions:
//
//   C(m,k)  N! / (N-k)!  V  (pi R)^(k - f/2) / (Gamma(k - f/2 + 1) A^k)
//
// V is the volume of the poses: k A for position, times 2 pi sqrt(S) for rotation, times sqrt(S)
// for a factor of e in size. A feature with a type counts only the scene's features of that type.
#pragma once

#include "verify/align.h"

// The logarithm of that number for the best k, taking the aligner's pairs in order. Gives k too.
double chance_of_match(const Aligner *aligner, size_t *best_count);
