// A match can be wrong in two ways. Clutter gives a poor one, with few edges and no depth. A
// look-alike gives a rich one, in which some edges are absent or end in the wrong place, and no
// amount of support makes up for that. So the cues have two weighted sums, the log odds against
// each mistake, and the evidence is near the lesser:
//
//   -log(exp(-a) + exp(-b))
//
// bench/fit_evidence.py fits the weights, and measures the tail of chance matches. It prints the
// constants below.
#include "verify/evidence.h"

#include <math.h>
#include <stddef.h>

#include "base/compiler.h"

typedef struct {
  double offset;
  Cues weights;
} Odds;

static const Odds ODDS[] = {
    {-37.59,
     {.runs = 9,
      .lines = 1.91,
      .size = 2.18,
      .occlusions = 0.176,
      .lead = 0.159,
      .flatness = -12.2,
      .residual = -9.69,
      .nearness = -13.3,
      .absent = -0.019,
      .faint = -0.0027,
      .overshoots = -0.107,
      .overhangs = -0.596,
      .displaced = -1.76,
      .repeats = -0.282,
      .lag = -0.485}},
    {-19.14,
     {.runs = 4.7,
      .lines = 0.355,
      .size = 1.03,
      .occlusions = 0.787,
      .lead = 0.159,
      .flatness = -0.017,
      .nearness = -4.07,
      .absent = -0.0215,
      .faint = -0.0174,
      .hidden = -0.02,
      .overshoots = -2.22,
      .overhangs = -0.297,
      .displaced = -0.525,
      .repeats = -0.019,
      .lag = -0.704}},
};
// The evidence at which chance gives 1, 0.1, 0.01 and 0.001 matches.
static const double RUNGS[] = {-13.27, -6.44, -3.06, -1.02};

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
double evidence_log_false_alarms(double evidence) {
  size_t rung = 0;
  while (rung + 2 < LENGTH(RUNGS) && evidence > RUNGS[rung + 1]) rung++;
  return -M_LN10 * ((double)rung + (evidence - RUNGS[rung]) / (RUNGS[rung + 1] - RUNGS[rung]));
}
