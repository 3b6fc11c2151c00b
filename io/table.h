// Feature tables: CSV as people and spreadsheets save it.
#pragma once

#include "signal/scenes.h"

// Adds to `scenes`, or leaves them as they were. `path` names the table in messages.
bool table_parse(Scenes *scenes, const char *bytes, size_t size, const char *path, Job *job);
