// Objects that are built from one stock of parts match each other in part, and a search must not
// stop at such a match. So the network shows itself its own views, and notes what else they match.
#pragma once

#include "net/net.h"

bool net_survey_parts(const Net *net, Sharing *sharing, Job *job);

// Whether, with the view laid on the scene at the pose, each has a feature in the midst of the
// other's that is more than `apart` from them all. If only one has, it may be the same scene with
// its fainter features too.
bool views_conflict(FeatureMap view, FeatureMap scene, DendexPose pose, double apart);
