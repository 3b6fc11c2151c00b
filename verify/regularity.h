// Features that are collinear, or that repeat a step, count as fewer.
//
// The matched features are taken in a sweep, each as a step from the nearest one before it. The law
// of verify/chance.h gives each the chance p of being met by a scattered feature. But if the scene
// is regular, as a row of pins is, a step that repeats an earlier one is met far more often, and so
// is a step that continues a line. With R the product of those chances over that of the p, and a
// prior on regular scenes, the law's number is multiplied by
//
//   1 + prior R
//
// Among scattered features the mean of R is 1, so they lose almost nothing.
#pragma once

#include "verify/aligner.h"

// The logarithm of that factor, for the first `count` pairs with this RMS error in tolerances.
double regularity_of_match(const Aligner *aligner, size_t count, double error);
