// Reading and writing files, and asking about them.
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "base/job.h"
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

bool file_is_open_as(const char *path, int descriptor);
// Whether two looks found the same file, with nothing written to it in between.
bool file_is_unchanged(const struct stat *before, const struct stat *after);
// Gives an open file the owner and permissions of another, as far as it may, and never wider ones.
void file_copy_access(int descriptor, const char *model);
// A new name lasts through a power failure only once the folder that holds it is on disk.
void file_sync_name(const char *path);

// These two set errno on failure. It is 0 if the file ends too soon.
bool file_read_at(int descriptor, void *bytes, size_t count, size_t offset);
bool file_write_at(int descriptor, const void *bytes, size_t count, size_t offset);
