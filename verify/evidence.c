// A match can be wrong in two ways. Clutter gives a poor one, with few edges and no depth. A
// look-alike gives a rich one, in which some edges are absent or end in the wrong place, and no
// amount of support makes up for that. So the cues have two weighted sums, the log odds against
// each mistake, and the evidence is near the lesser:
//
//   -log(exp(-a) + exp(-b))
//
// Each learned solid has its own chances of a match with clutter. A look-alike is one thing in the
// image, however many solids are learned. The false alarms are those of the likelier mistake.
//
// bench/fit_evidence.py fits the weights, and measures the tails of both. It prints constants in
// the form below. docs/photographs.md says where the present ones came from.
#include "verify/evidence.h"

#include <math.h>

#include "base/compiler.h"

typedef struct {
  double offset;
  Cues weights;
} Odds;

static const Odds ODDS[] = {
    {-26.55,
     {.runs = 9.73,
      .lines = 9.15,
      .occlusions = 0.891,
      .lead = 0.121,
      .flatness = -20.6,
      .residual = -9.65,
      .coarseness = -1.54,
      .nearness = -9.91,
      .loose = -0.326,
      .overshoots = -2.4,
      .displaced = -0.867,
      .crossed = -0.583,
      .repeats = -0.208,
      .lag = -0.504}},
    {-8.73,
     {.runs = 3.14,
      .lines = 2.18,
      .occlusions = 1.26,
      .lead = 0.122,
      .coarseness = -1.26,
      .nearness = -1.42,
      .lost = -6.9,
      .lopsided = -11.2,
      .overshoots = -4.62,
      .displaced = -0.574,
      .crossed = -0.661,
      .lag = -0.61}},
};
// The evidence at which chance gives 1, 0.1, 0.01 and 0.001 matches.
static const double RUNGS[] = {-18, -7.30, -3.45, -1.95};
// Of look-alikes, 8% have greater odds than the start.
static const double LOOK_ALIKE_START = -99.00, LOOK_ALIKE_SCALE = 98.97;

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
  const double look_alikes = 0.125;  // in an image; this is assumed
  double excess = log_odds(&ODDS[1], cues) - LOOK_ALIKE_START;
  return fmax(log((double)solids) + log_chance_matches(evidence_of(cues)),
              log(look_alikes) + fmin(log(0.08) - excess / LOOK_ALIKE_SCALE, 0));
}
