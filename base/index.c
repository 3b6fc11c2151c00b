#include "base/index.h"

#include <string.h>
#if VECTOR_BITS >= 256
#include <immintrin.h>
#endif

enum {
  IDS_PER_WORD = 2,
  ROOMY_WORDS = 1 << 18,
  IDS_PER_RUN = 6,
  LONG_RUN = 16,
  PARTS = 64,
  BLOCK = 1024,
  WORD = 64
};

// The least shift that brings every id below `slots`.
static int shift_for(uint64_t space, size_t slots) {
  int shift = 0;
  while ((space - 1) >> shift >= slots) shift++;
  return shift;
}

static ALWAYS_INLINE uint32_t filter_bits(uint64_t id) {
  uint32_t low = (uint32_t)id;
  return 1U << (low & 31) | 1U << (low >> 5 & 31) | 1U << (low >> 10 & 31);
}

// Parts begin where both a word and a run begin, so no two threads write to one place.
static bool build_part(void *context, size_t part, int thread, Job *job) {
  (void)thread;
  (void)job;
  Index *index = context;
  int coarser = MAX(index->filter_shift, index->directory_shift);
  size_t runs = index->directory.count - 1;
  uint64_t steps = (((uint64_t)runs << index->directory_shift) >> coarser) + 1;
  uint64_t low = steps * part / PARTS << coarser, high = steps * (part + 1) / PARTS << coarser;
  Span all = {0, index->ids.count};
  size_t run = low >> index->directory_shift, end = array_lower_bound(&index->ids, all, high);
  uint32_t *words = index->filter.data;
  for (size_t at = array_lower_bound(&index->ids, all, low); at < end; at++) {
    uint64_t id = array_peek(&index->ids, at);
    words[id >> index->filter_shift] |= filter_bits(id);
    while (run <= id >> index->directory_shift) array_set(&index->directory, run++, at);
  }
  while (run < high >> index->directory_shift && run <= runs)
    array_set(&index->directory, run++, end);
  return true;
}

bool index_build(Index *index, uint64_t space, Job *job) {
  size_t count = index->ids.count;
  // A small filter can afford to be sparse, and then errs less.
  size_t words = MAX(count / IDS_PER_WORD, CLAMP(8 * count, 1 << 16, (size_t)ROOMY_WORDS));
  index->filter_shift = shift_for(space, words);
  index->directory_shift = shift_for(space, 2 * count / IDS_PER_RUN + 1);
  if (!array_new(&index->filter, KIND_UNSIGNED, 4, ((space - 1) >> index->filter_shift) + 1) ||
      !array_new_integers(&index->directory, KIND_UNSIGNED, count,
                          ((space - 1) >> index->directory_shift) + 2))
    return fail_memory(job);
  return job_spread(job, "indexing", PARTS, build_part, index);
}

bool index_restore(Index *index, uint64_t space) {
  if (index->filter.width != 4 || index->filter.count < 1 || index->directory.count < 2)
    return false;
  index->filter_shift = shift_for(space, index->filter.count);
  index->directory_shift = shift_for(space, index->directory.count - 1);
  return true;
}

bool index_check(const Index *index, uint64_t space, bool *sound, Job *job) {
  enum { IDS_PER_REPORT = 1 << 22 };
  const Array *ids = &index->ids, *directory = &index->directory;
  *sound = false;
  if (!array_read_all(ids, job) || !array_read_all(directory, job)) return false;
  size_t run = 0;
  for (uint64_t at = 0, least = 0; at < ids->count; at++) {
    if ((at + 1) % IDS_PER_REPORT == 0 && !job_progress(job, "checking", at, ids->count))
      return false;
    uint64_t id = array_peek(ids, at);
    if (id < least || id >= space) return true;
    least = id + 1;
    for (; run <= id >> index->directory_shift; run++)
      if (array_peek(directory, run) != at) return true;
  }
  while (run < directory->count && array_peek(directory, run) == ids->count) run++;
  *sound = run == directory->count;
  return true;
}

static size_t first_slot(const Index *index, uint64_t id) {
  return id * 0x9e3779b97f4a7c15 >> 24 & (index->table.count - 1);
}

