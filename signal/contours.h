// Contours: dense oriented points along the edges of an image, in the forms that the stages read.
//
// A contour point is a feature whose angle runs along the edge, with the lighter side a quarter
// turn further on, and whose length is a pixel's side. The points of one contour follow one
// another.
#pragma once

#include "signal/percept.h"

// A fixation on contours has one anchor if it takes in the whole figure, and two if it is a chord.
enum { FIGURE_ANCHORS = 1, CHORD_ANCHORS = 2 };

// A chord's frame reaches this many of its lengths each way from its middle.
static const float CHORD_WINDOW = 0.7f;

enum { MOST_FIGURE_SAMPLES = 192 };

// A few points that sum up all the contours as one figure. Each has the length 1, which a warp
// changes.
typedef struct {
  int count;
  float clear_share;  // of the contours' points; the rest are too faint to be part of it
  Feature at[MOST_FIGURE_SAMPLES];
  uint16_t source[MOST_FIGURE_SAMPLES];  // places in the feature map
} WholeFigure;

// `spared` is what lesions leave of each feature, or NULL.
void whole_figure_sample(WholeFigure *figure, FeatureMap map, const float *spared);

// A longer chord sees the contours in less detail: each level halves it.
enum { DETAILS = 6 };

// For a chord whose length is in pixels.
static inline int detail_for(float length) {
  int level = 0;
  while (level < DETAILS - 1 && length >= (float)(48 << level)) level++;
  return level;
}

// A contour's mean normal around a point, and by how many radians it bends there.
typedef struct {
  float x, y, bend;
} Normal;

// The points of one level, sorted by square cells of the edge map, row by row.
typedef struct {
  int cell, columns, rows;
  LIST(uint32_t) starts;          // by cell
  LIST(float) x, y, orientation;  // the last is the normal's, in turns
} ContourLayer;

// All but the figure is in the edge map's pixels. Edgel i is feature i.
typedef struct Contours {
  WholeFigure figure;
  EdgeMap edges;
  LIST(float) spared;             // by feature: the share that lesions of the map leave
  LIST(Normal) normals[DETAILS];  // by feature
  ContourLayer layers[DETAILS];
} Contours;

// The contours around a fixation, in its frame. The unit is a chord's length, or a figure's RMS
// radius. Points that were lost on the way lie far outside the frame.
typedef struct RoutedContours {
  LIST(float) x, y, orientation;
  float anchor_orientations[CHORD_ANCHORS];
  float log_strength;
  float crowd;  // how many points a figure would have with its faint contours too
} RoutedContours;

// The side of a pixel of the image that contour points came from, or else their spacing.
double contour_pixel(FeatureMap map);

// Makes an edge map, with this many spare pixels on each side, in which edgel i is point i. One
// that is not seen has no contrast, and is in no pixel. There must be a point, and `spared` may be
// NULL. Fails only for lack of memory.
enum { CONTOUR_MARGIN = 4 };
bool contours_draw(EdgeMap *edges, FeatureMap map, const float *spared);

// The signed distance along an edgel's normal to the other side of its line: the nearest edgel that
// faces the other way. It is 0 if there is none within `widest` pixels.
float line_width_at(const EdgeMap *edges, const Edgel *from, float widest);

static inline Normal normal_of(const Feature *point) {
  float angle = (float)radians(point->angle);
  return (Normal){-sinf(angle), cosf(angle)};
}

// The pose that takes the chord of a view that recruited a unit onto the chord of a fixation. False
// if the view has no such chord.
bool chord_pose(const Percept *percept, Fixation fixation, FeatureMap view, const Origin *origin,
                Similarity *pose);
