// Explains a batch that was mostly not detected, if it is only flipped or in other units.
#pragma once

#include "net/net.h"

// Tries a few of the scenes in those ways, and gives a notice if that is what they lack. The work
// is bounded, and small beside a large batch's own.
bool net_mention_misfit(const Net *net, const Scenes *scenes, size_t detected, Job *job);
