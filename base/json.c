#include "base/json.h"

#include <math.h>

#include "base/text.h"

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

static int add_json(const char *bytes, size_t count, void *text) {
  text_add_bytes(text, bytes, count);
  return 0;
}

// json_dumps would leave out a key that it had no memory for.
char *json_release(json_t *json, Job *job) {
  if (!json) return NULL;
  Text text = {0};
  if (json_dump_callback(json, add_json, &text, JSON_REAL_PRECISION(10)) != 0) text.failed = true;
  json_decref(json);
  return text_release(&text, job);
}
