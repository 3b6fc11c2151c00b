// The files within a folder and its subfolders, but for hidden ones.
#pragma once

#include "base/job.h"
#include "base/names.h"

typedef bool IsKind(const char *path);
// `within` is the end of the path, after the folder that was listed.
typedef bool TakeFile(void *context, const char *path, const char *within, Job *job);

// Free `paths`.
typedef struct {
  const char *folder;
  Names paths;  // in the order of their bytes, folder by folder
} Listing;

bool listing_read(Listing *listing, const char *folder, Job *job);
size_t listing_count(const Listing *listing, IsKind *is_kind);
// Takes each file of one kind, and gives notice of the rest. `kinds` is a plural, such as "meshes".
bool listing_take(const Listing *listing, IsKind *is_kind, const char *kinds, TakeFile *take,
                  void *context, Job *job);
