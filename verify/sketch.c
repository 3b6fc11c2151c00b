#include "verify/sketch.h"

#include <string.h>

static const double SQUARING = 0.2;
static const float FAR_AWAY = 1000, SURROUND = 0.3f;  // in the figure's RMS radius

static int sample_features(FeatureMap map, const uint16_t *chosen, int count, uint16_t *source) {
  int taken = 0, most = MIN(count, MOST_SKETCHED);
  Spread spread = spread_of(map);
  for (int i = 0; i < most; i++) {
    int at = i * count / most;
    source[taken] = chosen ? chosen[at] : (uint16_t)at;
    taken += map.at[source[taken]].strength > 0 && !is_wild(spread, &map.at[source[taken]]);
  }
  return taken;
}

void sketch_draw(Sketch *sketch, FeatureMap map, const uint16_t *chosen, int count) {
  Feature features[MOST_SKETCHED];
  sketch->count = sample_features(map, chosen, count, sketch->source);
  sketch->padded = (sketch->count + LANES - 1) / LANES * LANES;
  for (int i = 0; i < sketch->count; i++) features[i] = map.at[sketch->source[i]];
  sketch->framing = figure_standardize(features, (size_t)sketch->count, SQUARING);
  for (int i = 0; i < sketch->padded; i++) {
    Feature feature = i < sketch->count ? features[i] : feature_at(FAR_AWAY, FAR_AWAY);
    bool oriented = !isnan(feature.angle);
    sketch->x[i] = (float)feature.x;
    sketch->y[i] = (float)feature.y;
    sketch->along_x[i] = oriented ? (float)cos(radians(feature.angle)) : 0;
    sketch->along_y[i] = oriented ? (float)sin(radians(feature.angle)) : 0;
    sketch->type[i] = feature.type;
  }
}

VECTORISED static void survey(Sketch *sketch) {
  float weights[MOST_SKETCHED] = {0};
  memset(sketch->surround, 0, sizeof sketch->surround);
  for (int other = 0; other < sketch->count; other++) {
    float x = sketch->x[other], y = sketch->y[other];
#pragma omp simd
    for (int i = 0; i < sketch->padded; i++) {
      float dx = (x - sketch->x[i]) / SURROUND, dy = (y - sketch->y[i]) / SURROUND;
      float weight = bell(squared(dx, dy) / 2);
      weights[i] += weight;
      sketch->surround[0][i] += weight * dx;
      sketch->surround[1][i] += weight * dy;
      sketch->surround[2][i] += weight * (dx * dx - dy * dy) / 2;
      sketch->surround[3][i] += weight * dx * dy;
    }
  }
  for (int moment = 0; moment < SURROUND_MOMENTS; moment++)
    for (int i = 0; i < sketch->count; i++) sketch->surround[moment][i] /= weights[i];
}

void sketch_survey(Sketch *sketch) { survey(sketch); }
