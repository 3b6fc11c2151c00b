// The support that an edge map gives a solid in a pose: the edgels that lie along its edges.
#pragma once

#include "verify/overlay.h"

// A bit for each sample of an edge, from its start.
typedef uint64_t Samples;

typedef struct {
  ProjectedEdge stroke;
  int samples;
  Samples found;
  Samples repeated;  // an earlier edge has already spoken for these
  float runs;        // the sum of log(1 + length) over the runs of edgels
  float length;      // of all the runs, in samples, each weighted by how exactly it fits
  float trust;       // 1, or less if the edge lies in a pattern
  float squared_offsets;
} EdgeSupport;

typedef struct {
  int count;
  EdgeSupport edges[MOST_STROKES];
  double runs, length;  // of all edges, each times its trust
  double depth;         // the runs in the direction of space that has the fewest
  double missed;        // samples
  double residual;      // the edgels' RMS offset, in pixels
} Support;

// How far off an edgel may lie, in pixels.
static const float ON_EDGE = 1.5f;
// The deviations of an edgel's offset and of its angle's sine.
static const float OFFSET_SPREAD = 0.6f, SINE_SPREAD = 0.15f;

static ALWAYS_INLINE const Edgel *edgel_on(const EdgeMap *edges, Crossing at) {
  return edges_across(edges, at, ON_EDGE, ALONG_COSINE);
}

// Gives one number for it all, by which poses are compared. A clear edge adds about 5.
double support_find(const Overlay *overlay, Support *support);
