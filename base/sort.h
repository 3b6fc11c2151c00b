// Sorting 64-bit keys. Callers pack what they sort by into the high bits.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

// `spare` has room for `count` keys.
void sort_keys(uint64_t *keys, size_t count, uint64_t *spare);

typedef LIST(uint64_t) Keys;

// The same, with the list's own spare room. Fails only for lack of memory.
bool keys_sort(Keys *keys);

// Floats that are not negative are in the same order as their bits.
static inline uint32_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// A key that orders by `value`, and carries `payload` in its low half.
static inline uint64_t sort_key(float value, uint32_t payload) {
  uint32_t bits = float_bits(value);
  bits ^= -(bits >> 31) | 0x80000000;
  return (uint64_t)bits << 32 | payload;
}

// The least of one or more values that `share` of them do not exceed. It takes quadratic time, and
// so suits a small sample.
double quantile(const double *values, int count, double share);

// Puts an item in its place among `count` items that are in order, and gives their new number,
// which stays at `most` once it is there. The array has room for one more. `precedes` is an
// expression that says whether the item goes before `other`; ties keep the order in which they
// came.
#define keep_best(items, count, most, item, precedes) \
  ({                                                  \
    size_t kept = (count), place_of_item = kept;      \
    for (; place_of_item > 0; place_of_item--) {      \
      __auto_type other = (items)[place_of_item - 1]; \
      if (!(precedes)) break;                         \
      (items)[place_of_item] = other;                 \
    }                                                 \
    (items)[place_of_item] = (item);                  \
    kept + (kept < (size_t)(most));                   \
  })
