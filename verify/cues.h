// What speaks for a solid in a pose, and what speaks against it. verify/evidence.c weighs these.
#pragma once

// Each is a member of Cues, and a column of the `projections` probe.
#define EACH_CUE(CUE)                                                                       \
  CUE(runs)       /* log(1 + the support's runs) */                                         \
  CUE(flatness)   /* exp(-the support's depth), which is 1 for a flat figure */             \
  CUE(lines)      /* edges that one segment of the scene covers from end to end */          \
  CUE(residual)   /* in pixels */                                                           \
  CUE(size)       /* the logarithm of the solid's radius in pixels */                       \
  CUE(nearness)   /* its radius over its distance; strong perspective fits too much */      \
  CUE(absent)     /* samples that find no edge, though nothing hides it */                  \
  CUE(faint)      /* the same, where the edge is found again or meets one that is */        \
  CUE(hidden)     /* samples behind an occlusion, or outside the image */                   \
  CUE(occlusions) /* edges that stop where a line passes across them */                     \
  CUE(overshoots) /* edges whose edgels go on past a vertex */                              \
  CUE(overhangs)  /* edges whose segment does */                                            \
  CUE(displaced)  /* edges that are missing, with a stray segment alongside */              \
  CUE(repeats)    /* runs on edges that have stray parallels, as in a grid */               \
  CUE(lead)       /* the support by which it beats itself stretched, up to GREATEST_LEAD */ \
  CUE(lag)        /* the support by which it loses */

#define CUE_MEMBER(name) double name;
typedef struct {
  EACH_CUE(CUE_MEMBER)
} Cues;

static const double GREATEST_LEAD = 8, GREATEST_LAG = 15;
