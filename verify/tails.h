// Fits the tails of verify/verdict.h to what a sample of decoys matched.
#pragma once

#include "verify/verdict.h"

enum { MOST_DECOYS = 384, RIVALS = 7 };

// A decoy's match with an object other than the one that it mirrors.
typedef struct {
  int size_class;
  double log_false_alarms;  // by the law
  float evidence[RESOLUTIONS];
  bool is_near_copy;
} Rival;

typedef struct {
  size_t count;
  Rival rivals[RIVALS];
  float own_evidence[RESOLUTIONS];  // for the object that it mirrors, or 0
} Decoy;

// Whether the decoys matched better than the law allows.
bool decoys_beat_the_law(const Decoy *decoys, size_t count);
// Leaves alone the tails of any size class for which the law is enough.
void tails_fit(Decoy *decoys, size_t count, Tail tails[SIZE_CLASSES][RESOLUTIONS]);
