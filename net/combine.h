// Merging and forgetting. After a failure, the network is as it was.
#pragma once

#include "net/net.h"

// Adds the counts and views of other networks, which must have the same parameters, and no lesions.
bool net_merge(Net *net, const Net *const *others, size_t count, Job *job);

// Forgets a share of every count. `occasion` keys the rounding.
bool net_forget(Net *net, double share, uint64_t occasion, Job *job);
