// Users' files, whatever their kind.
#pragma once

#include "base/text.h"
#include "signal/scenes.h"

// Adds a table's scenes, an image, a mesh, or a folder's images or meshes. The path "-" is standard
// input. On failure it adds nothing.
bool input_read(Scenes *scenes, const char *path, Job *job);
// Adds a mesh file, or all those within a folder, named by their stems. On failure it adds none.
bool gallery_read(Gallery *gallery, const char *path, Job *job);
// Several inputs, which may be the class folders of one set of images. See classes.h.
bool input_read_all(Scenes *scenes, const char *const *paths, size_t count, Job *job);
// Adds comment lines that change when the file does, or any mesh or image within the folder.
void input_stamp(const char *path, Text *stamp);
