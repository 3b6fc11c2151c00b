// Sorting and selecting. Callers put what they sort by in the high bits of 64-bit keys.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

// `spare` has room for `count` keys.
void sort_keys(uint64_t *keys, size_t count, uint64_t *spare);

// Among sorted keys. NULL if it is not there.
const uint64_t *find_key(const uint64_t *keys, size_t count, uint64_t key);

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

// The quantile of one or more values: `share` is 0.5 for the median. It takes quadratic time, and
// so suits a small sample.
double quantile(const double *values, int count, double share);

// Keeps the top K: inserts an item among `count` sorted ones, and gives their new number, which is
// at most `most`. The array has room for one more. `precedes` is an expression that says whether
// the item goes before `other`. Ties keep the order in which they came.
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
