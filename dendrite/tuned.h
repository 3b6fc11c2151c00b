// Tuned units (section 9). An exposure recruits one at each fixation. Its branch spans many tiles,
// and responds by degrees to how like its pattern the shifted map is.
//
// Recall visits few of them. A unit hangs on one or more trunks, each a few tiles or subunits that
// must all respond. Beside each trunk is a gate, a small part of the branch that is quick to test.
// Only the units whose trunk and gate both pass have their whole branch summed.
//
// A Tuning says what tiles, branches, trunks and gates are for one kind of fixation. All the rest
// is shared: recruiting, storing, finding, firing and counting.
#pragma once

#include "base/headroom.h"
#include "base/sort.h"
#include "dendrite/wiring.h"
#include "signal/contours.h"

enum { MOST_TRUNKS = 4, MOST_STIRRED = 1 << 13, LARGEST_BRANCH = 1024 };

// A pool as its tuning sees it.
typedef struct {
  size_t units;
  const void *statistics;
  bool learning;  // only the nearest trunks respond, and only close matches fire
} TunedContext;

// Gates that lie side by side, since their units share a trunk.
typedef struct {
  const void *gates;
  uint32_t first, count;  // of the pool's places on trunks
} GateRun;

typedef struct {
  int anchors;  // of its fixations, which is its pool's size
  size_t branch_bytes, gate_bytes, statistics_bytes, sheet_bytes;
  int trunks_each;
  float log_chance;  // of a full response by accident

  // Makes the branch that a fixation recruits. False if there is too little to learn.
  bool (*tune)(const ShiftedMap *shifted, uint64_t unit, void *branch);
  // Sums up a pool's branches, into zeros. Fails only for lack of memory. May be NULL.
  bool (*survey)(const void *branches, size_t units, void *statistics);
  // How many trunks a pool has; and a unit's own, with its gate.
  size_t (*trunk_count)(size_t units);
  void (*attach)(TunedContext pool, const void *branch, uint32_t *trunks, void *gate);

  // Fills the sheet with the tiles' responses, lists the trunks that respond, and counts them.
  size_t (*sense)(TunedContext pool, const DendriteState *state, void *sheet, uint32_t *trunks);
  // Lists the places whose gates pass. There is room for all, and LANES more.
  size_t (*screen)(void *sheet, const GateRun *runs, size_t count, uint32_t *passed);
  // The logarithm of a branch's activation; minus infinity if it is too weak to fire.
  float (*respond)(const void *sheet, const void *branch);
  // A branch's tiles, for inspection. NULL if memory runs out.
  json_t *(*describe)(const void *branch);
} Tuning;

extern const Tuning figure_tuning, chord_tuning;

// An Origin as it is stored.
typedef struct {
  int32_t view, anchors[2], copy;
} TunedOrigin;

enum { ORIGIN_NUMBERS = sizeof(TunedOrigin) / sizeof(int32_t) };

// Branches, ids and origins are listed in the order of recruiting. The rest is derived from them.
typedef struct {
  Array branches, ids, origins;
  Array statistics;
  Array starts;        // by trunk: where its places start
  Array units, gates;  // by place
  // Units that were added in place use the trunks and statistics that suited those before them.
  size_t added;
  Headroom headroom;
} TunedPool;

static inline TunedContext pool_context(const TunedPool *pool, bool learning) {
  return (TunedContext){pool->ids.count - pool->added, array_whole(&pool->statistics), learning};
}

enum { TUNINGS = 2 };

typedef struct {
  const Dendrites *dendrites;
  const Views *views;
  const Tuning *tunings[TUNINGS];  // a wiring may leave the later ones NULL
  TunedPool pools[TUNINGS];
} Tuned;

// The place in `tunings` for a fixation with so many anchors, if there is one.
int tuning_for(const Tuned *tuned, int anchors);

// One thread's state. A tuned wiring's scratch struct starts with it.
typedef struct {
  DendriteState state;
  void *sheets[TUNINGS];
  uint32_t trunks[MOST_STIRRED];
  GateRun runs[MOST_STIRRED];
  LIST(uint32_t) passed;
  Keys order;
  LIST(const Origin *) origins;  // of the firings
} Lookup;

// What the wirings that have tuned units share.
bool tuned_build(Dendrites *dendrites, Tuned *tuned, const Views *views,
                 const Tuning *const *tunings, Job *job);
bool tuned_fire(DendriteState *state, Volley *volley);
json_t *tuned_describe_firing(const DendriteState *state, const ShiftedMap *shifted,
                              const Firing *firing);
void tuned_free_scratch(void *scratch);

#define TUNED_ARRAY(kind, name, member) \
  "wiring/" name "_" #member, offsetof(Tuned, pools[kind].member)
#define TUNED_ARRAYS(kind, name)                                                                   \
  {TUNED_ARRAY(kind, name, ids), KIND_UNSIGNED, "Each tuned unit, in the order of recruiting.",    \
   .optional = true},                                                                              \
      {TUNED_ARRAY(kind, name, branches), KIND_UNSIGNED, "The bytes of each one's branch.",        \
       .optional = true},                                                                          \
      {TUNED_ARRAY(kind, name, origins), KIND_SIGNED,                                              \
       "The view that recruited it, its two anchors, and the warped copy.", ORIGIN_NUMBERS, true}, \
      {TUNED_ARRAY(kind, name, statistics), KIND_UNSIGNED,                                         \
       "How the pool's branches use each tile.", .optional = true},                                \
      {TUNED_ARRAY(kind, name, starts), KIND_UNSIGNED, "Where each trunk's places start.",         \
       .optional = true},                                                                          \
      {TUNED_ARRAY(kind, name, units), KIND_UNSIGNED, "The row of the unit at each place.",        \
       .optional = true},                                                                          \
  {                                                                                                \
    TUNED_ARRAY(kind, name, gates), KIND_UNSIGNED, "The bytes of the gate at each place.",         \
        .optional = true                                                                           \
  }

// These recruit units from the views that have had none yet. See Stage.
bool tuned_derive(void *own, const void *before, const Replay *replay, Job *job);
bool tuned_extend(void *own, const Replay *replay, size_t first, Job *job);
void tuned_retract(void *own, size_t first);
void tuned_free(void *own);
#define TUNED_CALLS \
  .free = tuned_free, .derive = tuned_derive, .extend = tuned_extend, .retract = tuned_retract

// Lists a trunk with every setting of the `flips` subunits whose inputs are nearest to 0, and
// counts those trunks. A trunk has at most 32 subunits.
size_t trunk_neighbours(uint32_t trunk, const float *inputs, int length, int flips,
                        uint32_t *trunks);
// Whether a tile is dead. If it is not, its response is recorded.
bool tuned_tile_is_dead(const DendriteState *state, int anchors, int tile, const int place[3],
                        float response);
// A square tile around (x, y), for inspection.
json_t *describe_tuned_tile(const int place[3], double x, double y, double side, double turns,
                            double weight);
