#include "verify/standard_figure.h"

#include <string.h>

static const double SQUARING = 0.2;
static const float FAR_AWAY = 1000, SURROUND = 0.3f;  // in the figure's RMS radius

static int sample_features(FeatureMap map, const uint16_t *chosen, int count, uint16_t *source) {
  int taken = 0, most = MIN(count, MOST_FIGURE_POINTS);
  Spread spread = spread_of(map);
  for (int i = 0; i < most; i++) {
    int at = i * count / most;
    source[taken] = chosen ? chosen[at] : (uint16_t)at;
    taken += map.at[source[taken]].strength > 0 && !is_wild(spread, &map.at[source[taken]]);
  }
  return taken;
}

void figure_take(StandardFigure *figure, FeatureMap map, const uint16_t *chosen, int count) {
  Feature features[MOST_FIGURE_POINTS];
  figure->count = sample_features(map, chosen, count, figure->source);
  figure->padded = (figure->count + LANES - 1) / LANES * LANES;
  for (int i = 0; i < figure->count; i++) features[i] = map.at[figure->source[i]];
  figure->framing = figure_standardize(features, (size_t)figure->count, SQUARING);
  for (int i = 0; i < figure->padded; i++) {
    Feature feature = i < figure->count ? features[i] : feature_at(FAR_AWAY, FAR_AWAY);
    bool oriented = !isnan(feature.angle);
    figure->x[i] = (float)feature.x;
    figure->y[i] = (float)feature.y;
    figure->along_x[i] = oriented ? (float)cos(radians(feature.angle)) : 0;
    figure->along_y[i] = oriented ? (float)sin(radians(feature.angle)) : 0;
    figure->type[i] = feature.type;
  }
}

VECTORISED static void survey(StandardFigure *figure) {
  float weights[MOST_FIGURE_POINTS] = {0};
  memset(figure->surround, 0, sizeof figure->surround);
  for (int other = 0; other < figure->count; other++) {
    float x = figure->x[other], y = figure->y[other];
#pragma omp simd
    for (int i = 0; i < figure->padded; i++) {
      float dx = (x - figure->x[i]) / SURROUND, dy = (y - figure->y[i]) / SURROUND;
      float weight = bell(squared(dx, dy) / 2);
      weights[i] += weight;
      figure->surround[0][i] += weight * dx;
      figure->surround[1][i] += weight * dy;
      figure->surround[2][i] += weight * (dx * dx - dy * dy) / 2;
      figure->surround[3][i] += weight * dx * dy;
    }
  }
  for (int moment = 0; moment < SURROUND_MOMENTS; moment++)
    for (int i = 0; i < figure->count; i++) figure->surround[moment][i] /= weights[i];
}

void figure_describe_surrounds(StandardFigure *figure) { survey(figure); }
