#include "tests/support.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

Job test_job = {.threads = 1};

#ifdef SANITIZED
// HDF5 1.10 leaks an object header whose checksum fails.
const char *__lsan_default_suppressions(void) { return "leak:libhdf5"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
#endif

void start_alarm(void) { alarm(120); }

static Path scratch_folder;

Path scratch(const char *name) {
  if (!*scratch_folder.text) {
    scratch_folder = path_of("%s/dendex-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    cr_assert(mkdtemp(scratch_folder.text));
  }
  return path_of("%s/%s", scratch_folder.text, name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

void scratch_remove(void) {
  if (*scratch_folder.text) nftw(scratch_folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

Text bytes_of(const char *path) {
  Text text = {0};
  must(file_read(path, 1 << 30, &text, JOB));
  return text;
}

void write_bytes(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "wb");
  cr_assert(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

Net *net_from(const char *format, ...) {
  char yaml[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(yaml, sizeof yaml, format, arguments);
  va_end(arguments);
  DendexConfig *config = dendex_config_parse(yaml, "test.yaml", JOB);
  Net *net = config ? dendex_net_new(config, JOB) : NULL;
  dendex_config_free(config);
  must(net);
  return net;
}

Net *net_trained(const char *yaml, const Scenes *scenes) {
  Net *net = net_from("%s", yaml);
  must(dendex_net_expose(net, scenes, JOB));
  return net;
}

void net_set(Net *net, const char *format, ...) {
  char assignment[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(assignment, sizeof assignment, format, arguments);
  va_end(arguments);
  must(dendex_net_set(net, assignment, JOB));
}

Net *net_reloaded(const Net *net) {
  Path path = scratch("reloaded.h5");
  must(dendex_net_save(net, path.text, JOB));
  Net *loaded = dendex_net_load(path.text, JOB);
  must(loaded);
  return loaded;
}

static bool integers_are_equal(const Array *a, const Array *b) {
  if (a->count != b->count) return false;
  for (size_t i = 0; i < a->count; i++)
    if (array_get(a, i) != array_get(b, i)) return false;
  return true;
}

bool weights_are_equal(const Net *a, const Net *b) {
  const Matrix *first = &a->memory.matrix, *second = &b->memory.matrix;
  return integers_are_equal(&first->units.ids, &second->units.ids) &&
         integers_are_equal(&first->counts, &second->counts) &&
         integers_are_equal(&first->indptr, &second->indptr) &&
         integers_are_equal(&first->indices, &second->indices) &&
         integers_are_equal(&first->data, &second->data);
}

bool checkpoints_are_equal(const Net *a, const Net *b) {
  Path first = scratch("first.h5"), second = scratch("second.h5");
  must(dendex_net_save(a, first.text, JOB) && dendex_net_save(b, second.text, JOB));
  return files_match(first.text, second.text);
}

DendexAnswers *answers_of(const Net *net, const Scenes *scenes, int top, bool search) {
  DendexAnswers *answers = dendex_recognize(net, scenes, (DendexQuery){top, search}, JOB);
  must(answers);
  return answers;
}

char *answers_csv(const Net *net, const Scenes *scenes, DendexQuery query) {
  DendexAnswers *answers = answers_of(net, scenes, query.top, query.search);
  char *csv = dendex_answers_csv(answers, net, scenes, JOB);
  must(csv);
  dendex_answers_free(answers);
  return csv;
}

bool answers_are_equal(const Net *a, const Net *b, const Scenes *scenes) {
  bool equal = true;
  for (int search = 0; search < 2; search++) {
    DendexQuery query = {3, search};
    char *first = answers_csv(a, scenes, query), *second = answers_csv(b, scenes, query);
    equal &= strcmp(first, second) == 0;
    free(first), free(second);
  }
  return equal;
}

json_t *run_in(const char *folder, const char *yaml) {
  Path path = scratch(folder);
  DendexConfig *config = dendex_config_parse(yaml, "test.yaml", JOB);
  must(config);
  char *text = dendex_run(config, (DendexRun){path.text, false, -1}, JOB);
  must(text);
  json_t *results = json_loads(text, 0, NULL);
  cr_assert(results, "not JSON: %s", text);
  dendex_text_free(text);
  dendex_config_free(config);
  return results;
}

double measure_of(const json_t *results, size_t test, const char *name) {
  json_t *value = json_object_get(json_array_get(json_object_get(results, "tests"), test), name);
  return json_is_number(value) ? json_number_value(value) : NAN;
}
