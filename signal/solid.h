// Solids: wire frames, and the faces that can hide them.
#pragma once

#include "base/job.h"
#include "base/names.h"
#include "signal/solid_types.h"

// Makes a face of the corners added since the last. Fails only for lack of memory.
bool solid_close_face(Solid *solid);

// Fits the points to the unit ball and finds the edges, or says why the mesh is no use.
bool solid_finish(Solid *solid, Job *job);

void solid_free(Solid *solid);

// Named solids. All zeros is empty.
typedef struct {
  LIST(Solid) solids;
  Names names;
} Gallery;

// Takes a finished solid, and frees it on failure.
bool gallery_add(Gallery *gallery, Solid *solid, const char *name, Job *job);
void gallery_truncate(Gallery *gallery, size_t count);
void gallery_free(Gallery *gallery);
