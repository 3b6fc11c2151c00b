// Learning by exposure. After a failure, the network is as it was.
#pragma once

#include "net/net.h"

// Shows the network each scene once, with its labels, and its views of each solid.
bool net_expose(Net *net, const Scenes *scenes, Job *job);
