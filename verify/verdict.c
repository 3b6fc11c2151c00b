#include "verify/verdict.h"

bool calibration_is_active(const Calibration *calibration) {
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    for (DecoyKind decoy = 0; decoy < DECOY_KINDS; decoy++)
      for (int size = 0; size < SIZE_CLASSES; size++)
        if (calibration->tails[kind][decoy][size]->rate > 0) return true;
  return false;
}

static double log_tail(Tail tail, double evidence) {
  return logf(tail.rate) - (evidence - tail.start) / tail.scale;
}

double verdict_log_false_alarms(const Calibration *calibration, const Views *views,
                                const Match *match, double log_caution) {
  double worst = match->log_false_alarms;
  if (!calibration || !(worst < 0)) return worst + log_caution;
  FeatureMap view = views_map(views, (size_t)match->view);
  PatternKind kind = pattern_kind_of(view);
  bool may_be_spiky = kind == PATTERN_SCATTERED || kind == PATTERN_SYMMETRIC;
  for (DecoyKind decoy = 0; decoy < DECOY_KINDS; decoy++) {
    const Tail *tails = calibration->tails[kind][decoy][size_class_of(view)],
               *outlines = calibration->tails[PATTERN_OUTLINE][decoy][size_class_of(view)];
    // A spiky outline passes for another kind, but matches smooth ones by chance as they do.
    if (may_be_spiky && outlines->rate > 0 && !match->is_copy && pattern_may_be_outline(view))
      worst = fmax(worst, log_tail(*outlines, match->evidence[0]));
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
