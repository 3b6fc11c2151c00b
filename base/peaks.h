// The greatest value seen for each id. A unit fires as its strongest branch, and this remembers it.
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct {
  uint64_t id;
  float value;
  uint32_t slot;
} Peak;

// All zeros is empty.
typedef struct {
  LIST(Peak) seen;  // in the order in which the ids came
  uint32_t *slots;
  size_t slot_count;
} Peaks;

// Makes room for `more` ids. Fails only for lack of memory.
bool peaks_reserve(Peaks *peaks, size_t more);

static inline size_t peaks_slot(const Peaks *peaks, uint64_t id) {
  size_t mask = peaks->slot_count - 1, slot = id * 0x9e3779b97f4a7c15 >> 32 & mask;
  while (peaks->slots[slot] && peaks->seen.at[peaks->slots[slot] - 1].id != id)
    slot = (slot + 1) & mask;
  return slot;
}

// Offers a value above zero, and returns by how much the id's peak rose.
static inline float peaks_raise(Peaks *peaks, uint64_t id, float value) {
  size_t slot = peaks_slot(peaks, id);
  if (!peaks->slots[slot]) {
    peaks->seen.at[peaks->seen.count++] = (Peak){id, value, (uint32_t)slot};
    peaks->slots[slot] = (uint32_t)peaks->seen.count;
    return value;
  }
  Peak *peak = &peaks->seen.at[peaks->slots[slot] - 1];
  float rise = value > peak->value ? value - peak->value : 0;
  if (rise > 0) peak->value = value;
  return rise;
}

// 0 for an id that has not been seen.
static inline float peaks_value(const Peaks *peaks, uint64_t id) {
  uint32_t number = peaks->slot_count ? peaks->slots[peaks_slot(peaks, id)] : 0;
  return number ? peaks->seen.at[number - 1].value : 0;
}

void peaks_clear(Peaks *peaks);
void peaks_free(Peaks *peaks);
