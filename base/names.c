#include "base/names.h"

#include <string.h>
#include <xxhash.h>

bool names_append(Names *names, const char *name) {
  size_t start = names->bytes.count, size = strlen(name) + 1;
  return list_append(&names->bytes, name, size) && list_push(&names->starts, start);
}

static uint32_t *slot_of(const Names *names, const char *name) {
  size_t mask = names->slot_count - 1, at = XXH3_64bits(name, strlen(name)) & mask;
  while (names->slots[at] && strcmp(names_at(names, names->slots[at] - 1), name) != 0)
    at = (at + 1) & mask;
  return &names->slots[at];
}

static bool grow_slots(Names *names) {
  size_t count = names->slot_count ? 4 * names->slot_count : 64;
  uint32_t *slots = calloc(count, sizeof *slots);
  if (!slots) return false;
  free(names->slots);
  names->slots = slots;
  names->slot_count = count;
  for (uint32_t i = 0; i < names_count(names); i++) *slot_of(names, names_at(names, i)) = i + 1;
  return true;
}

bool names_intern(Names *names, const char *name, uint32_t *number) {
  if (2 * names_count(names) >= names->slot_count && !grow_slots(names)) return false;
  uint32_t *slot = slot_of(names, name);
  if (!*slot) {
    if (!names_append(names, name)) return false;
    *slot = (uint32_t)names_count(names);
  }
  *number = *slot - 1;
  return true;
}

int64_t names_find(const Names *names, const char *name) {
  return names->slot_count ? (int64_t)*slot_of(names, name) - 1 : -1;
}

// Taking the latest name out of the table cannot break an earlier one's chain of slots.
void names_truncate(Names *names, size_t count) {
  while (names_count(names) > count) {
    if (names->slot_count) *slot_of(names, names_at(names, names_count(names) - 1)) = 0;
    names->bytes.count = names->starts.at[--names->starts.count];
  }
}

bool name_fold(const char *name, char folded[LONGEST_NAME + 1]) {
  bool changed = false;
  size_t at = 0;
  for (; name[at] && at < LONGEST_NAME; at++) {
    bool upper = name[at] >= 'A' && name[at] <= 'Z';
    folded[at] = (char)(name[at] + (upper ? 'a' - 'A' : 0));
    changed |= upper;
  }
  folded[at] = '\0';
  return changed;
}

void names_free(Names *names) {
  free(names->bytes.at);
  free(names->starts.at);
  free(names->slots);
  *names = (Names){0};
}
