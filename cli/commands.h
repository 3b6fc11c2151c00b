// The commands. Each returns false with the reason in the job.
#pragma once

#include "cli/options.h"

bool command_run(const Options *options, DendexJob *job);
bool command_train(const Options *options, DendexJob *job);
bool command_recognize(const Options *options, DendexJob *job);
bool command_inspect(const Options *options, DendexJob *job);
bool command_merge(const Options *options, DendexJob *job);
bool command_reference(const Options *options, DendexJob *job);
