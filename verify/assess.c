// Here the scene's long segments are compared with the solid's edges. One that lies on no edge is a
// stray.
#include "verify/assess.h"

#include "verify/gaps.h"

// What segments there are about one edge.
typedef struct {
  float cover;      // 1 if a segment lies on it, and has the same ends
  float beside;     // the greatest share of it that a stray runs close alongside
  float crossed;    // 1 if a stray passes well across it
  float parallels;  // strays that run alongside most of it
} Company;

// A segment, as it lies about an edge.
typedef struct {
  float asides[2], alongs[2], overlap;
} Placed;

static Placed placed_about(const ProjectedEdge *stroke, Crossing a, Crossing b) {
  float one = stroke_along(stroke, a), other = stroke_along(stroke, b);
  return (Placed){{stroke_aside(stroke, a), stroke_aside(stroke, b)},
                  {one, other},
                  MIN(MAX(one, other), stroke->length) - MAX(MIN(one, other), 0)};
}

// False if the segment does not lie on the edge.
static bool note_on(const ProjectedEdge *stroke, Placed at, float length, Company *company) {
  if (MAX(fabsf(at.asides[0]), fabsf(at.asides[1])) > 3 ||
      at.overlap < 0.3f * MIN(length, stroke->length))
    return false;
  company->cover = MAX(company->cover, at.overlap / stroke->length * at.overlap / length);
  return true;
}

// Nothing behind a solid shows across its edges.
static void note_crossing(const ProjectedEdge *stroke, Placed at, float length, Company *company) {
  if (fabsf(at.asides[0] - at.asides[1]) < 0.3f * length) return;
  float share = at.asides[0] / (at.asides[0] - at.asides[1]);
  float along = at.alongs[0] + share * (at.alongs[1] - at.alongs[0]),
        past = MIN(share, 1 - share) * length;
  if (along >= 3 && along <= stroke->length - 3)
    company->crossed = MAX(company->crossed, CLAMP((past - 4) / 8, 0, 1));
}

static void note_stray(const ProjectedEdge *stroke, Placed at, float length, float radius,
                       Company *company) {
  note_crossing(stroke, at, length, company);
  if (fabsf(at.asides[0] - at.asides[1]) >= 0.15f * length) return;
  float apart = fabsf(at.asides[0] + at.asides[1]) / 2;
  float share = at.overlap / MAX(stroke->length, 20);
  if (apart < 0.6f * radius) company->beside = MAX(company->beside, share);
  if (apart < radius && share > 0.5f) company->parallels++;
}

static void find_company(const EdgeMap *map, const Support *support, FeatureMap segments,
                         float radius, Company *company) {
  float left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
  for (int i = 0; i < 2 * support->count; i++) {
    Crossing at = stroke_at(&support->edges[i / 2].stroke, (float)(i % 2), 0);
    left = MIN(left, at.x - radius / 2);
    right = MAX(right, at.x + radius / 2);
    top = MIN(top, at.y - radius / 2);
    bottom = MAX(bottom, at.y + radius / 2);
  }
  for (int end = 0; end + 1 < segments.count; end += 2) {
    const Feature *ends = segments.at + end;
    float length = (float)(ends->length / map->pixel);
    if (length < MAX(12, radius / 4)) continue;
    Crossing a = edges_place(map, ends[0].x, ends[0].y), b = edges_place(map, ends[1].x, ends[1].y);
    if (MAX(a.x, b.x) < left || MIN(a.x, b.x) > right || MAX(a.y, b.y) < top ||
        MIN(a.y, b.y) > bottom)
      continue;
    Placed placed[MOST_STROKES];
    bool stray = true;
    for (int i = 0; i < support->count; i++) {
      placed[i] = placed_about(&support->edges[i].stroke, a, b);
      stray &= !note_on(&support->edges[i].stroke, placed[i], length, &company[i]);
    }
    for (int i = 0; stray && i < support->count; i++)
      note_stray(&support->edges[i].stroke, placed[i], length, radius, &company[i]);
  }
}

// Whether the whole solid lies to one side of an edge.
static bool is_outermost(const Support *support, const ProjectedEdge *stroke) {
  float least = 0, most = 0;
  for (int i = 0; i < 2 * support->count; i++) {
    float aside = stroke_aside(stroke, stroke_at(&support->edges[i / 2].stroke, (float)(i % 2), 0));
    least = MIN(least, aside);
    most = MAX(most, aside);
  }
  return MIN(-least, most) < ON_EDGE;
}

// The share of an edge for which no earlier edge has spoken.
static float own_share(const EdgeSupport *edge) {
  return 1 - (float)__builtin_popcountll(edge->repeated) / (float)edge->samples;
}

