// Images as scenes, and early vision's look at them.
#pragma once

#include "signal/scenes.h"

// Each finishes a scene that is an image, as scenes_finish does one of features.
bool scenes_finish_image_file(Scenes *scenes, const char *path, const char *name, Job *job);
// Takes the image, and frees it on failure.
bool scenes_finish_image(Scenes *scenes, Image image, const char *name, Job *job);
