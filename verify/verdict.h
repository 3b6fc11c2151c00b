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
// the only proof. A match's evidence is therefore read at several resolutions, each with a tail of
// its own, and the one that chance explains least counts. Views of different sizes have different
// tails too, since a small view could never give the evidence that chance gives a large one.
#pragma once

#include "signal/views.h"
#include "verify/match.h"

typedef enum { DECOY_MIRRORED, DECOY_RECOMBINED, DECOY_BENT, DECOY_KINDS } DecoyKind;

enum { SIZE_CLASSES = 6 };

// By the features of the view that matched: under 7, 14, 28, 56 or 112, and the rest.
static inline int size_class_of(const Views *views, const Match *match) {
  int features = views_map(views, (size_t)match->view).count;
  return MIN(features < 7 ? 0 : ilogb(features / 3.5), SIZE_CLASSES - 1);
}

typedef struct {
  float rate, start, scale;  // with a rate of 0, the law is enough
} Tail;

// What a network has learned of chance. All zeros leaves every verdict to the law.
typedef struct {
  Tail tails[DECOY_KINDS][SIZE_CLASSES][RESOLUTIONS];
} Calibration;

// Whether decoys have matched better than the law allows.
bool calibration_is_active(const Calibration *calibration);

// Where no tail applies, the law's number is multiplied by the caution.
double verdict_log_false_alarms(const Calibration *calibration, const Views *views,
                                const Match *match, double log_caution);
