#include "dendrite/wiring.h"

bool dendrites_fire(DendriteState *state, int pool, uint64_t branch, Firing firing) {
  const Dendrites *dendrites = state->dendrites;
  if (damage_kills(&dendrites->units, firing.unit) || damage_kills(&dendrites->branches, branch) ||
      damage_kills(&dendrites->pools, (uint64_t)pool))
    return false;
  if (state->branch_trace)
    trace_row(state->branch_trace, pool, (double)branch, (double)firing.unit,
              expf(firing.log_activation));
  bool added = list_push(&state->fired, firing);
  state->failed |= !added;
  return added;
}
