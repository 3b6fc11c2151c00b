// What speaks for a solid in a pose, and what speaks against it. verify/evidence.c weighs these.
#pragma once

// Each is a member of Cues, and a column of the `projections` probe.
#define EACH_CUE(CUE)                                                                             \
  CUE(runs)       /* log(1 + the support's runs) */                                               \
  CUE(lines)      /* the share of edges that one segment covers from end to end */                \
  CUE(occlusions) /* edges that stop where a line passes across them */                           \
  CUE(lead)       /* the support by which it beats itself stretched, up to GREATEST_LEAD */       \
  CUE(flatness)   /* exp(-the support's depth), which is 1 for a flat figure */                   \
  CUE(residual)   /* in pixels */                                                                 \
  CUE(coarseness) /* the octaves between the finest scale and the one at which it fits best */    \
  CUE(nearness)   /* its radius over its distance; strong perspective fits too much */            \
  CUE(lost)       /* the share of the outline that is unseen, squared */                          \
  CUE(lopsided) /* from the middle of its edges to that of their seen parts, in radii, squared */ \
  CUE(loose)    /* vertices that no edge is seen to reach, though not hidden */                   \
  CUE(overshoots) /* ends of edges past which the edgels go on */                                 \
  CUE(displaced)  /* edges that are unseen, with a stray segment alongside */                     \
  CUE(crossed)    /* edges that are unseen, with a stray segment across them */                   \
  CUE(repeats)    /* runs on edges that have stray parallels, as in a grid */                     \
  CUE(lag)        /* the support by which it loses to itself stretched */

#define CUE_MEMBER(name) double name;
typedef struct {
  EACH_CUE(CUE_MEMBER)
} Cues;

static const double GREATEST_LEAD = 8, GREATEST_LAG = 15;