// The slot of the table that has an id's position, or else is empty.
static size_t slot_of(const Index *index, uint64_t id) {
  size_t mask = index->table.count - 1, slot = first_slot(index, id);
  for (size_t held; (held = array_peek(&index->table, slot)); slot = (slot + 1) & mask)
    if (array_peek(&index->ids, held - 1) == id) break;
  return slot;
}

bool index_reserve(Index *index, uint64_t space, size_t more) {
  size_t slots = 1024;
  if (!array_reserve(&index->ids, space - 1, more)) return false;
  if (2 * (index->added + more) < index->table.count) return true;
  while (slots <= 2 * (index->added + more)) slots *= 4;
  Array table;
  if (!array_new_integers(&table, KIND_UNSIGNED, index->ids.count + slots, slots)) return false;
  array_free(&index->table);
  index->table = table;
  for (size_t at = index->ids.count - index->added; at < index->ids.count; at++)
    array_set(&index->table, slot_of(index, array_peek(&index->ids, at)), at + 1);
  return true;
}

size_t index_add(Index *index, uint64_t id) {
  array_set(&index->ids, index->ids.count++, id);
  array_set(&index->table, slot_of(index, id), index->ids.count);
  ((uint32_t *)index->filter.data)[id >> index->filter_shift] |= filter_bits(id);
  index->added++;
  return index->ids.count - 1;
}

static size_t find_added(const Index *index, uint64_t id) {
  return index->added ? array_peek(&index->table, slot_of(index, id)) - 1 : NOT_FOUND;
}

void index_free(Index *index) {
  array_free(&index->table);
  index->added = 0;
  array_free(&index->ids);
  array_free(&index->filter);
  array_free(&index->directory);
}

static size_t filter_ids(const uint32_t *words, int shift, const uint64_t *ids, size_t count,
                         uint16_t *passed) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    passed[found] = (uint16_t)i;
    found += (filter_bits(ids[i]) & ~words[ids[i] >> shift]) == 0;
  }
  return found;
}

#if VECTOR_BITS >= 256
#define AVX2 __attribute__((target("avx2,bmi,bmi2")))

// A bit for each of eight ids that passes. Compilers make this twice as long, and the processor's
// own gather is slower than eight loads on many models.
AVX2 static ALWAYS_INLINE uint8_t test_eight(const uint32_t *words, int shift,
                                             const uint64_t *ids) {
#define WORD_OF(i) _mm256_set1_epi32((int)words[ids[i] >> shift])
#define WORDS_OF(i) _mm256_blend_epi32(WORD_OF(i), WORD_OF((i) + 1), 0xaa)
  __m256i read = _mm256_blend_epi32(_mm256_blend_epi32(WORDS_OF(0), WORDS_OF(2), 0xcc),
                                    _mm256_blend_epi32(WORDS_OF(4), WORDS_OF(6), 0xcc), 0xf0);
  __m256 halves = _mm256_shuffle_ps(_mm256_loadu_ps((const float *)ids),
                                    _mm256_loadu_ps((const float *)(ids + 4)), 0x88);
  __m256i low = _mm256_permute4x64_epi64((__m256i)halves, 0xd8), all = _mm256_set1_epi32(-1);
  // Each of an id's bits is shifted up to the sign.
  for (int bit = 0; bit < 3; bit++, low = _mm256_srli_epi32(low, 5))
    all &= _mm256_sllv_epi32(read, _mm256_andnot_si256(low, _mm256_set1_epi32(31)));
  return (uint8_t)_mm256_movemask_ps((__m256)all);
}

// Lists the places of a mask's bits, counting from `first`, and returns their number. Few masks
// have more than four, so writing four at a time leaves little to mispredict.
AVX2 static ALWAYS_INLINE size_t list_bits(uint64_t mask, size_t first, uint16_t *places) {
  size_t count = (size_t)__builtin_popcountll(mask);
  do
    for (int i = 0; i < 4; i++, mask &= mask - 1) *places++ = (uint16_t)(first + _tzcnt_u64(mask));
  while (mask);
  return count;
}

