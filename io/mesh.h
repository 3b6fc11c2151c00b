// Mesh files: OFF, OBJ, PLY and STL.
#pragma once

#include "signal/solid.h"

// By the file's extension.
bool is_mesh_name(const char *path);

// Free the solid even if this fails.
bool mesh_read(Solid *solid, const char *path, Job *job);
