// What a store knows of the file that it was opened from.
#pragma once

#include "store/scope.h"
#include "store/store.h"

struct Store {
  char *path;      // as it was given
  char *absolute;  // the same, whatever the working directory becomes
  ArrayFile source;
  struct stat opened;
  struct stat latest;  // as it was opened, or as its own arrays have since replaced it
  Scope scope;
  hid_t file;
};
