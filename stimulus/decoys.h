// Decoys: scenes that are like a library's views, but show none of its objects.
#pragma once

#include "base/random.h"
#include "signal/geometry.h"

enum { TRIES_PER_FEATURE = 40 };
enum { MOST_REARRANGED = 256 };  // features of a view, so that a byte can number them

// Whether a feature is more than `apart` from all of a map's, or all that a decoy has so far.
bool map_has_room(FeatureMap map, Feature feature, double apart);
bool decoy_has_room(const Features *decoy, Feature feature, double apart);

// Each of the rest makes a decoy, and fails only for lack of memory.

// The mirror image keeps every statistic of the view, and its identity only if it is symmetric.
bool decoy_mirror(FeatureMap view, Features *decoy);
// An outline, bent enough to be another.
bool decoy_bend(FeatureMap view, Random *random, Features *decoy);
// Each feature is one of the view's, moved by the step between two others, and so is on any lattice
// or line that they are all on. It lies within the view's extent, and at least `apart` from every
// feature of the view and the decoy. If there is no room for so many, the decoy is empty.
bool decoy_recombine(FeatureMap view, double apart, Random *random, Features *decoy);
// Each feature comes from another view, and from the same place in its list if it has one. So the
// decoy is on any sites that the views share, or varies about their landmarks. If the views are
// few, each may give two features, which any pair as far apart would match. If that is not enough,
// the decoy is empty.
bool decoy_pool(const FeatureMap *views, size_t count, double apart, Random *random,
                Features *decoy);
