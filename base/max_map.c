#include "base/max_map.h"

bool max_map_reserve(MaxMap *map, size_t more) {
  size_t wanted = map->seen.count + more, slot_count = 1024;
  if (!list_reserve(&map->seen, wanted)) return false;
  if (4 * wanted <= map->slot_count) return true;
  while (slot_count < 4 * wanted) slot_count *= 2;
  uint32_t *slots = calloc(slot_count, sizeof *slots);
  if (!slots) return false;
  free(map->slots);
  map->slots = slots;
  map->slot_count = slot_count;
  for (uint32_t i = 0; i < map->seen.count; i++) {
    map->seen.at[i].slot = (uint32_t)max_map_slot(map, map->seen.at[i].id);
    slots[map->seen.at[i].slot] = i + 1;
  }
  return true;
}

void max_map_clear(MaxMap *map) {
  for (size_t i = 0; i < map->seen.count; i++) map->slots[map->seen.at[i].slot] = 0;
  map->seen.count = 0;
}

void max_map_free(MaxMap *map) {
  free(map->seen.at);
  free(map->slots);
  *map = (MaxMap){0};
}
