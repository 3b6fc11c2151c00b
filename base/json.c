#include "base/json.h"

#include <math.h>

void json_push(json_t **list, json_t *item) {
  if (json_array_append_new(*list, item) == 0) return;
  json_decref(*list);
  *list = NULL;
}

json_t *json_join(json_t *object, json_t *more) {
  if (json_object_update_new(object, more) == 0) return object;
  json_decref(object);
  return NULL;
}

json_t *json_measure(double value) { return isfinite(value) ? json_real(value) : json_null(); }

char *json_release(json_t *json, Job *job) {
  char *text = json ? json_dumps(json, JSON_REAL_PRECISION(10)) : NULL;
  if (!text) (void)fail_memory(job);
  json_decref(json);
  return text;
}
