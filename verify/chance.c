#include "verify/chance.h"

// Exact copies would otherwise be infinitely unlikely. In tolerances, for each feature.
static const double LEAST_ERROR = 0.02;

// The area that the scene's features would fill at their density around the match. One far feature
// must not make a crowd look sparse, nor a line of features look like a disc.
static double area_around(const Aligner *aligner) {
  Spread scene = aligner->scene.spread;
  double per_area = 1 / (aligner->unit * aligner->unit);
  double covariance = fmax(scene.xx * scene.yy - scene.xy * scene.xy, 0) * per_area * per_area;
  double whole =
      4 * M_PI * sqrt(covariance + (scene.xx + scene.yy) * per_area * LEAST_ERROR * LEAST_ERROR);
  Moments matched = {0};
  for (size_t i = 0; i < aligner->pair_count; i++)
    moments_add(&matched, aligner, aligner->pairs[i]);
  if (matched.count < 2) return whole;
  // The disc that the matched features would fill if they were spread evenly, with room to spare.
  double x = matched.qx / matched.count, y = matched.qy / matched.count;
  double disc = fmax(
      2 * (matched.qq / matched.count - x * x - y * y) * (matched.count + 1) / (matched.count - 1),
      1);
  int inside = aligner_crowding(aligner, (float)x, (float)y, (float)sqrt(disc));
  return fmin(whole, M_PI * disc * aligner->scene.count / MAX(inside, 1));
}

// The number of the scene's features that could have taken the place of the one in a pair.
static int rivals_of(const Aligner *aligner, size_t pair) {
  const PackedFeatures *scene = &aligner->scene;
  if (!aligner->typed) return scene->count - (int)pair;
  uint32_t type = scene->type[aligner->pairs[pair].scene];
  int rivals = 0;
  for (int i = 0; i < scene->count; i++) rivals += scene->type[i] == type;
  for (size_t i = 0; i < pair; i++) rivals -= scene->type[aligner->pairs[i].scene] == type;
  return rivals;
}

static double log_pose_volume(int removed, double count, double area, double extent) {
  if (removed == 0) return 0;
  return log(count * area * (removed == 2 ? 1 : 2 * M_PI * (removed == 3 ? sqrt(extent) : extent)));
}

double chance_of_match(const Aligner *aligner, size_t *best_count) {
  int removed = frame_dimensions(aligner->frame);
  double area = area_around(aligner), best = INFINITY;

  // The factors that grow one feature at a time, folded into a logarithm before they overflow.
  double product = removed == 3 ? M_2_SQRTPI / 2 : 1, log_product = 0;
  Moments moments = {0};
  *best_count = 0;
  for (size_t pair = 0; pair < aligner->pair_count; pair++) {
    double k = (double)pair + 1, half_dimensions = k - removed / 2.0;
    product *= (aligner->model.count - k + 1) * rivals_of(aligner, pair) /
               (k * area * (half_dimensions > 0 ? half_dimensions : 1));
    if (product < 1e-200 || product > 1e200) {
      log_product += log(product);
      product = 1;
    }
    moments_add(&moments, aligner, aligner->pairs[pair]);
    // Stray pairs are few and come last, so the first half need not be scored.
    if (half_dimensions <= 0 || 2 * (pair + 1) <= aligner->pair_count) continue;
    Fit fit = moments_fit(&moments, aligner);
    double residual = fmax(fit.residual, k * LEAST_ERROR * LEAST_ERROR);
    double score = log_product + log(product) +
                   log_pose_volume(removed, k, area, fmax(fit.extent, 1)) +
                   half_dimensions * log(M_PI * residual);
    if (score < best) {
      best = score;
      *best_count = pair + 1;
    }
  }
  return best;
}
