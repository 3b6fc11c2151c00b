// Building JSON without a check at every step: NULL means that memory ran out, and is passed on.
#pragma once

#include <jansson.h>

#include "base/job.h"

// Appends and takes `item`. If either is NULL, it frees both, and the list becomes NULL.
void json_push(json_t **list, json_t *item);
// Adds and takes the members of `more`, in the same way.
json_t *json_join(json_t *object, json_t *more);
// null for NaN and infinity, which JSON lacks.
json_t *json_measure(double value);
// Takes the JSON, and returns it as text. NULL is passed on, and leaves the job's error as it is.
char *json_release(json_t *json, Job *job);
