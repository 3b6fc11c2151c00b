// Replacing a file so that a crash leaves either the old or the new.
#pragma once

#include "base/claim.h"
#include "base/file.h"

// A file with this ending may be removed unasked, so it is one that no user would choose.
#define DRAFT_ENDING ".dendex.draft"

// A file being written under a temporary name, beside the claimed one that it will replace.
typedef struct {
  const Claim *claim;
  char temporary[PATH_MAX + 32];
  int descriptor;
} Draft;

bool draft_open(Draft *draft, const Claim *claim, Job *job);
// Puts the draft in its place if `keep`, and otherwise removes it and fails.
bool draft_close(Draft *draft, bool keep, Job *job);

bool file_replace(const char *path, const void *bytes, size_t count, Job *job);
