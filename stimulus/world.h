// The world: the objects that a protocol can show. By default they are those of the paper's
// Table 1, points scattered in the unit disc.
#pragma once

#include "base/params.h"
#include "stimulus/canvas.h"
#include "stimulus/gallery.h"
#include "vision/look.h"

typedef enum {
  WORLD_POINTS,
  WORLD_TABLE,
  WORLD_PAPERCLIPS,
  WORLD_SOLIDS,
  WORLD_MESHES,
  WORLD_SCRIBBLES
} WorldKind;

typedef struct {
  WorldKind kind;
  int64_t objects, points, labels, shared;
  bool oriented;
  const char *file;
} WorldParams;

extern const Param world_params[];

// Scene i is object i, about the origin, and bears its name. For a solid it is one sample view.
typedef struct {
  Scenes objects;
  bool scattered;   // its objects are random points
  double radius;    // of the disc that an object fills
  bool segments;    // the objects are line drawings
  Gallery gallery;  // empty if the objects are flat
  Lines lines;
  // For objects that are images. The first two are set before the world is made.
  Vision vision;
  bool in_pixels;        // the images are shown as pixels, rather than as their features
  LIST(Canvas) figures;  // if so, each one's image about the origin
} World;

static inline bool world_is_solid(const World *world) { return world->gallery.solids.count; }

// The features that are shown or hidden together, and that make one stray.
static inline size_t world_part_size(const World *world) { return world->segments ? 2 : 1; }

bool world_make(World *world, const WorldParams *params, uint64_t seed, Job *job);

// Adds a copy of a pattern about its own centre, as one more object.
bool world_adopt(World *world, FeatureMap pattern, const char *name, Job *job);

void world_free(World *world);
