// Tells photographs of things from drawings and silhouettes, however those were captured.
#pragma once

#include "signal/scenes.h"

// Judges the images among the scenes as a set, from a sample. It fails if one cannot be read.
bool scenes_are_photographs(const Scenes *scenes, bool *photographs, Job *job);
