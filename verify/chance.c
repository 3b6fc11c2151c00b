#include "verify/chance.h"

double area_around(const Aligner *aligner, double least_error) {
  Spread scene = aligner->scene.spread;
  double per_area = 1 / (aligner->unit * aligner->unit);
  double covariance = spread_determinant(scene) * per_area * per_area;
  double whole =
      4 * M_PI * sqrt(covariance + (scene.xx + scene.yy) * per_area * least_error * least_error);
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

// The range of turns under which a view can lie within the scene. For a row, it is about the ratio
// of its width to its length. It is the whole circle once that is a quarter.
static double turns_within(const Aligner *aligner, double least_error) {
  Spread scene = aligner->scene.spread;
  double size = scene.xx + scene.yy, least = least_error * aligner->unit;
  double ratio = sqrt(spread_determinant(scene) + size * least * least) / size;
  return 2 * M_PI * fmin(ratio + 12 * ratio * ratio, 1);
}

static double log_pose_volume(int removed, double count, double area, double turns, double extent) {
  if (removed == 0) return 0;
  return log(count * area * (removed == 2 ? 1 : turns * (removed == 3 ? sqrt(extent) : extent)));
}

double chance_of_match(const Aligner *aligner, double least_error, size_t *best_count) {
  int removed = frame_dimensions(aligner->frame);
  double area = area_around(aligner, least_error), turns = turns_within(aligner, least_error),
         best = INFINITY;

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
    double residual = fmax(fit.residual, k * least_error * least_error);
    double score = log_product + log(product) +
                   log_pose_volume(removed, k, area, turns, fmax(fit.extent, 1)) +
                   half_dimensions * log(M_PI * residual);
    if (score < best) {
      best = score;
      *best_count = pair + 1;
    }
  }
  return best;
}
