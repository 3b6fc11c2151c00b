// The tables of variants, and the choice among them.
#pragma once

#include "net/net.h"

typedef struct {
  const char *name;
  const char *key;  // that chooses; the first variant is its default. NULL if the needs alone do
  const char *meaning;
  const Stage *const *variants;  // ends with NULL
  bool structural;
  Capabilities given;  // at this seam only
} SeamTable;

extern const SeamTable seam_tables[SEAMS];

// At each seam in turn, takes the first variant of the name asked for whose needs are met, and adds
// what it gives. If there is none, it says what is needed.
bool variants_choose(Net *net, Job *job);

// Adds, in words, the first thing that a key, a lesion or a probe of this part lacks.
void describe_lack(const Net *net, const Part *part, Capabilities needs, Text *text);
// Adds the settings that would give these capabilities.
void describe_needs(Capabilities needs, Text *text);
// Fails, with the reason, unless a lesion or a probe can act.
bool check_acts(const Net *net, const Part *part, Capabilities needs, const char *kind,
                const char *name, Job *job);