// No branch depends on a word of the filter until a block has been read, so the reads overlap.
AVX2 static size_t filter_ids_avx2(const uint32_t *words, int shift, uint64_t *ids, size_t count,
                                   uint16_t *passed) {
  size_t found = 0;
  memset(ids + count, 0, 8 * sizeof *ids);
  for (size_t first = 0; first < count; first += BLOCK) {
    uint64_t masks[BLOCK / WORD], mask = 0;
    size_t size = MIN(count - first, (size_t)BLOCK);
    for (size_t at = 0; at < size; at += 8) {
      mask = (at % WORD ? mask : 0) | (uint64_t)test_eight(words, shift, ids + first + at)
                                          << at % WORD;
      masks[at / WORD] = mask;
    }
    masks[(size - 1) / WORD] = mask & UINT64_MAX >> -size % WORD;
    for (size_t start = 0; start < size; start += WORD)
      found += list_bits(masks[start / WORD], first + start, passed + found);
  }
  return found;
}
#endif

size_t index_filter(const Index *index, uint64_t *ids, size_t count, uint16_t *passed) {
  if (array_is_unchecked(&index->filter))
    for (size_t i = 0; i < count; i++)
      array_touch_block(&index->filter, (ids[i] >> index->filter_shift) * 4 / GUARDED_BLOCK);
#if VECTOR_BITS >= 256
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    return filter_ids_avx2(index->filter.data, index->filter_shift, ids, count, passed);
#endif
  return filter_ids(index->filter.data, index->filter_shift, ids, count, passed);
}

static ALWAYS_INLINE Span run_of(const Index *index, uint64_t id) {
  return array_row(&index->directory, id >> index->directory_shift, index->ids.count);
}

static ALWAYS_INLINE size_t find_in_run(const Index *index, Span run, uint64_t id) {
  const Array *ids = &index->ids;
  size_t size = run.end - run.first, at = run.first;
  array_span(ids, at, size);
  if (RARELY(size == 0 || size > LONG_RUN)) {
    at = array_lower_bound(ids, run, id);
    return at < run.end && array_peek(ids, at) == id ? at : NOT_FOUND;
  }
  // A fixed number of steps leaves nothing to mispredict.
  for (size_t step = LONG_RUN / 2; step > 0; step /= 2) {
    size_t further = MIN(at + step, run.end - 1);
    at += (further - at) & -(size_t)(array_peek(ids, further) <= id);
  }
  return at | -(size_t)(array_peek(ids, at) != id);
}

static bool is_beyond(const Index *index, uint64_t id) {
  return (id >> index->directory_shift) + 1 >= index->directory.count;
}

size_t index_find(const Index *index, uint64_t id) {
  size_t at = is_beyond(index, id) ? NOT_FOUND : find_in_run(index, run_of(index, id), id);
  return at == NOT_FOUND ? find_added(index, id) : at;
}

void index_find_all(const Index *index, const uint64_t *ids, size_t count, const Array *alongside,
                    size_t *positions) {
  for (size_t i = 0; i < count; i++) {
    Span run = run_of(index, ids[i]);
    array_prefetch(&index->ids, run.first);
    array_prefetch(&index->ids, run.end);
    array_prefetch(alongside, run.first);
    array_prefetch(alongside, run.end);
    if (RARELY(index->added)) array_prefetch(&index->table, first_slot(index, ids[i]));
  }
  for (size_t i = 0; i < count; i++)
    positions[i] = find_in_run(index, run_of(index, ids[i]), ids[i]);
  for (size_t i = 0; index->added && i < count; i++)
    array_prefetch(&index->ids, array_peek(&index->table, first_slot(index, ids[i])));
  for (size_t i = 0; index->added && i < count; i++)
    if (positions[i] == NOT_FOUND) positions[i] = find_added(index, ids[i]);
}

size_t index_lower_bound(const Index *index, uint64_t id) {
  Span sorted = {0, index->ids.count - index->added};
  if (!index->directory.count) return array_lower_bound(&index->ids, sorted, id);
  if (is_beyond(index, id)) return sorted.end;
  Span run = run_of(index, id);
  array_span(&index->ids, run.first, run.end - run.first);
  return array_lower_bound(&index->ids, run, id);
}
