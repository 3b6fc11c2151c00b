// The greatest value seen for each id. A unit fires as its strongest branch, and this remembers it.
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct {
  uint64_t id;
  float value;
  uint32_t slot;
} MaxEntry;

// All zeros is empty.
typedef struct {
  LIST(MaxEntry) seen;  // in the order in which the ids came
  uint32_t *slots;
  size_t slot_count;
} MaxMap;

// Makes room for `more` ids. Fails only for lack of memory.
bool max_map_reserve(MaxMap *map, size_t more);

static inline size_t max_map_slot(const MaxMap *map, uint64_t id) {
  size_t mask = map->slot_count - 1, slot = id * 0x9e3779b97f4a7c15 >> 32 & mask;
  while (map->slots[slot] && map->seen.at[map->slots[slot] - 1].id != id) slot = (slot + 1) & mask;
  return slot;
}

// Offers a value above zero, and returns by how much the id's entry rose.
static inline float max_map_raise(MaxMap *map, uint64_t id, float value) {
  size_t slot = max_map_slot(map, id);
  if (!map->slots[slot]) {
    map->seen.at[map->seen.count++] = (MaxEntry){id, value, (uint32_t)slot};
    map->slots[slot] = (uint32_t)map->seen.count;
    return value;
  }
  MaxEntry *entry = &map->seen.at[map->slots[slot] - 1];
  float rise = value > entry->value ? value - entry->value : 0;
  if (rise > 0) entry->value = value;
  return rise;
}

// 0 for an id that has not been seen.
static inline float max_map_value(const MaxMap *map, uint64_t id) {
  uint32_t number = map->slot_count ? map->slots[max_map_slot(map, id)] : 0;
  return number ? map->seen.at[number - 1].value : 0;
}

void max_map_clear(MaxMap *map);
void max_map_free(MaxMap *map);
