// Coordinates that seem to stand for missing values, as -999 and 9999 often do.
//
// A few in a scene are wild (see Spread), and count towards no size. Where they fill over a quarter
// of a scene, they pass for part of it. They then show only as a sentinel: the largest or smallest
// coordinate of all, repeated exactly, and far from the other features of its scenes.
#pragma once

#include "signal/scenes.h"

typedef struct {
  const Feature *feature;  // the first, or NULL if there is none
  size_t scene;            // its scene
  size_t spoiled;          // the number of scenes whose size a sentinel distorts
} Wild;

// These look at the scenes from `first` on. The second also finds features that are merely wild.
Wild scenes_find_sentinel(const Scenes *scenes, size_t first);
Wild scenes_find_wild(const Scenes *scenes, size_t first);

// Sets the job's error to a sentence that names the feature and, if it is known, its row.
void wild_describe(const Scenes *scenes, Wild wild, Job *job);
// Says the same in a notice, if there is such a feature.
void wild_mention(const Scenes *scenes, Wild wild, Job *job);
