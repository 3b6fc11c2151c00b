// Volleys that the object units have yet to read, in the order in which they fired.
#pragma once

#include "learn/objects.h"

// All zeros is empty.
typedef struct {
  Firings firings;
  LIST(Volley) volleys;
  size_t volleys_taken, firings_taken;
} Backlog;

static inline void backlog_clear(Backlog *backlog) {
  backlog->firings.count = backlog->volleys.count = 0;
  backlog->volleys_taken = backlog->firings_taken = 0;
}

// Fails only for lack of memory.
static inline bool backlog_add(Backlog *backlog, Volley volley) {
  return list_append(&backlog->firings, volley.at, volley.count) &&
         list_push(&backlog->volleys, volley);
}

static inline bool backlog_is_empty(const Backlog *backlog) {
  return backlog->volleys_taken == backlog->volleys.count;
}

// The oldest volley, which lasts until another is added.
static inline Volley backlog_take(Backlog *backlog) {
  Volley volley = backlog->volleys.at[backlog->volleys_taken++];
  volley.at = backlog->firings.at + backlog->firings_taken;
  backlog->firings_taken += volley.count;
  return volley;
}

static inline void backlog_free(Backlog *backlog) {
  free(backlog->firings.at);
  free(backlog->volleys.at);
}
