// Each projected edge is sampled for edgels that lie on it and run along it, and each of those
// counts by how exactly it fits. Collinear and repeated features count as fewer:
//
// - A run of edgels of one polarity is mostly one coincidence. It gives log(1 + its length).
// - An edge is trusted less for what a pattern would give: for edgels a few pixels aside, for a
//   line that goes on past both ends, and for a polarity that keeps flipping, as on a chessboard.
// - A line of the image speaks only once, or a square would pass for a cube seen face on. Edges
//   that lie end to end on it count as one longer edge.
#include "verify/support.h"

enum { PIXELS_PER_SAMPLE = 2, MOST_SAMPLES = 40, USUAL_FLIPS = 4 };

static const float MOST_FROM_RUNS = 7;  // of one edge
// A thin line has an edge on each side, about this far apart at most.
static const float SAME_LINE = 4;

static float background_of(const EdgeMap *edges, const ProjectedEdge *stroke, int samples) {
  static const float asides[] = {-8, 4.5f, -4.5f, 8};
  int hits = 0, tried = (samples + 1) / 2;
  for (int i = 0; i < tried; i++)
    hits += edgel_on(edges, stroke_at(stroke, sample_share(i, tried), asides[i % 4])) != NULL;
  return (float)hits / (float)tried;
}

// The share of samples just past one end, 0 or 1, that find the line going on.
static float overshoot_of(const EdgeMap *edges, const ProjectedEdge *stroke, int end) {
  enum { SAMPLES = 4 };
  int hits = 0;
  for (int i = 0; i < SAMPLES; i++) {
    float beyond = (float)((i + 2) * PIXELS_PER_SAMPLE) / stroke->length;
    hits += edgel_on(edges, stroke_at(stroke, end ? 1 + beyond : -beyond, 0)) != NULL;
  }
  return (float)hits / SAMPLES;
}

static Samples repeated_samples(const Support *earlier, const ProjectedEdge *stroke, int samples) {
  Samples repeated = 0;
  Crossing own = stroke->start;
  for (int at = 0; at < earlier->count; at++) {
    const ProjectedEdge *other = &earlier->edges[at].stroke;
    float first = stroke_aside(other, own), last = stroke_aside(other, stroke_at(stroke, 1, 0));
    if (earlier->edges[at].length <= 2 || MIN(first, last) > SAME_LINE ||
        MAX(first, last) < -SAME_LINE ||
        fabsf(other->start.normal_x * own.normal_x + other->start.normal_y * own.normal_y) <
            ALONG_COSINE)
      continue;
    for (int i = 0; i < samples; i++)
      if (stroke_is_near(other, stroke_at(stroke, sample_share(i, samples), 0), SAME_LINE, 0))
        repeated |= (Samples)1 << i;
  }
  return repeated;
}

static float exactness(Crossing at, const Edgel *edgel) {
  float sine = edgel->normal_x * at.normal_y - edgel->normal_y * at.normal_x;
  return expf(-squared(crossing_offset(at, edgel) / OFFSET_SPREAD, sine / SINE_SPREAD) / 2);
}

// Gives the number of times that the polarity flips.
static int follow_runs(const EdgeMap *edges, EdgeSupport *edge) {
  float run = 0, product = 1, last_polarity = 0;
  int flips = 0;
  for (int i = 0; i <= edge->samples; i++) {
    Crossing at = stroke_at(&edge->stroke, sample_share(i, edge->samples), 0);
    const Edgel *edgel = i == edge->samples || edge->repeated >> i & 1 ? NULL : edgel_on(edges, at);
    float polarity = edgel ? edgel->normal_x * at.normal_x + edgel->normal_y * at.normal_y : 0;
    if (polarity * last_polarity <= 0) {
      product *= 1 + run;
      edge->length += run;
      run = 0;
    }
    if (!edgel) continue;
    edge->found |= (Samples)1 << i;
    edge->squared_offsets += squared(crossing_offset(at, edgel), 0);
    run += exactness(at, edgel);
    flips += polarity * last_polarity < 0;
    last_polarity = polarity;
  }
  edge->runs = MIN(logf(product), MOST_FROM_RUNS);
  return flips;
}

// What an edge's runs add to those of the earlier edges that lie on the same line of the image.
static float runs_added(const Support *earlier, const EdgeSupport *edge) {
  const float apart = 2.5f;
  float others = 0;
  for (int at = 0; at < earlier->count; at++) {
    const EdgeSupport *other = &earlier->edges[at];
    if (fabsf(stroke_aside(&other->stroke, edge->stroke.start)) <= apart &&
        fabsf(stroke_aside(&other->stroke, stroke_at(&edge->stroke, 1, 0))) <= apart)
      others += other->runs;
  }
  return others ? logf(expf(others) + expf(edge->runs) - 1) - others : edge->runs;
}

static EdgeSupport support_of(const EdgeMap *edges, const Support *earlier, ProjectedEdge stroke) {
  int samples = MIN((int)ceilf(stroke.length / PIXELS_PER_SAMPLE), MOST_SAMPLES);
  EdgeSupport edge = {stroke, samples, 0, repeated_samples(earlier, &stroke, samples)};
  int flips = follow_runs(edges, &edge);
  if (!edge.found) return edge;
  edge.runs = runs_added(earlier, &edge);
  float through = overshoot_of(edges, &stroke, 0);
  if (through) through *= overshoot_of(edges, &stroke, 1);
  edge.trust = (1 - background_of(edges, &stroke, samples)) * (1 - through) /
               (float)MAX(flips - USUAL_FLIPS + 1, 1);
  return edge;
}

// One over the trace of a symmetric matrix's inverse, which is a little under its least eigenvalue.
static double least_spread(Axes rows) {
  Vector minors = vector_cross(rows.y, rows.z);
  double trace = minors.x + vector_cross(rows.z, rows.x).y + vector_cross(rows.x, rows.y).z;
  return trace > 1e-9 ? vector_dot(rows.x, minors) / trace : 0;
}

double support_find(const Overlay *overlay, Support *support) {
  support->runs = support->length = support->missed = support->count = 0;
  Axes spread = {0};
  double found = 0, squared_offsets = 0;
  for (int i = 0; i < overlay->chosen->count; i++) {
    ProjectedEdge stroke;
    if (!overlay_stroke(overlay, overlay->chosen->at[i], &stroke)) continue;
    EdgeSupport edge = support_of(overlay->scale->edges, support, stroke);
    support->edges[support->count++] = edge;
    support->runs += edge.trust * edge.runs;
    support->length += edge.trust * edge.length;
    support->missed += edge.samples - __builtin_popcountll(edge.found | edge.repeated);
    found += __builtin_popcountll(edge.found);
    squared_offsets += edge.squared_offsets;
    Vector along = vector_unit(vector_minus(stroke.to, stroke.from));
    Vector weighted = vector_times(along, edge.trust * edge.runs);
    spread = (Axes){vector_plus(spread.x, vector_times(weighted, along.x)),
                    vector_plus(spread.y, vector_times(weighted, along.y)),
                    vector_plus(spread.z, vector_times(weighted, along.z))};
  }
  support->depth = least_spread(spread);
  support->residual = found ? sqrt(squared_offsets / found) : ON_EDGE;
  return support->runs + support->depth + (support->length - support->missed) / 20;
}
