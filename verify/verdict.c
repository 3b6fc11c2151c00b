#include "verify/verdict.h"

// A tail comes from a small sample, and a match has several to choose from.
static const double MARGIN = 5;

bool calibration_is_active(const Calibration *calibration) {
  for (DecoyKind kind = 0; kind < DECOY_KINDS; kind++)
    for (int size = 0; size < SIZE_CLASSES; size++)
      if (calibration->tails[kind][size]->rate > 0) return true;
  return false;
}

static double log_tail(Tail tail, double evidence) {
  return log(MARGIN * tail.rate) - (evidence - tail.start) / tail.scale;
}

double verdict_log_false_alarms(const Calibration *calibration, const Views *views,
                                const Match *match, double log_caution) {
  if (match->view < 0) return INFINITY;
  int size = size_class_of(views, match);
  double worst = match->log_false_alarms;
  for (DecoyKind kind = 0; kind < DECOY_KINDS; kind++) {
    const Tail *tails = calibration->tails[kind][size];
    if (!(tails->rate > 0)) continue;
    log_caution = 0;
    double least = INFINITY;
    for (int resolution = 0; resolution < RESOLUTIONS; resolution++)
      if (tails[resolution].rate > 0)
        least = fmin(least, log_tail(tails[resolution], match->evidence[resolution]));
    if (!match->is_copy) worst = fmax(worst, least);
  }
  return worst + log_caution;
}
