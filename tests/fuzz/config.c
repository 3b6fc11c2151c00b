// Reads a config, and after a zero byte a `--set`. What a run would save must read as the same.
#include "sim/plan.h"
#include "tests/fuzz/fuzz.h"

// NULL if the config is refused.
static char *resolved(const Config *config, Job *job) {
  Plan plan;
  Text text = {0};
  bool ok = plan_read(&plan, config, NULL, 0, job);
  if (ok) plan_format(&plan, &text);
  plan_free(&plan);
  return ok ? text_release(&text, job) : NULL;
}

static void check_round_trip(const char *yaml, Job *job) {
  Config *config = config_parse(yaml, strlen(yaml), "config.yaml", job);
  char *again = config ? resolved(config, job) : NULL;
  require(again, "a resolved config can be read", job);
  require(strcmp(again, yaml) == 0, "a resolved config resolves to itself", job);
  free(again);
  config_free(config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Job job = {.threads = 1};
  const char *bytes = (const char *)data;
  size_t length = strnlen(bytes, size);
  Config *config = config_parse(bytes, length, "input.yaml", &job);
  char *assignment = length < size ? strndup(bytes + length + 1, size - length - 1) : NULL;
  if (config && (!assignment || config_assign(config, assignment, &job))) {
    char *yaml = resolved(config, &job);
    if (yaml) check_round_trip(yaml, &job);
    if (yaml) dendex_config_cells(config, &job);
    free(yaml);
  }
  free(assignment);
  config_free(config);
  return 0;
}
