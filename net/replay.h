// Makes again the arrays that variants derive from the stored views.
#pragma once

#include "net/net.h"

// For the views that the network is about to have. After a failure, it is as it was.
bool net_derive(Net *net, const Views *views, Job *job);
