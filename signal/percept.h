// A percept: all that a front end makes of one scene, and all that the later stages know of it.
#pragma once

#include "signal/drawing.h"
#include "signal/edges.h"
#include "signal/pyramid.h"
#include "signal/signals.h"
#include "signal/views.h"

typedef DendexCamera Camera;

enum { LARGEST_GROUP = LONGEST_CHAIN + 1 };

// Features that belong together, and so make one fixation.
typedef struct {
  int count;
  uint16_t features[LARGEST_GROUP];  // anchors first
  uint16_t given[LARGEST_GROUP];     // for each, the given feature that users know it by
} Group;

// Segments that follow one another, corner to corner.
typedef struct {
  int size;
  uint16_t ends[LONGEST_CHAIN];        // the end at which it enters each segment
  uint32_t points[LONGEST_CHAIN + 1];  // its first end, its corners, and its last end
  uint16_t given[2 * LONGEST_CHAIN];   // the given features at which it enters and leaves each
} Chain;

// Whatever the front end does not make is zeros.
typedef struct {
  FeatureMap given;     // as the scene had them, or as they were found in its image
  FeatureMap features;  // what the front end made of those
  FeatureMap attended;  // the same or, if the shifter takes a scene for one figure, standardised
  bool grouped;         // the groups are the only fixations, the most salient first
  size_t group_count;
  const Group *groups;
  const Chain *chains;     // one for each group
  const Drawing *drawing;  // whose vertices the features are
  const struct Contours *contours;
  const Pyramid *pyramid;  // of the image, if the detector gives PYRAMIDS
  EdgeMap *edges;
  Camera camera;
} Percept;

// What a variant wants of stored views as they are shown again. Each call fails only for lack of
// memory.
typedef struct {
  void *context;
  // Is given each view's percept, on any thread and in any order.
  bool (*see)(void *context, size_t view, const Percept *percept);
  // Or else is given each volley that the views fire, in order.
  bool (*hear)(void *context, size_t view, const Percept *percept, const ShiftedMap *shifted,
               Volley volley);
  // Or else each shifted map of each copy, before any unit fires. One thread shows all of a view.
  bool (*take)(void *context, size_t view, size_t copy, const ShiftedMap *shifted);
} Observer;

// Lets a variant derive its arrays from the views. They are shown to the network without lesions,
// unless the variant gives RECRUITING.
typedef struct Replay {
  const Views *views;
  uint64_t seed;
  bool (*show)(const struct Replay *replay, size_t first_view, Observer observer, Job *job);
  const void *net;
  size_t exposures;  // of each view, with its warped copies
} Replay;
