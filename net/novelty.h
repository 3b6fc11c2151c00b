// A short-term memory for what the network could not explain.
//
// Each such scene recruits an object unit in a second network, which has the same parameters. One
// that is detected again has recurred, and discovery gives it a unit in the first. The others are
// dropped as they grow old, so clutter never becomes an object.
#pragma once

#include "net/net.h"

// Makes `learner` ready, with one view for each scene that is remembered.
bool novelty_open(Net *net, Job *job);
// Remembers a scene, which becomes the learner's last view.
bool novelty_add(Net *net, FeatureMap scene, Job *job);

// Whether arrays that came from a file fit together.
bool novelty_is_whole(const Net *net);
