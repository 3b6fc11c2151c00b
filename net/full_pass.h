// A full pass takes every fixation, ranks the object units, and has MATCH judge the leaders.
#pragma once

#include "net/search.h"

typedef struct {
  size_t top, verified;  // as in a Query
  bool hears_relatives;  // as Activity.may_mistake_relatives explains
  bool by_match;         // the findings are ranked by MATCH alone
  bool widened;          // MATCH judges the runners-up that come close too
  bool ranked;
} FullPass;

void full_pass_start(Activity *activity, size_t top, size_t verified);
void full_pass_watch(Activity *activity);
void full_pass_hear(Activity *activity, const Hypothesis *hypothesis, Finding finding);
bool full_pass_proceed(Activity *activity);
