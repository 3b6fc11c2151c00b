#include "base/sort.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(sort);

static int compare_keys(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

static void must_sort(size_t count, uint64_t varying, Random *random) {
  size_t size = MAX(count, 1) * sizeof(uint64_t);
  uint64_t *keys = malloc(size), *wanted = malloc(size), *spare = malloc(size);
  for (size_t i = 0; i < count; i++) keys[i] = wanted[i] = random_bits(random) | ~varying;
  qsort(wanted, count, sizeof *wanted, compare_keys);
  sort_keys(keys, count, spare);
  bool same = memcmp(keys, wanted, count * sizeof *keys) == 0;
  free(keys), free(wanted), free(spare);
  cr_assert(same, "%zu keys that vary in %llx", count, (unsigned long long)varying);
}

Test(sort, agrees_with_qsort_whichever_bits_vary) {
  const uint64_t varying[] = {UINT64_MAX, 0, 1, 0xff, 0xffULL << 56, 1ULL << 63 | 0xfff00};
  Random random = seeded(1);
  for (size_t i = 0; i < LENGTH(varying); i++)
    for (size_t count = 0; count < 100000; count += count < 80 ? 1 : 2 * count)
      must_sort(count, varying[i], &random);
}

Test(sort, keys_order_floats_before_payloads) {
  const float rising[] = {-INFINITY, -3e38f, -1, -1e-40f, 0, 1e-40f, 1, 1.0000001f, INFINITY};
  for (size_t i = 1; i < LENGTH(rising); i++)
    cr_assert(sort_key(rising[i - 1], UINT32_MAX) < sort_key(rising[i], 0), "%g", rising[i]);
  cr_assert((uint32_t)sort_key(-2, 77) == 77);
}
