// Each projected edge is sampled for edgels that lie on it and run along it, and each of those
// counts by how exactly it fits. The evidence is a weighted sum.
//
// - A run of edgels of one polarity is mostly one coincidence. It gives log(1 + its length), and
// only
//   a little for the length itself.
// - Both are cut for what a pattern would give: for edgels a few pixels aside, for a line that goes
//   on past both ends, and for a polarity that keeps flipping, as on a chessboard.
// - Every sample has a cost, so missing edges count against.
// - So does a sample just past an edge's end, if the image's line goes on there.
// - The runs in the direction of space that has the fewest count again. Flat figures have none.
//
// A line of the image speaks only once, or a square would pass for a cube seen face on.
// docs/photographs.md says how the weights were fitted.
#include "verify/evidence.h"

enum { PIXELS_PER_SAMPLE = 2, MOST_SAMPLES = 40, USUAL_FLIPS = 4 };

static const float LENGTH_WORTH = 0.05f, SAMPLE_COST = 0.026f, OVERSHOOT_COST = 1.2f,
                   DEPTH_WORTH = 2;
static const float MOST_FROM_RUNS = 7;  // of one edge
// How far off an edgel may lie, and the deviations of its offset and of its angle's sine.
static const float ON_EDGE = 1.5f, OFFSET_SPREAD = 0.6f, SINE_SPREAD = 0.15f;
// A thin line has an edge on each side, about this far apart at most.
static const float SAME_LINE = 4;

// The edges that have found support so far, or the latest of very many.
typedef struct {
  ProjectedEdge strokes[128];
  size_t count;
} SupportedEdges;

static ALWAYS_INLINE bool has_edgel(const EdgeMap *edges, const ProjectedEdge *stroke, float share,
                                    float aside) {
  return edges_across(edges, stroke_at(stroke, share, aside), ON_EDGE, ALONG_COSINE);
}

static float background_of(const EdgeMap *edges, const ProjectedEdge *stroke, int samples) {
  static const float asides[] = {-8, 4.5f, -4.5f, 8};
  int hits = 0;
  for (int i = 0; i < samples; i++)
    hits += has_edgel(edges, stroke, sample_share(i, samples), asides[i % 4]);
  return (float)hits / (float)samples;
}

// The share of samples just past one end that find the line going on.
static float overshoot_of(const EdgeMap *edges, const ProjectedEdge *stroke, int end) {
  enum { SAMPLES = 4 };
  int hits = 0;
  for (int i = 0; i < SAMPLES; i++) {
    float beyond = (float)((i + 2) * PIXELS_PER_SAMPLE) / stroke->length;
    hits += has_edgel(edges, stroke, end ? 1 + beyond : -beyond, 0);
  }
  return (float)hits / SAMPLES;
}

// A bit for each sample that an earlier edge has already spoken for.
static uint64_t repeated_samples(const SupportedEdges *supported, const ProjectedEdge *stroke,
                                 int samples) {
  uint64_t repeated = 0;
  Crossing own = stroke->start;
  for (size_t at = 0; at < MIN(supported->count, LENGTH(supported->strokes)); at++) {
    const ProjectedEdge *other = &supported->strokes[at];
    if (fabsf(other->start.normal_x * own.normal_x + other->start.normal_y * own.normal_y) <
        ALONG_COSINE)
      continue;
    for (int i = 0; i < samples; i++)
      repeated |= (uint64_t)stroke_is_near(other, stroke_at(stroke, sample_share(i, samples), 0),
                                           SAME_LINE, 0)
                  << i;
  }
  return repeated;
}

static float exactness(Crossing at, const Edgel *edgel) {
  float sine = edgel->normal_x * at.normal_y - edgel->normal_y * at.normal_x;
  return expf(-squared(crossing_offset(at, edgel) / OFFSET_SPREAD, sine / SINE_SPREAD) / 2);
}

// The edgels along an edge.
typedef struct {
  float length;   // of all the runs
  float product;  // of 1 + each run's length
  int flips;      // of polarity
} Runs;

static Runs runs_along(const EdgeMap *edges, const ProjectedEdge *stroke, int samples,
                       uint64_t skipped) {
  Runs runs = {.product = 1};
  float run = 0, last_polarity = 0;
  for (int i = 0; i <= samples; i++) {
    Crossing at = stroke_at(stroke, sample_share(i, samples), 0);
    const Edgel *edgel =
        i == samples || skipped >> i & 1 ? NULL : edges_across(edges, at, ON_EDGE, ALONG_COSINE);
    float polarity = edgel ? edgel->normal_x * at.normal_x + edgel->normal_y * at.normal_y : 0;
    if (polarity * last_polarity <= 0) {
      runs.product *= 1 + run;
      runs.length += run;
      run = 0;
    }
    if (!edgel) continue;
    run += exactness(at, edgel);
    runs.flips += polarity * last_polarity < 0;
    last_polarity = polarity;
  }
  return runs;
}

typedef struct {
  float runs, length, cost;
} EdgeEvidence;

static EdgeEvidence weigh_edge(const EdgeMap *edges, const SupportedEdges *supported,
                               const ProjectedEdge *stroke) {
  int samples = MIN((int)ceilf(stroke->length / PIXELS_PER_SAMPLE), MOST_SAMPLES);
  uint64_t repeated = repeated_samples(supported, stroke, samples);
  Runs runs = runs_along(edges, stroke, samples, repeated);
  float before = overshoot_of(edges, stroke, 0), after = overshoot_of(edges, stroke, 1);
  float trust =
      runs.length ? (1 - background_of(edges, stroke, samples)) * (1 - before * after) : 0;
  trust /= (float)MAX(runs.flips - USUAL_FLIPS + 1, 1);
  float fresh = (float)(samples - __builtin_popcountll(repeated));
  return (EdgeEvidence){trust * MIN(logf(runs.product), MOST_FROM_RUNS), trust * runs.length,
                        SAMPLE_COST * fresh + OVERSHOOT_COST * (before + after)};
}

// One over the trace of a symmetric matrix's inverse, which is a little under its least eigenvalue.
static double least_spread(Axes rows) {
  Vector minors = vector_cross(rows.y, rows.z);
  double trace = minors.x + vector_cross(rows.z, rows.x).y + vector_cross(rows.x, rows.y).z;
  return trace > 1e-9 ? vector_dot(rows.x, minors) / trace : 0;
}

double evidence_for(const EdgeMap *edges, const Overlay *overlay) {
  double evidence = 0;
  Axes spread = {0};
  SupportedEdges supported;
  supported.count = 0;
  for (int edge = 0; edge < overlay->edge_count; edge++) {
    ProjectedEdge stroke;
    if (!overlay_stroke(overlay, edge, &stroke)) continue;
    EdgeEvidence own = weigh_edge(edges, &supported, &stroke);
    evidence += own.runs + LENGTH_WORTH * own.length - own.cost;
    if (own.runs > 1) supported.strokes[supported.count++ % LENGTH(supported.strokes)] = stroke;
    Vector along = vector_unit(vector_minus(stroke.to, stroke.from));
    Vector weighted = vector_times(along, own.runs);
    spread = (Axes){vector_plus(spread.x, vector_times(weighted, along.x)),
                    vector_plus(spread.y, vector_times(weighted, along.y)),
                    vector_plus(spread.z, vector_times(weighted, along.z))};
  }
  return evidence + DEPTH_WORTH * least_spread(spread);
}
