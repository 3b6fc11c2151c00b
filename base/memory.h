// Growing lists, and blocks too large for the heap. Both keep within the budget.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

// All zeros is an empty list. Free `at`.
#define LIST(Type)      \
  struct {              \
    Type *at;           \
    size_t count, room; \
  }

// These are false when memory runs out, and leave the list as it was.
#define list_reserve(list, wanted)     \
  ((size_t)(wanted) <= (list)->room || \
   list_grow(&(list)->at, &(list)->room, (wanted), sizeof(__typeof__(*(list)->at))))
#define list_resize(list, wanted) (list_reserve(list, wanted) && ((list)->count = (wanted), true))
#define list_push(list, ...) \
  (list_reserve(list, (list)->count + 1) && ((list)->at[(list)->count++] = (__VA_ARGS__), true))
#define list_append(list, items, added)           \
  (list_reserve(list, (list)->count + (added)) && \
   list_copy((list)->at, &(list)->count, items, added, sizeof *(list)->at))

bool list_grow(void *at, size_t *room, size_t wanted, size_t size);
bool list_copy(void *at, size_t *count, const void *items, size_t added, size_t size);

enum { HUGE_PAGE = 1 << 21 };

// Zeroed memory straight from the kernel. It costs nothing until it is touched, grows without
// copying, and goes back when it is freed, which the heap does not promise.
void *pages_new(size_t size);
void *pages_resize(void *pages, size_t old_size, size_t size);
void pages_free(void *pages, size_t size);
