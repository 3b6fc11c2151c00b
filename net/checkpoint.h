// Checkpoints: the parameters as text, and every array that the stages declare.
#pragma once

#include "net/net.h"

enum { FORMAT_VERSION = 1 };

extern const Saved config_array[];

bool net_save(const Net *net, const char *path, Job *job);
Net *net_load(const char *path, Job *job);
