// The network learns what chance looks like by showing itself decoys. verify/verdict.h says why.
#pragma once

#include "net/net.h"

// Call this before any recall whose verdict matters. Unless `exact`, what was learned of chance is
// kept until the views of some kind have grown by a quarter, so that learning and recall can
// alternate cheaply.
bool net_calibrate(const Net *net, bool exact, Job *job);