static void weigh_company(const Support *support, const Trail *trails, const Company *company,
                          Cues *cues) {
  double edges = 0;
  for (int i = 0; i < support->count; i++) {
    const EdgeSupport *edge = &support->edges[i];
    float weight = MIN(edge->stroke.length / 20, 1);  // short edges say little
    edges += weight * own_share(edge);
    if (own_share(edge) > 0.5f) cues->lines += weight * squared(company[i].cover, 0);
    cues->displaced += squared(MAX(company[i].beside - trails[i].share, 0), 0);
    cues->crossed += company[i].crossed * trails[i].unseen;
    cues->repeats += edge->trust * edge->runs * company[i].parallels / (2 + company[i].parallels);
  }
  cues->lines /= fmax(edges, 1);
}

static double unseen_share_of_outline(const Support *support, const Trail *trails) {
  double unseen = 0, all = 0;
  for (int i = 0; i < support->count; i++) {
    const ProjectedEdge *stroke = &support->edges[i].stroke;
    if (!is_outermost(support, stroke)) continue;
    unseen += stroke->length * trails[i].unseen;
    all += stroke->length;
  }
  return unseen / fmax(all, 1);
}

// Points of the map, summed with weights.
typedef struct {
  float x, y, weight;
} Mass;

static void mass_add(Mass *mass, const EdgeSupport *edge, int sample) {
  Crossing at = stroke_at(&edge->stroke, sample_share(sample, edge->samples), 0);
  float weight = edge->stroke.length / (float)edge->samples;
  *mass = (Mass){mass->x + weight * at.x, mass->y + weight * at.y, mass->weight + weight};
}

// Poor contrast loses edges here and there. A smaller thing that passes for a part of the solid
// leaves all the rest unseen, on one side. This is the squared distance in pixels from the middle
// of the edges to the middle of their seen parts.
static float lopsidedness(const Support *support, const Trail *trails) {
  Mass whole = {0}, seen = {0};
  for (int i = 0; i < support->count; i++) {
    const EdgeSupport *edge = &support->edges[i];
    for (int sample = 0; sample < edge->samples; sample++) {
      if ((edge->repeated | trails[i].outside) >> sample & 1) continue;
      mass_add(&whole, edge, sample);
      if (trails[i].seen >> sample & 1) mass_add(&seen, edge, sample);
    }
  }
  return seen.weight > 0 ? squared(seen.x / seen.weight - whole.x / whole.weight,
                                   seen.y / seen.weight - whole.y / whole.weight)
                         : 0;
}

// How much the edgels of a line along one edge would count for the other. It is 1 if they are
// parallel.
static float alignment(const EdgeSupport *a, const EdgeSupport *b) {
  Crossing one = a->stroke.start, other = b->stroke.start;
  float sine = one.normal_x * other.normal_y - one.normal_y * other.normal_x;
  return expf(-squared(sine / SINE_SPREAD, 0) / 2);
}

// The runs that are left once the image's two fullest directions are set aside. Seen squarely from
// one side, a wedge is two rectangles, whose edges run three ways in space but show no depth.
static double runs_in_third_direction(const Support *support) {
  float left[MOST_STROKES], sum = 0;
  for (int i = 0; i < support->count; i++)
    left[i] = support->edges[i].trust * support->edges[i].runs;
  for (int direction = 0; direction < 2; direction++) {
    float most = 0;
    int fullest = 0;
    for (int i = 0; i < support->count; i++) {
      float along = 0;
      for (int j = 0; j < support->count; j++)
        along += left[j] * alignment(&support->edges[i], &support->edges[j]);
      if (along > most) most = along, fullest = i;
    }
    for (int j = 0; j < support->count; j++)
      left[j] *= 1 - alignment(&support->edges[fullest], &support->edges[j]);
  }
  for (int i = 0; i < support->count; i++) sum += left[i];
  return sum;
}

Cues cues_find(const Overlay *overlay, const Support *support, const Scale *scales,
               FeatureMap segments) {
  float radius = (float)overlay_footprint(overlay).pixels;
  Cues cues = {.runs = log1p(support->runs),
               .flatness = exp(-fmin(support->depth, runs_in_third_direction(support))),
               .residual = support->residual,
               .coarseness = (double)(overlay->scale - scales),
               .nearness = fabs(radius / overlay->scale->camera.fx)};
  Trail trails[MOST_STROKES];
  Company company[MOST_STROKES] = {0};
  gaps_find(overlay, support, scales, trails, &cues);
  find_company(overlay->scale->edges, support, segments, radius, company);
  weigh_company(support, trails, company, &cues);
  // A little of these is usual, since an edge may have no contrast. Much is not.
  cues.lost = pow(unseen_share_of_outline(support, trails), 2);
  cues.lopsided = lopsidedness(support, trails) / squared(MAX(radius, 1), 0);
  return cues;
}
