#include "verify/overlay.h"

Footprint overlay_footprint(const Overlay *overlay) {
  int count = 2 * overlay->chosen->count;
  Vector origin = overlay->places[0], sum = {0};
  double squares = 0;
  for (int i = 0; i < count; i++) {
    Vector at = vector_minus(overlay_end(overlay, i), origin);
    sum = vector_plus(sum, at);
    squares += vector_dot(at, at);
  }
  Vector mean = vector_times(sum, 1.0 / count), middle = vector_plus(origin, mean);
  Vector seen = pose3d_apply(&overlay->pose, middle);
  double radius = sqrt(squares / count - vector_dot(mean, mean));
  return (Footprint){middle, vector_unit(seen), radius,
                     overlay->scale->camera.fx * radius / seen.z};
}

// Weighted sums over the edgels that draw one edge: their shares of its length, and their offsets.
typedef struct {
  float weight, share, shares, offset, both;
} Pull;

static void pull_add(Pull *pull, float share, float offset, float reach) {
  float weight = 1 / (1 + squared(2 * offset / reach, 0));
  pull->weight += weight;
  pull->share += weight * share;
  pull->shares += weight * share * share;
  pull->offset += weight * offset;
  pull->both += weight * share * offset;
}

// An edge stays straight, so two points of the line through the edgels pull just as they all do.
static void pull_stroke(const Pull *pull, const ProjectedEdge *stroke, PoseStep *step) {
  if (!pull->weight) return;
  float middle = pull->share / pull->weight, offset = pull->offset / pull->weight;
  float spread = sqrtf(MAX(pull->shares / pull->weight - middle * middle, 1e-6f));
  float lean = (pull->both / pull->weight - middle * offset) / spread;
  for (int side = -1; side <= 1; side += 2) {
    float share = middle + (float)side * spread;
    pose_step_add(step, stroke_point(stroke, share),
                  stroke_at(stroke, share, offset + (float)side * lean), pull->weight / 2);
  }
}

bool overlay_snap(const EdgeMap *edges, Overlay *overlay, Vector pivot, float reach) {
  enum { PIXELS_PER_SAMPLE = 4, MOST_SAMPLES = 16 };
  const float least_share = 0.35f;
  PoseStep step = pose_step_about(overlay, pivot);
  int hits = 0, tried = 0;
  for (int edge = 0; edge < overlay->chosen->count; edge++) {
    ProjectedEdge stroke;
    if (!overlay_stroke(overlay, overlay->chosen->at[edge], &stroke)) continue;
    int samples = MIN((int)stroke.length / PIXELS_PER_SAMPLE, MOST_SAMPLES);
    Pull pull = {0};
    for (int i = 0; i < samples; i++) {
      Crossing at = stroke_at(&stroke, sample_share(i, samples), 0);
      const Edgel *edgel = edges_across(edges, at, reach, ALONG_COSINE);
      if (edgel) pull_add(&pull, sample_share(i, samples), crossing_offset(at, edgel), reach);
      hits += edgel != NULL;
    }
    tried += samples;
    pull_stroke(&pull, &stroke, &step);
  }
  return (float)hits >= least_share * (float)tried && pose_step_take(&step);
}
