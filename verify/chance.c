#include "verify/chance.h"

// So many matched features are a row if their width is under this share of their length.
enum { SHORTEST_ROW = 5 };
static const double THINNEST = 0.05;

// The room that a spread of features fills, if none is taken to be thinner than the least error.
static Room room_of(double xx, double xy, double yy, double least_error) {
  double size = xx + yy, root = sqrt(fmax(xx * yy - xy * xy, 0) + size * least_error * least_error);
  // For a row, the range of turns is about the ratio of its width to its length. It is the whole
  // circle once that is a quarter.
  double ratio = root / size;
  return (Room){4 * M_PI * root, 2 * M_PI * fmin(ratio + 12 * ratio * ratio, 1)};
}

// The number of the scene's features in the strip that a row of them fills.
static int count_in_strip(const PackedFeatures *scene, Spread row, double least_error) {
  Similarity axes = spread_to_axes(row);
  double length = row.xx + row.yy,
         width = spread_determinant(row) / length + least_error * least_error;
  int count = 0;
  for (int i = 0; i < scene->count; i++) {
    Feature at = similarity_move(axes, feature_at(scene->x[i] - row.x, scene->y[i] - row.y));
    count += at.x * at.x < 4 * length && at.y * at.y < 9 * width;
  }
  return count;
}

Room room_around(const Aligner *aligner, double least_error) {
  const PackedFeatures *scene = &aligner->scene;
  double per_area = 1 / (aligner->unit * aligner->unit), count = (double)aligner->pair_count;
  Room whole = room_of(scene->spread.xx * per_area, scene->spread.xy * per_area,
                       scene->spread.yy * per_area, least_error);
  if (count < 2) return whole;
  Spread own = {0};
  for (size_t i = 0; i < aligner->pair_count; i++) {
    double x = scene->x[aligner->pairs[i].scene], y = scene->y[aligner->pairs[i].scene];
    own = (Spread){own.x + x, own.y + y, own.xx + x * x, own.xy + x * y, own.yy + y * y};
  }
  double x = own.x / count, y = own.y / count;
  own = (Spread){x, y, own.xx / count - x * x, own.xy / count - x * y, own.yy / count - y * y};
  double size = own.xx + own.yy;
  if (count >= SHORTEST_ROW && spread_determinant(own) < THINNEST * THINNEST * size * size) {
    Room row = room_of(own.xx, own.xy, own.yy, least_error);
    row.area *= scene->count / fmax(count_in_strip(scene, own, least_error), 1);
    if (row.area < whole.area) return row;
  }
  // The disc that the matched features would fill if they were spread evenly, with room to spare.
  double disc = fmax(2 * size * (count + 1) / (count - 1), 1);
  int inside = aligner_crowding(aligner, (float)x, (float)y, (float)sqrt(disc));
  return (Room){fmin(whole.area, M_PI * disc * scene->count / MAX(inside, 1)), whole.turns};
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

static double log_pose_volume(int removed, double count, double area, double turns, double extent) {
  if (removed == 0) return 0;
  return log(count * area * (removed == 2 ? 1 : turns * (removed == 3 ? sqrt(extent) : extent)));
}

double chance_of_match(const Aligner *aligner, double least_error, size_t *best_count) {
  int removed = frame_dimensions(aligner->frame);
  Room room = room_around(aligner, least_error);
  double area = room.area, turns = room.turns, best = INFINITY;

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
