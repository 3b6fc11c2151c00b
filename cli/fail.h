// Leaves a reason in a job, and is false.
#pragma once

#include <stdio.h>

#define fail(job, ...) (snprintf((job)->error, sizeof(job)->error, __VA_ARGS__), false)
