// A view and a scene, each bent onto the other.
#pragma once

#include "verify/bend.h"
#include "verify/matcher.h"

typedef struct {
  StandardFigure scene, view, bent_scene, bent_view;
  BendScratch scratch;
} Bending;

// Bends both, and gives the mean of the two misfits that are left. Both figures must have points,
// and the scene's surrounds must have been described.
double bending_misfit(Bending *bending, double stiffness);
// The similarity that comes nearest to the view's bend, in the features' own units.
DendexPose bending_pose(const Bending *bending);
// Pairs the points that are each other's nearest. Fails only for lack of memory.
bool bending_add_pairs(const Bending *bending, MatchState *state);
