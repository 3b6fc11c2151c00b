// Named solids, and the views of them that a network is shown.
#pragma once

#include "base/random.h"
#include "signal/scenes.h"
#include "signal/solid.h"

// All zeros is empty.
typedef struct {
  LIST(Solid) solids;
  Names names;
} Gallery;

// Takes a finished solid, and frees it on failure.
bool gallery_add(Gallery *gallery, Solid *solid, const char *name, Job *job);
// Adds a mesh file, or all those within a folder, named by their stems. On failure it adds none.
bool gallery_read(Gallery *gallery, const char *path, Job *job);
void gallery_free(Gallery *gallery);

// The solids that wait among some scenes to be drawn. NULL if memory runs out.
Gallery *scenes_gallery(Scenes *scenes);

// Uniform over the sphere.
Viewpoint viewpoint_random(Random *random);
// One of `count` views.
Viewpoint viewpoint_of(const Viewing *viewing, size_t view, size_t count, Random *random);
