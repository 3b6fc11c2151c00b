// Fits the tails of verify/verdict.h to what a sample of decoys matched.
#pragma once

#include "verify/verdict.h"

enum { MOST_DECOYS = 384, RIVALS = 7 };

// A decoy's match with an object.
typedef struct {
  int size_class;
  bool is_nearly_whole;
  double log_false_alarms;  // by the law
  float evidence[RESOLUTIONS];
  bool is_near_copy;
} Rival;

typedef struct {
  size_t count;
  Rival rivals[RIVALS];
  bool keeps_shape;  // it may be a near-copy of a view, and so was not matched with its own object
  float own_evidence[RESOLUTIONS];  // for that object, or 0
} Decoy;

// Whether the decoys matched better than the law allows.
bool decoys_beat_the_law(const Decoy *decoys, size_t count);
// Leaves alone the tails of any size class for which the law is enough.
void tails_fit(Decoy *decoys, size_t count, PatternKind kind,
               Tail tails[SIZE_CLASSES][RESOLUTIONS]);
