// Two views that match in part may show one scene, as overlapping patches of sky do, and then
// either is a right answer. Or they may be two objects that are built from the same stock of parts,
// and then a match of such a part names neither. Only the second kind conflict.
#pragma once

#include "signal/views.h"
#include "verify/match.h"

// Whether it has two thirds of its view.
bool match_is_nearly_whole(const Views *views, const Match *match);
// Whether it has less than that of a view of one object, and yet is beyond doubt.
bool match_is_of_a_part(const Views *views, const Match *match);

// Whether, with the view laid on the scene at the pose, each has a feature in the midst of the
// other's that is more than `apart` from them all. One alone may just show fainter features.
bool views_conflict(FeatureMap view, FeatureMap scene, DendexPose pose, double apart);
