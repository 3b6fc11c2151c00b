#include "stimulus/input.h"

#include <string.h>

#include "base/file.h"
#include "stimulus/table.h"

static const size_t LARGEST_TABLE = (size_t)8 << 30;

bool input_read(Scenes *scenes, const char *path, Job *job) {
  Text text = {0};
  bool ok = file_read(path, LARGEST_TABLE, &text, job) &&
            table_parse(scenes, text.bytes.at, text.bytes.count,
                        strcmp(path, "-") == 0 ? "stdin" : path, job);
  text_free(&text);
  return ok;
}
