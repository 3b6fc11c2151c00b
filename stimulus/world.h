// The world: the objects that a protocol can show. By default they are those of the paper's
// Table 1, points scattered in the unit disc.
#pragma once

#include "base/params.h"
#include "base/scenes.h"

typedef enum { WORLD_POINTS, WORLD_TABLE } WorldKind;

typedef struct {
  WorldKind kind;
  int64_t objects, points, labels, shared;
  bool oriented;
  const char *file;
} WorldParams;

extern const Param world_params[];

// Scene i is object i, about the origin, and bears its name.
typedef struct {
  Scenes objects;
  bool scattered;  // its objects are random points
  double radius;   // of the disc that an object fills
} World;

bool world_make(World *world, const WorldParams *params, uint64_t seed, Job *job);

// Adds a copy of a pattern about its own centre, as one more object.
bool world_adopt(World *world, FeatureMap pattern, const char *name, Job *job);

void world_free(World *world);
