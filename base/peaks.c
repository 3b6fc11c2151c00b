#include "base/peaks.h"

bool peaks_reserve(Peaks *peaks, size_t more) {
  size_t wanted = peaks->seen.count + more, slot_count = 1024;
  if (!list_reserve(&peaks->seen, wanted)) return false;
  if (4 * wanted <= peaks->slot_count) return true;
  while (slot_count < 4 * wanted) slot_count *= 2;
  uint32_t *slots = calloc(slot_count, sizeof *slots);
  if (!slots) return false;
  free(peaks->slots);
  peaks->slots = slots;
  peaks->slot_count = slot_count;
  for (uint32_t i = 0; i < peaks->seen.count; i++) {
    peaks->seen.at[i].slot = (uint32_t)peaks_slot(peaks, peaks->seen.at[i].id);
    slots[peaks->seen.at[i].slot] = i + 1;
  }
  return true;
}

void peaks_clear(Peaks *peaks) {
  for (size_t i = 0; i < peaks->seen.count; i++) peaks->slots[peaks->seen.at[i].slot] = 0;
  peaks->seen.count = 0;
}

void peaks_free(Peaks *peaks) {
  free(peaks->seen.at);
  free(peaks->slots);
  *peaks = (Peaks){0};
}
