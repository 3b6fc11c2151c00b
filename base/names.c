#include "base/names.h"

#include <string.h>
#include <utf8proc.h>
#include <xxhash.h>

#include "base/compiler.h"

static bool is_ascii(const char *name) {
  while (*name && !(*name & 0x80)) name++;
  return !*name;
}

static const char *respell(const char *name, utf8proc_custom_func change, Spelling *room) {
  const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE;
  const ssize_t most = LENGTH(room->codes) - 1;
  ssize_t count =
      utf8proc_decompose_custom((const uint8_t *)name, 0, room->codes, most, options, change, NULL);
  bool fits = count >= 0 && count <= most && utf8proc_reencode(room->codes, count, options) >= 0;
  return fits ? (const char *)room->codes : name;
}

const char *name_composed(const char *name, Spelling *room) {
  return is_ascii(name) ? name : respell(name, NULL, room);
}

bool names_are_equivalent(const char *name, const char *other) {
  Spelling rooms[2];
  return strcmp(name_composed(name, &rooms[0]), name_composed(other, &rooms[1])) == 0;
}

static int32_t lower_case(int32_t code, void *unused) {
  (void)unused;
  return utf8proc_tolower(code);
}

// Full case folding would respell lower-case letters such as the sharp s, and so change the numbers
// of types that networks have learned.
bool name_fold(const char *name, char folded[LONGEST_NAME + 1]) {
  Spelling rooms[2];
  const char *lower =
      is_ascii(name) ? name : respell(name_composed(name, &rooms[0]), lower_case, &rooms[1]);
  size_t at = 0;
  for (; lower[at] && at < LONGEST_NAME; at++)
    folded[at] = (char)(lower[at] + (lower[at] >= 'A' && lower[at] <= 'Z' ? 'a' - 'A' : 0));
  folded[at] = '\0';
  return strncmp(name, folded, LONGEST_NAME) != 0;
}

bool names_append(Names *names, const char *name) {
  size_t start = names->bytes.count, size = strlen(name) + 1;
  return list_append(&names->bytes, name, size) && list_push(&names->starts, start);
}

// Equivalent spellings hash alike, so they lie in one chain of slots. If none of them will do, the
// result is the empty slot at its end.
static uint32_t *slot_of(const Names *names, const char *name, bool exact) {
  Spelling room;
  const char *composed = name_composed(name, &room);
  size_t mask = names->slot_count - 1, at = XXH3_64bits(composed, strlen(composed)) & mask;
  uint32_t *equivalent = NULL;
  for (; names->slots[at]; at = (at + 1) & mask) {
    const char *held = names_at(names, names->slots[at] - 1);
    if (strcmp(held, name) == 0) return &names->slots[at];
    if (!exact && !equivalent && names_are_equivalent(held, name)) equivalent = &names->slots[at];
  }
  return equivalent ?: &names->slots[at];
}

static bool grow_slots(Names *names) {
  size_t count = names->slot_count ? 4 * names->slot_count : 64;
  uint32_t *slots = calloc(count, sizeof *slots);
  if (!slots) return false;
  free(names->slots);
  names->slots = slots;
  names->slot_count = count;
  for (uint32_t i = 0; i < names_count(names); i++)
    *slot_of(names, names_at(names, i), true) = i + 1;
  return true;
}

static bool intern(Names *names, const char *name, bool exact, uint32_t *number) {
  if (2 * names_count(names) >= names->slot_count && !grow_slots(names)) return false;
  uint32_t *slot = slot_of(names, name, exact);
  if (!*slot) {
    if (!names_append(names, name)) return false;
    *slot = (uint32_t)names_count(names);
  }
  *number = *slot - 1;
  return true;
}

bool names_intern(Names *names, const char *name, uint32_t *number) {
  return intern(names, name, false, number);
}

bool names_intern_spelling(Names *names, const char *name, uint32_t *number) {
  return intern(names, name, true, number);
}

int64_t names_find(const Names *names, const char *name) {
  return names->slot_count ? (int64_t)*slot_of(names, name, false) - 1 : -1;
}

// Taking the latest name out of the table cannot break an earlier one's chain of slots.
void names_truncate(Names *names, size_t count) {
  while (names_count(names) > count) {
    if (names->slot_count) *slot_of(names, names_at(names, names_count(names) - 1), true) = 0;
    names->bytes.count = names->starts.at[--names->starts.count];
  }
}

void names_free(Names *names) {
  free(names->bytes.at);
  free(names->starts.at);
  free(names->slots);
  *names = (Names){0};
}
