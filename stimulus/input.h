// Users' files, whatever their kind.
#pragma once

#include "base/scenes.h"

// Adds a table's scenes, a mesh, or a folder's meshes. The path "-" is standard input.
bool input_read(Scenes *scenes, const char *path, Job *job);
