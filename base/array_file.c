// Fills an array from its file, a block at a time.
#include <errno.h>
#include <sys/mman.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/budget.h"
#include "base/file.h"

// Linux has had this since 6.1, and earlier ones refuse it harmlessly.
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { BLOCKS_PER_PAGE = HUGE_PAGE / GUARDED_BLOCK, TOUCHES_WORTH_A_PAGE = 16 };

size_t array_block_count(const Array *array) {
  return (array->count * array->width + GUARDED_BLOCK - 1) / GUARDED_BLOCK;
}

uint64_t array_checksum(const Array *array, size_t block) {
  size_t start = block * GUARDED_BLOCK, left = array->count * array->width - start;
  return XXH3_64bits((const char *)array->data + start, MIN(left, (size_t)GUARDED_BLOCK));
}

// Memory that starts on a huge page, but is taken in small pages, and only as it is written.
static char *reserve(size_t size) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  size_t spare = size >= HUGE_PAGE ? HUGE_PAGE : 0;
  char *pages = mmap(NULL, size + spare, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  if (!spare) return pages;
  size_t lead = -(uintptr_t)pages % HUGE_PAGE;
  if (lead) munmap(pages, lead);
  mremap(pages + lead, size + spare - lead, size, 0);
  madvise(pages + lead, size, MADV_NOHUGEPAGE);
  return pages + lead;
}

static void note_fault(ArrayFile *file, int fault) {
  atomic_compare_exchange_strong(&file->fault, &(int){0}, fault);
}

bool array_attach(Array *array, ArrayFile *file, size_t offset, size_t checksums_offset) {
  size_t blocks = array_block_count(array), size = MAX(array->count * array->width, 1);
  size_t flag_words = (blocks + blocks / BLOCKS_PER_PAGE + 1) / 8 + 1;
  Guard *guard = array->guard = calloc(1, sizeof(Guard) + 8 * (flag_words + blocks));
  if (!guard || !(array->data = reserve(size))) return false;
  array->owned = size;
  guard->file = file;
  guard->offset = offset;
  guard->touches = (atomic_uchar *)guard->checked + blocks;
  guard->checksums = (uint64_t *)(guard + 1) + flag_words;
  guard->unchecked = blocks;
  if (!file_read_at(file->descriptor, guard->checksums, 8 * blocks, checksums_offset))
    note_fault(file, errno ? errno : BAD_BLOCK);
  return true;
}

// Only sound bytes reach the array, so threads that race for a block write the same and need no
// lock. Returns the fault, if there is one.
static int copy_block(const Array *array, size_t block) {
  const Guard *guard = array->guard;
  _Alignas(64) char buffer[GUARDED_BLOCK];
  size_t start = block * GUARDED_BLOCK;
  Array bytes = {buffer, MIN(array->count * array->width - start, sizeof buffer), 1};
  if (!file_read_at(guard->file->descriptor, buffer, bytes.count, guard->offset + start))
    return errno ? errno : BAD_BLOCK;
  if (array_checksum(&bytes, 0) != guard->checksums[block] ||
      (array->kind == KIND_RECORD && !guard->file->records_are_sound(buffer, bytes.count)))
    return BAD_BLOCK;
  memcpy((char *)array->data + start, buffer, bytes.count);
  return 0;
}

static void read_block(const Array *array, size_t block) {
  Guard *guard = array->guard;
  if (!guard->file->fault) note_fault(guard->file, copy_block(array, block));
  if (atomic_exchange(&guard->checked[block], true)) return;
  if (guard->unchecked-- % (BUDGET_STEP / GUARDED_BLOCK) == 0 && !budget_allows(2 * BUDGET_STEP))
    note_fault(guard->file, ENOMEM);
}

static void advise(const Array *array, size_t start, size_t size, int advice) {
  madvise((char *)array->data + start, MIN(size, array->owned - start), advice);
}

// A few scattered reads should cost only their blocks, while many are quicker in huge pages.
void array_check_block(const Array *array, size_t block) {
  Guard *guard = array->guard;
  size_t page = block / BLOCKS_PER_PAGE, touches = ++guard->touches[page];
  if (touches == TOUCHES_WORTH_A_PAGE && !guard->file->fault && budget_allows(2 * BUDGET_STEP)) {
    advise(array, page * HUGE_PAGE, HUGE_PAGE, MADV_HUGEPAGE);
    advise(array, page * HUGE_PAGE, HUGE_PAGE, MADV_COLLAPSE);
  }
  if (touches < TOUCHES_WORTH_A_PAGE && !guard->file->fault)
    advise(array, block * GUARDED_BLOCK, GUARDED_BLOCK, MADV_POPULATE_WRITE);
  read_block(array, block);
}

static bool read_page(void *context, size_t page, int thread, Job *job) {
  (void)thread;
  (void)job;
  const Array *array = context;
  if (!array->guard->file->fault) advise(array, page * HUGE_PAGE, HUGE_PAGE, MADV_POPULATE_WRITE);
  size_t end = MIN((page + 1) * BLOCKS_PER_PAGE, array_block_count(array));
  for (size_t block = page * BLOCKS_PER_PAGE; block < end; block++)
    if (!array->guard->checked[block]) read_block(array, block);
  return true;
}

bool array_read_all(const Array *array, Job *job) {
  if (!array_is_unchecked(array)) return true;
  size_t pages = (array->owned + HUGE_PAGE - 1) / HUGE_PAGE;
  if (pages == 1) return read_page((void *)array, 0, 0, job);
  advise(array, 0, array->owned, MADV_HUGEPAGE);
  return job_progress(job, "loading", 0, pages) &&
         job_spread(job, "loading", pages, read_page, (void *)array);
}
