// The verdict: how many matches as good as this one would chance give in a scene?
//
// A matcher has a law of its own for that, which assumes that objects have nothing in common. Those
// of a real library may all lie on one lattice, or all be smooth outlines. So the network also
// shows itself decoys, which are like its objects but are none of them, and notes how well they
// match. The best of those matches are fitted with an exponential tail,
//
//   false alarms = rate exp(-(evidence - start) / scale)
//
// and a match's false alarms are the law's or the tail's, whichever are more.
//
// On a lattice chance matches are exact, and so an exact fit proves nothing. Among outlines it is
// the only proof, and verify/outline_error.h says which part of the error tells most. A match's
// evidence is therefore read at several resolutions, each with a tail of its own, and the one that
// chance explains least counts.
//
// Views of each kind and size have their own tails, from decoys of that kind, so that a few
// outlines cost scattered patterns nothing.
#pragma once

#include "signal/pattern_kind.h"
#include "signal/views.h"
#include "verify/match.h"

typedef enum {
  DECOY_MIRRORED,  // stimulus/decoys.h
  DECOY_ALTERED,   // the same: bent if its view is an outline, and else recombined
  DECOY_POOLED,    // the same
  DECOY_POLAR,     // stimulus/polar.h
  DECOY_RESHAPED,  // stimulus/reshape.h
  DECOY_KINDS
} DecoyKind;

enum { SIZE_CLASSES = 6 };

// By its features: under 7, 14, 28, 56 or 112, or more.
static inline int size_class_of(FeatureMap view) {
  return MIN(view.count < 7 ? 0 : ilogb(view.count / 3.5), SIZE_CLASSES - 1);
}

typedef struct {
  float rate, start, scale;  // with a rate of 0, the law is enough
} Tail;

// So many objects show how much they differ. Fewer are also matched with altered copies of
// themselves.
enum { MANY_OBJECTS = 32 };

// What a network has learned of chance. All zeros leaves every verdict to the law.
typedef struct {
  Tail tails[PATTERN_KINDS][DECOY_KINDS][SIZE_CLASSES][RESOLUTIONS];
} Calibration;

// Whether any decoys have matched better than the law allows.
bool calibration_is_active(const Calibration *calibration);

// With no calibration, or where no tail applies, it is the law's number times the caution.
double verdict_log_false_alarms(const Calibration *calibration, const Views *views,
                                const Match *match, double log_caution);
