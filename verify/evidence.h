// The evidence for a solid in a pose, and how often chance gives as much.
#pragma once

#include "verify/cues.h"

// Roughly the logarithm of the odds that the solid is there.
double evidence_of(const Cues *cues);

// The logarithm of the expected number of matches with this much evidence, of one solid, in an
// image that does not show it.
double evidence_log_false_alarms(double evidence);
