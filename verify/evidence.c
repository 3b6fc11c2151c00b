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
    {-29.63,
     {.runs = 10.6,
      .lines = 7.87,
      .occlusions = 0.107,
      .lead = 0.0733,
      .flatness = -14,
      .residual = -8.96,
      .coarseness = -0.726,
      .nearness = -9.17,
      .lost = -6.32,
      .loose = -0.0209,
      .overshoots = -1.37,
      .displaced = -1,
      .crossed = -0.379,
      .repeats = -0.202,
      .lag = -0.624}},
    {-12.90,
     {.runs = 3.08,
      .lines = 10.7,
      .occlusions = 1.46,
      .lead = 0.174,
      .residual = -0.726,
      .coarseness = -1.04,
      .nearness = -12.8,
      .lost = -0.707,
      .lopsided = -10.3,
      .overshoots = -3.84,
      .displaced = -0.022,
      .crossed = -0.353,
      .lag = -0.559}},
};
// The evidence at which chance gives 1, 0.1, 0.01 and 0.001 matches.
static const double RUNGS[] = {-13.49, -7.29, -3.89, -1.43};
// Those matches grow as this power of the number of solids.
static const double GROWTH = 0.81;
// Of look-alikes, 4% have greater odds than the start.
static const double LOOK_ALIKE_START = -0.31, LOOK_ALIKE_SCALE = 1.53;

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
