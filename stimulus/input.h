// Users' files, whatever their kind.
#pragma once

#include "base/scenes.h"

// Adds a file's scenes. The path "-" is standard input.
bool input_read(Scenes *scenes, const char *path, Job *job);
