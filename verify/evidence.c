// A match can be wrong in two ways. Clutter gives a poor one, with few edges and no depth. A
// look-alike gives a rich one, in which some edges are absent or end in the wrong place, and no
// amount of support makes up for that. So the cues have two weighted sums, the log odds against
// each mistake, and the evidence is near the lesser:
//
//   -log(exp(-a) + exp(-b))
//
// Each learned solid adds chances of a match with clutter, though fewer than the first, since the
// same clutter suits several. A look-alike is one thing in the image, however many solids are
// learned. The false alarms are those of the likelier mistake.
//
// bench/fit_evidence.py fits the weights, measures the tails, and prints the constants below.
#include "verify/evidence.h"

#include <math.h>

#include "base/compiler.h"

typedef struct {
  double offset;
  Cues weights;
} Odds;

static const Odds ODDS[] = {
    {-39.90,
     {.runs = 13.6,
      .lines = 11.1,
      .occlusions = 0.697,
      .lead = 0.0619,
      .flatness = -15,
      .residual = -10.1,
      .coarseness = -0.402,
      .nearness = -15.2,
      .lost = -0.949,
      .loose = -0.084,
      .overshoots = -1.5,
      .displaced = -0.755,
      .crossed = -0.23,
      .repeats = -0.279,
      .lag = -0.335}},
    {-8.88,
     {.runs = 3.18,
      .lines = 3.26,
      .occlusions = 0.766,
      .lead = 0.127,
      .residual = -2.08,
      .coarseness = -1.21,
      .nearness = -3.53,
      .lost = -5.87,
      .lopsided = -10.7,
      .loose = -0.193,
      .overshoots = -3.77,
      .displaced = -0.436,
      .crossed = -0.377,
      .lag = -0.626}},
};
// The evidence at which chance gives 1, 0.1, 0.01 and 0.001 matches.
static const double RUNGS[] = {-14.16, -7.16, -3.22, -1.19};
// Those matches grow as this power of the number of solids.
static const double GROWTH = 0.69;
// Of look-alikes, 4% have greater odds than the start.
static const double LOOK_ALIKE_START = -0.66, LOOK_ALIKE_SCALE = 1.43;

#define ADD_CUE(name) sum += odds->weights.name * cues->name;

static double log_odds(const Odds *odds, const Cues *cues) {
  double sum = odds->offset;
  EACH_CUE(ADD_CUE)
  return sum;
}

double evidence_of(const Cues *cues) {
  double a = log_odds(&ODDS[0], cues), b = log_odds(&ODDS[1], cues);
  return fmin(a, b) - log1p(exp(-fabs(a - b)));
}

// The logarithm is linear between the rungs, and past the first and the last.
static double log_chance_matches(double evidence) {
  size_t rung = 0;
  while (rung + 2 < LENGTH(RUNGS) && evidence > RUNGS[rung + 1]) rung++;
  return -M_LN10 * ((double)rung + (evidence - RUNGS[rung]) / (RUNGS[rung + 1] - RUNGS[rung]));
}

double evidence_log_false_alarms(const Cues *cues, size_t solids) {
  const double look_alikes = 0.25;  // in an image; this is assumed
  double excess = log_odds(&ODDS[1], cues) - LOOK_ALIKE_START;
  return fmax(GROWTH * log((double)solids) + log_chance_matches(evidence_of(cues)),
              log(look_alikes) + fmin(log(0.04) - excess / LOOK_ALIKE_SCALE, 0));
}
