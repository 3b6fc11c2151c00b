// The checkpoint that `train` or `merge` writes.
#pragma once

#include <dendex.h>

#include "cli/options.h"

// Checks and claims --out, before the work.
DendexClaim *output_claim(const char *command, const Options *options, DendexJob *job);
bool output_save(const DendexNet *net, DendexClaim *claim, const Options *options, DendexJob *job);
