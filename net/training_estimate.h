// Refuses training that cannot fit in memory, before the time is spent.
#pragma once

#include "net/net.h"

// The network's tile must be set. The estimate errs low, so what it refuses would not have fitted.
bool training_estimate_check(const Net *net, const Scenes *scenes, Job *job);
// Adds what to change to an error that is for lack of memory, and is false.
bool training_advise(Job *job);
// For memory that training is about to take.
bool training_admit(double bytes, Job *job);
