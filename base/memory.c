#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "base/budget.h"

// Huge pages spare a first touch most of its faults, and a random read its address translation.
static void *prefer_huge(void *pages, size_t size) {
  if (pages == MAP_FAILED) return NULL;
  madvise(pages, size, MADV_HUGEPAGE);
  return pages;
}

bool list_grow(void *at, size_t *room, size_t wanted, size_t size) {
  void *items;
  memcpy(&items, at, sizeof items);
  size_t grown = MAX(wanted, *room + *room / 2 + 16);
  if (!budget_allows((double)(grown - *room) * (double)size)) {
    grown = MAX(wanted, *room + *room / 16);
    if (!budget_allows((double)(grown - *room) * (double)size)) return false;
  }
  items = reallocarray(items, grown, size);
  if (!items) return false;
  size_t bytes = grown * size, lead = -(uintptr_t)items % HUGE_PAGE;
  if (bytes >= lead + HUGE_PAGE)
    prefer_huge((char *)items + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE);
  memcpy(at, &items, sizeof items);
  *room = grown;
  return true;
}

bool list_copy(void *at, size_t *count, const void *items, size_t added, size_t size) {
  if (added) memcpy((char *)at + *count * size, items, added * size);
  *count += added;
  return true;
}

void *pages_new(size_t size) {
  if (!budget_allows((double)size)) return NULL;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  return prefer_huge(mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0), size);
}

void *pages_resize(void *pages, size_t old_size, size_t size) {
  return pages ? prefer_huge(mremap(pages, old_size, size, MREMAP_MAYMOVE), size) : pages_new(size);
}

void pages_free(void *pages, size_t size) {
  if (pages) munmap(pages, size);
}
