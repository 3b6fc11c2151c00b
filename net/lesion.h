// Lesions, by the names that the stages give to their parts.
#pragma once

#include "net/net.h"

// How a lesion is narrowed, whatever its target.
typedef struct {
  Numbers region, gradient;
  const char *selective;
  double fraction, selectivity;
  bool undo;
} LesionScope;

extern const Param lesion_params[];

// Fails with the nearest valid name.
bool lesion_find_target(const Net *net, const char *name, const Part **part, const Target **target,
                        Job *job);

// `parts` is one fraction or, if `listed`, names and ids.
bool net_lesion(Net *net, const char *target, Words parts, bool listed, const LesionScope *scope,
                Job *job);

// Undoes every lesion.
void net_heal(Net *net);
size_t net_lesion_count(const Net *net);

// The lesions as arrays, for a checkpoint.
typedef struct {
  Array targets, values, seeds, ids;
} LesionArrays;

enum { TARGET_WIDTH = 16, LESION_VALUES = 7 };
extern const Saved lesion_arrays[];

bool lesions_pack(const Net *net, LesionArrays *arrays, Job *job);
bool lesions_unpack(Net *net, const LesionArrays *arrays, Job *job);
void lesion_arrays_free(LesionArrays *arrays);
