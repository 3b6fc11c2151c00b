#include "base/index.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(index);

enum { ASKED = 3000 };

// One id from each of `count` equal runs of the first `used` ids.
static Index index_of(size_t count, uint64_t used, uint64_t space, Random *random) {
  Index index = {0};
  must(array_new_integers(&index.ids, KIND_UNSIGNED, space - 1, count));
  for (size_t i = 0; i < count; i++)
    array_set(&index.ids, i, used / count * i + random_below(random, used / count));
  must(index_build(&index, space, JOB));
  return index;
}

static size_t plain_lower_bound(const Array *ids, uint64_t id) {
  size_t at = 0;
  while (at < ids->count && array_get(ids, at) < id) at++;
  return at;
}

static size_t plain_find(const Array *ids, uint64_t id) {
  size_t at = plain_lower_bound(ids, id);
  return at < ids->count && array_get(ids, at) == id ? at : NOT_FOUND;
}

static void must_agree_with_a_scan(const Index *index, uint64_t space, Random *random) {
  uint64_t ids[ASKED + LANES] = {0, space - 1};
  for (size_t i = 2; i < ASKED; i++)
    ids[i] = i % 2 && index->ids.count
                 ? array_get(&index->ids, random_below(random, index->ids.count))
                 : random_below(random, space);
  size_t positions[ASKED], wrong = 0;
  uint16_t passed[ASKED + LANES];
  index_find_all(index, ids, ASKED, &index->ids, positions);
  size_t passes = index_filter(index, ids, ASKED, passed), next = 0;
  for (size_t i = 0; i < ASKED; i++) {
    size_t wanted = plain_find(&index->ids, ids[i]);
    bool passes_filter = next < passes && passed[next] == i;
    next += passes_filter;
    wrong += positions[i] != wanted || index_find(index, ids[i]) != wanted ||
             index_lower_bound(index, ids[i]) != plain_lower_bound(&index->ids, ids[i]) ||
             (wanted != NOT_FOUND && !passes_filter);
  }
  cr_assert(wrong == 0 && next == passes, "%zu wrong among %zu ids of %llu", wrong,
            index->ids.count, (unsigned long long)space);
  cr_assert(index_find(index, space) == NOT_FOUND);
  cr_assert(index_lower_bound(index, space) == index->ids.count);
}

Test(index, finds_what_a_scan_finds) {
  const uint64_t spaces[] = {1, 2, 256, 1000, 70001, 3ULL << 32, 4ULL << 48, 1ULL << 53};
  Random random = seeded(1);
  for (size_t i = 0; i < LENGTH(spaces); i++)
    for (size_t count = 0; count <= MIN(spaces[i], 1000); count = count ? 10 * count : 1) {
      uint64_t used = count == 100 ? MAX(spaces[i] / 1000, count) : spaces[i];
      Index index = index_of(count, used, spaces[i], &random);
      must_agree_with_a_scan(&index, spaces[i], &random);
      must(index_restore(&index, spaces[i]));
      must_agree_with_a_scan(&index, spaces[i], &random);
      index_free(&index);
    }
}

Test(index, a_large_filter_turns_away_nearly_every_absent_id) {
  const uint64_t space = 4ULL << 48;
  Random random = seeded(2);
  Index index = index_of(2000000, space, space, &random);
  uint64_t ids[ASKED + LANES];
  uint16_t passed[ASKED + LANES];
  for (size_t i = 0; i < ASKED; i++) ids[i] = random_below(&random, space);
  cr_assert(index_filter(&index, ids, ASKED, passed) < ASKED / 10);
  for (size_t i = 0; i < ASKED; i++) ids[i] = array_get(&index.ids, i * 661);
  cr_assert(index_filter(&index, ids, ASKED, passed) == ASKED);
  index_free(&index);
}
