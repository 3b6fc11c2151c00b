// Reading a file whole, and replacing one so that a crash leaves either the old or the new.
#pragma once

#include <limits.h>

#include "base/text.h"

// The path "-" is standard input. Files of more than `limit` bytes are refused.
bool file_read(const char *path, size_t limit, Text *text, Job *job);
bool file_exists(const char *path);
bool file_is_folder(const char *path);
// The file's name without its folder or its extension, cut to fit.
void file_stem(const char *path, char *stem, size_t size);
// In any letter case, and given without its dot.
bool file_has_extension(const char *path, const char *extension);
// Whether two paths lead to one file. The first may be NULL.
bool file_is(const char *path, const char *other);
// Whether two files can be read, and hold the same bytes.
bool files_match(const char *path, const char *other);

// A file being written under a temporary name, beside the one that it will replace.
typedef struct {
  const char *path;
  char temporary[PATH_MAX];
  int descriptor;
} Draft;

bool draft_open(Draft *draft, const char *path, Job *job);
// Puts the draft in its place if `keep`, and otherwise removes it and fails.
bool draft_close(Draft *draft, bool keep, Job *job);

// Sets errno on failure.
bool file_write_at(int descriptor, const void *bytes, size_t count, size_t offset);
bool file_replace(const char *path, const void *bytes, size_t count, Job *job);
