// The ways to lay a view over the scene so that it covers a configuration.
#pragma once

#include "verify/aligner.h"

// Before any fit, the anchors' own errors add to a feature's.
static const float LOOSE = 1.5f;

// Moves the aligner's placement on to the next of them. False if there is none.
bool placement_next(Aligner *aligner);
// The one that leaves the view's features where they were learned.
Placement placement_unmoved(const Aligner *aligner);

// Starts on a view, to be laid over a configuration. Fails only for lack of memory.
bool aligner_open(Aligner *aligner, FeatureMap model, const Configuration *configuration);
