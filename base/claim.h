// Only one writer at a time, among all threads and processes, may replace a file.
//
// A claim is a lock on an empty file, NAME.claim, which the last holder removes. The kernel unlocks
// it when a process dies, so one that a kill has left behind stops no one. The lock is not on the
// file being written, since HDF5 may lock that itself. Without locks, every claim is granted.
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "base/job.h"

// What is claimed: one of these, or a part of the work, numbered from 0, that others may do beside.
enum {
  CLAIM_TURN = -2,   // everything, for as long as writing takes; others wait
  CLAIM_WHOLE = -1,  // everything, for as long as the work takes; others are refused
};

// All zeros is a claim that is not held.
typedef struct DendexClaim {
  char path[PATH_MAX];    // as it was given
  char target[PATH_MAX];  // where its symbolic links lead
  bool locked;
  int descriptor;
  bool strict;           // no file may be replaced but the expected one
  struct stat expected;  // all zeros if there was none
} Claim;

// Sets errno to EBUSY if it fails because of another claim. A whole claim is strict, and expects
// the file that it finds.
bool claim_take(Claim *claim, const char *path, int64_t part, Job *job);
// Whether other parts are claimed.
bool claim_is_shared(const Claim *claim);
// Fails if the claim is strict, and some other file has taken the expected one's place.
bool claim_check(const Claim *claim, Job *job);
void claim_release(Claim *claim);
// Removes what a killed holder has left behind.
void claim_remove_stale(const char *path);
