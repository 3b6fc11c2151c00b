// MATCH for photographs (Beis and Lowe, section 4). A chain of the scene, paired with one of a
// view, gives a pose. The view's edges are projected back into the image, the match is extended
// to those that find lines, and the evidence for it is weighed.
#pragma once

#include "base/stage.h"
#include "signal/signals.h"
#include "signal/views.h"
#include "verify/evidence.h"

typedef struct {
  double evidence;
  int64_t hypotheses;
} ProjectionParams;

extern const Stage projection_stage;
extern const Probe hypothesis_probe, projection_probe;

// One thread's state. All zeros will do to start.
typedef struct {
  const Views *views;
  LIST(Vector) sights;      // by view: its line of sight
  LIST(double) log_priors;  // by object
  FeatureMap points;        // the scene's: the ends of its segments, and then the chains' corners
  const EdgeMap *edges;
  EdgeMap lines;  // its segments alone, drawn
  Camera camera;  // in the edge map's pixels

} Projector;

// These two fail only for lack of memory.
bool projector_open(Projector *projector, const Views *views);
// A camera of zeros is taken to look at the map's middle, with its longer side for a focal length.
bool projector_see(Projector *projector, const EdgeMap *edges, Camera camera, FeatureMap segments,
                   FeatureMap points);

typedef struct {
  uint32_t object;
  size_t view;  // the object's nearest to the line of sight
  Overlay overlay;
  double evidence;  // minus infinity if it was turned away before that was weighed
} Projection;

// `ends` are the view's features at which the chain enters and leaves each segment.
Projection projector_match(Projector *projector, const Chain *chain, size_t view,
                           const int32_t *ends);
// Texture can hold a match short of the best. This tilts it a few ways, and extends it again.
Projection projector_polish(Projector *projector, Projection match);

// What rival solids are compared by: the evidence, and the logarithm of the pose's prior odds.
static inline double projection_merit(const Projector *projector, const Projection *projection) {
  return projection->evidence + projector->log_priors.at[projection->object];
}

// Where an edge's ends fall, in the scene's coordinates. False if it is not seen.
bool projection_edge(const Projector *projector, const Projection *projection, int edge,
                     Feature ends[2]);

// Whether one of the scene's segments lies along an edge. If so, gives the view's end that is on
// the side of the segment's first.
bool projection_explains(const Projector *projector, const Projection *projection, int segment,
                         int32_t *view_end);

void projector_free(Projector *projector);
