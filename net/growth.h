// A network's learned parts while they are being added to. Nothing stays in the network unless the
// growth is committed.
#pragma once

#include "learn/merge.h"
#include "net/replay.h"

typedef struct {
  Net *net;
  Names names;
  Matrix matrix;  // the latest; the network's own until the first merge
  bool merged;
  bool traits[TRAITS];
  Derived recruits;
} Growth;

// Reads all of a network that is to be merged, and fails if it is damaged.
bool growth_check_source(const Net *net, Job *job);

bool growth_open(Growth *growth, Net *net, Job *job);
// Adds an object if it is new, and gives its number.
bool growth_name(Growth *growth, const char *name, uint32_t *object, Job *job);
// If the wiring recruits units, these views recruit theirs, so that exposures can fire them.
bool growth_recruit(Growth *growth, const ViewSource *views, size_t count, Job *job);
// Fills in the merge's shape and makes the latest matrix its first source, before `others`.
bool growth_merge(Growth *growth, Merge merge, const Source *others, size_t count, Job *job);
// The network takes the names, the matrix, and these views after its own.
bool growth_commit(Growth *growth, const ViewSource *views, size_t count, Job *job);
void growth_close(Growth *growth);
