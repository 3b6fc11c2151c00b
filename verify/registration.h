// Brings a solid's edges into register with an image's (Beis and Lowe, section 4). A chain of the
// scene, paired with one of a view, gives a pose. The view's edges are projected back into the
// image, and the match is extended to those that find lines.
#pragma once

#include "verify/support.h"

// What is worked out once of each stored view.
typedef struct {
  Vector sight;
  ChosenEdges chosen;  // none until the view is first used
} ViewSummary;

// All zeros will do to start.
typedef struct {
  const Views *views;
  const Percept *percept;
  LIST(ViewSummary) summaries;
  Scale scales[MOST_SCALES + 1];  // the finest first, up to one that has no edges
} Registrar;

typedef struct {
  uint32_t object;
  size_t view;  // the object's nearest to the line of sight
  Overlay overlay;
  double support;  // minus infinity if it was turned away before that was measured
} Projection;

// Starts on a scene. Fails only for lack of memory.
bool registrar_begin(Registrar *registrar, const Views *views, const Percept *percept);
void registrar_free(Registrar *registrar);

// The origin names a view, and its features at which the chain enters and leaves each segment.
Projection register_chain(Registrar *registrar, const Chain *chain, const Origin *origin);

// Texture can hold a match short of the best. This tries it at a few tilts, and at other scales.
Projection register_closely(Registrar *registrar, Projection match);

// The most support for a look-alike: the same solid, but from 15% longer or shorter to twice or
// half as long, along one of three of its edges.
double support_if_stretched(const Projection *match);
