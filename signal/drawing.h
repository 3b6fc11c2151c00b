// Line drawings. A segment is two features in a row, one at each end, each pointing at the other.
// Ends that meet make a vertex; segments that merely cross do not.
#pragma once

#include "signal/scenes.h"

// A vertex goes by the number of its first end.
typedef struct {
  uint32_t first_spoke, degree;
} Junction;

typedef struct {
  double x, y;    // the sum of the ends' places
  float nearest;  // the squared distance to another segment's end
  int count, root, next;
} Cluster;

// All zeros will do to start.
typedef struct {
  double gap;  // that it was joined with
  // By end. The first at each vertex lies at their mean, and the others have no strength.
  Features ends;
  LIST(Junction) junctions;
  LIST(uint16_t) spokes;  // by vertex: where each of its edges leads
  // The vertices alone, and the first end of each.
  Features vertices;
  LIST(uint16_t) first_ends;
  // Scratch space.
  LIST(Cluster) clusters;
  LIST(uint64_t) order, links, spare;
} Drawing;

// Turns the two features' angles and lengths towards each other.
void segment_aim(Feature ends[2]);
// Adds nothing if the ends coincide. Fails only for lack of memory.
bool segment_add(Features *features, double x1, double y1, double x2, double y2);
bool features_are_segments(const Feature *features, size_t count);

// Joins ends that are at most `gap` of the drawing's RMS radius apart. Fails only for lack of
// memory.
bool drawing_join(Drawing *drawing, FeatureMap segments, double gap);

static inline FeatureMap drawing_map(const Drawing *drawing) {
  return (FeatureMap){drawing->ends.at, (int)drawing->ends.count};
}

static inline FeatureMap drawing_vertices(const Drawing *drawing) {
  return (FeatureMap){drawing->vertices.at, (int)drawing->vertices.count};
}

// Whether any two segments meet.
bool drawing_has_vertex(const Drawing *drawing);

// The edges that paired vertices bring together, as a share of the view's or, if they are more, of
// those that the scene has at these vertices. `partners` has room for each of the view's ends.
double drawings_overlap(const Drawing *scene, const Drawing *view, const DendexPair *pairs,
                        size_t count, int32_t *partners);

void drawing_free(Drawing *drawing);
