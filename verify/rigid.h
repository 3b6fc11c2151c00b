// The rigid MATCH lays a view over the configuration that drove an object unit, pairs up the
// features that then coincide, and counts the matches as good that chance would give.
#pragma once

#include "verify/align.h"
#include "verify/matcher.h"

typedef struct {
  MatchState state;
  Aligner aligner;
  LIST(uint32_t) companions;
} Rigid;

bool rigid_begin(MatchState *state);
void rigid_free(void *scratch);

// Renews the bound on its work.
void rigid_start_hypothesis(Rigid *rigid);
// Replaces `best` if some alignment of the model beats it. Unless `accepts` is NULL, it may turn an
// alignment down.
void rigid_match_view(Rigid *rigid, size_t view, FeatureMap model, const Configuration *seen,
                      bool (*accepts)(Rigid *rigid), Match *best);
