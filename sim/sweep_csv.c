#include "sim/sweep_csv.h"

#include <stdio.h>
#include <string.h>

#include "base/draft.h"

// Copies the members that fit in a cell. A list of numbers becomes name_1, name_2 and so on.
static int add_cells(json_t *row, json_t *members) {
  const char *name;
  json_t *value, *item;
  size_t i;
  int status = 0;
  json_object_foreach (members, name, value) {
    if (!json_is_array(value) && !json_is_object(value) && strcmp(name, "name") != 0)
      status |= json_object_set(row, name, value);
    json_array_foreach (value, i, item) {
      char numbered[64];
      snprintf(numbered, sizeof numbered, "%s_%zu", name, i + 1);
      if (json_is_number(item) && json_array_size(value) > 1)
        status |= json_object_set(row, numbered, item);
    }
  }
  return status;
}

static int add_row(json_t *rows, json_t *columns, json_t *test, json_t *condition) {
  json_t *row = json_pack("{sO}", "cell", json_object_get(test, "cell"));
  int status = json_object_update(row, json_object_get(test, "settings"));
  status |= json_object_set(row, "test", json_object_get(test, "name"));
  status |= json_object_set(row, "round", json_object_get(test, "round"));
  status |= add_cells(row, json_object_get(condition, "levels"));
  status |= add_cells(row, test);
  status |= add_cells(row, condition);
  // json_object_update_missing would not report a lack of memory.
  status |= json_object_update(columns, row);
  return json_array_append_new(rows, row) | status;
}

// With no row, it adds the header.
static void format_row(json_t *columns, const json_t *row, Text *csv) {
  const char *name;
  json_t *unused;
  json_object_foreach (columns, name, unused) {
    const json_t *value = json_object_get(row, name);
    if (!row || json_is_string(value)) text_add_cell(csv, row ? json_string_value(value) : name);
    if (json_is_integer(value)) text_add_integer(csv, json_integer_value(value));
    if (json_is_real(value)) text_add_number(csv, json_real_value(value), 10);
    text_add_char(csv, ',');
  }
  if (csv->bytes.count) csv->bytes.at[csv->bytes.count - 1] = '\n';
}

bool sweep_csv_save(json_t *tests, const char *path, Job *job) {
  json_t *rows = json_array(), *columns = json_object(), *test, *row;
  size_t i, j;
  int status = 0;
  json_array_foreach (tests, i, test) {
    json_t *conditions = json_object_get(test, "conditions"), *condition;
    if (!json_array_size(conditions)) status |= add_row(rows, columns, test, NULL);
    json_array_foreach (conditions, j, condition) status |= add_row(rows, columns, test, condition);
  }
  Text csv = {0};
  format_row(columns, NULL, &csv);
  json_array_foreach (rows, i, row) format_row(columns, row, &csv);
  bool ok = ((status == 0 && !csv.failed) || fail_memory(job)) &&
            file_replace(path, csv.bytes.at, csv.bytes.count, job);
  json_decref(rows);
  json_decref(columns);
  text_free(&csv);
  return ok;
}
