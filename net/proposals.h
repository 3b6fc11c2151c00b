// What one thread knows as it ranks a photograph's chains.
#pragma once

#include "base/sort.h"
#include "verify/projection.h"

// That a chain of the scene is the chain of a view that made a centre.
typedef struct {
  Firing firing;
  uint32_t centre;
} Proposal;

// A segment is claimed by the solid that leads, and taken by one that has been accepted.
typedef enum { SEGMENT_FREE, SEGMENT_CLAIMED, SEGMENT_TAKEN } Standing;

// All zeros will do to start.
typedef struct {
  LIST(Proposal) all;
  Keys order;
  LIST(Standing) segments;
  LIST(double) records;          // by object: the most evidence that it has found unpolished
  LIST(Projection) projections;  // one for each finding
  Projector projector;
} Proposals;

static inline void proposals_free(Proposals *proposals) {
  free(proposals->all.at);
  free(proposals->order.at);

  free(proposals->segments.at);
  free(proposals->records.at);
  free(proposals->projections.at);
  projector_free(&proposals->projector);
}
