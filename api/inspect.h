// Inspection: what a network has learned, and why it answers as it does. Each call returns JSON, or
// NULL on failure. Lists hold at most `most` entries.
#pragma once

#include <jansson.h>

#include "net/recall.h"

json_t *inspect_net(const Net *net, Job *job);
json_t *inspect_object(const Net *net, const char *name, size_t most, Job *job);
json_t *inspect_unit(const Net *net, uint64_t unit, size_t most, Job *job);
json_t *inspect_answer(const Net *net, const Scenes *scenes, size_t scene, Query query, Job *job);
