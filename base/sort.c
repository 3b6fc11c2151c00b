#include "base/sort.h"

#include <math.h>

#include "base/compiler.h"

enum { FEW = 32, WIDEST_DIGIT = 11 };

// A key's place is the number of smaller keys. Counting them needs no branch.
VECTORISED static void place_few(const uint64_t *keys, size_t count, uint64_t *sorted) {
  enum { STEP = LANES / 2 };
  uint64_t places[FEW] = {0}, padded[FEW];
  for (size_t i = 0; i < FEW; i++) padded[i] = i < count ? keys[i] : 0;
  for (size_t first = 0; first < count; first += STEP)
    for (size_t j = 0; j < count; j++)
#pragma omp simd
      for (size_t i = first; i < first + STEP; i++) places[i] += padded[j] < padded[i];
  uint8_t equals[FEW] = {0};
  for (size_t i = 0; i < count; i++) sorted[places[i] + equals[places[i]]++] = padded[i];
}

static void insertion_sort(uint64_t *keys, size_t count) {
  for (size_t i = 1; i < count; i++) {
    uint64_t key = keys[i];
    size_t at = i;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

// Deals the keys into buckets by their highest digit that varies, and then sorts the buckets.
static void radix_sort(uint64_t *keys, size_t count, uint64_t *spare) {
  uint64_t varying = 0;
  for (size_t i = 1; i < count; i++) varying |= keys[i] ^ keys[0];
  if (!varying) return;
  int top = 64 - __builtin_clzll(varying), wanted = 64 - __builtin_clzll(count);
  int digit = MIN(MIN(wanted, WIDEST_DIGIT), top), shift = top - digit;
  size_t buckets = (size_t)1 << digit, ends[(1 << WIDEST_DIGIT) + 1];
  memset(ends, 0, (buckets + 1) * sizeof *ends);
  for (size_t i = 0; i < count; i++) ends[(keys[i] >> shift & (buckets - 1)) + 1]++;
  for (size_t i = 1; i < buckets; i++) ends[i] += ends[i - 1];
  for (size_t i = 0; i < count; i++) spare[ends[keys[i] >> shift & (buckets - 1)]++] = keys[i];
  memcpy(keys, spare, count * sizeof *keys);
  size_t unsorted = 0;
  for (size_t i = 0, start = 0; i < buckets; start = ends[i++]) {
    if (ends[i] - start <= FEW) continue;
    insertion_sort(keys + unsorted, start - unsorted);
    radix_sort(keys + start, ends[i] - start, spare);
    unsorted = ends[i];
  }
  insertion_sort(keys + unsorted, count - unsorted);
}

void sort_keys(uint64_t *keys, size_t count, uint64_t *spare) {
  if (count <= FEW)
    place_few(keys, count, keys);
  else
    radix_sort(keys, count, spare);
}

static int compare_keys(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

const uint64_t *find_key(const uint64_t *keys, size_t count, uint64_t key) {
  return count ? bsearch(&key, keys, count, sizeof key, compare_keys) : NULL;
}

bool keys_sort(Keys *keys) {
  if (!list_reserve(keys, 2 * keys->count + 1)) return false;
  sort_keys(keys->at, keys->count, keys->at + keys->count);
  return true;
}

// The answer is the greatest value that has few enough below it.
VECTORISED static double select_value(const double *values, int count, int most_below) {
  double found = -INFINITY;
  for (int i = 0; i < count; i++) {
    int below = 0;
    for (int j = 0; j < count; j++) below += values[j] < values[i];
    found = below <= most_below ? MAX(found, values[i]) : found;
  }
  return found;
}

double quantile(const double *values, int count, double share) {
  return select_value(values, count, (int)ceil(share * count) - 1);
}
