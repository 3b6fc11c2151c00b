// Making and freeing networks.
#pragma once

#include "net/net.h"

// A network whose keys have their defaults. It is not built: net_new_like makes one that is.
Net *net_new(Job *job);
// A copy of a network's keys, not yet built.
Net *net_copy_keys(const Net *model, Job *job);
// An untrained network with the same keys.
Net *net_new_like(const Net *model, Job *job);
// Builds the chosen wiring, which is the last step in making or loading a network.
bool net_build_wiring(Net *net, Job *job);
void net_free(Net *net);
