// Makes again the arrays that variants derive from the stored views.
#pragma once

#include "net/net.h"

// Arrays that a network has on trial. All zeros will do to start.
typedef struct {
  void *others[MOST_PARTS];  // by part: a struct with the arrays that the network does not have
  bool installed;
} Derived;

// Gives the network new arrays for the variants that recruit units, or else for all the others.
bool derived_open(Net *net, Derived *derived, const Views *views, bool recruiting, Job *job);
// Either keeps them or puts the old ones back. Call it even after a failure.
void derived_close(Net *net, Derived *derived, bool keep);

// The two in one, for the variants that do not recruit.
// For the views that the network is about to have. After a failure, it is as it was.
bool net_derive(Net *net, const Views *views, Job *job);
