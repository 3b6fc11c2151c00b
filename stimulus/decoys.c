#include "stimulus/decoys.h"

#include "base/sort.h"
#include "stimulus/warp.h"

enum { TRIES_PER_FEATURE = 40, MOST_RECOMBINED = 256 };

bool decoy_mirror(FeatureMap view, Features *decoy) {
  double middle = spread_of(view).x;
  if (!features_copy(decoy, &view)) return false;
  for (Feature *feature = decoy->at; feature < decoy->at + decoy->count; feature++) {
    feature->x = 2 * middle - feature->x;
    feature->angle = 180 - feature->angle;
  }
  return true;
}

// Whether a feature's two nearest neighbours lie on opposite sides of it.
static bool is_between_neighbours(FeatureMap view, const Feature *own) {
  Feature steps[3];
  size_t count = 0;
  for (const Feature *at = view.at; at < view.at + view.count; at++) {
    Feature step = feature_at(at->x - own->x, at->y - own->y);
    if (at != own)
      count = keep_best(steps, count, 2, step, hypot(step.x, step.y) < hypot(other.x, other.y));
  }
  return count == 2 && steps[0].x * steps[1].x + steps[0].y * steps[1].y <
                           -0.5 * hypot(steps[0].x, steps[0].y) * hypot(steps[1].x, steps[1].y);
}

// Most of an outline's features are between their neighbours, and it is not a straight row.
static bool is_outline(FeatureMap view) {
  enum { FEWEST = 12, SAMPLED = 64 };
  Spread spread = spread_of(view);
  int sampled = MIN(view.count, SAMPLED), between = 0;
  for (int i = 0; i < sampled; i++)
    between += is_between_neighbours(view, &view.at[i * view.count / sampled]);
  return view.count >= FEWEST && 3 * between >= 2 * sampled &&
         sqrt(spread_determinant(spread)) > 0.15 * (spread.xx + spread.yy);
}

bool decoy_bend(FeatureMap view, Random *random, Features *decoy) {
  static const Warping BENDING = {.stretch = 0.08, .bend = 0.1};
  decoy->count = 0;
  if (!is_outline(view)) return true;
  if (!features_copy(decoy, &view)) return false;
  warp_features(&BENDING, random_bits(random), 1, decoy->at, decoy->count);
  return true;
}

// A rectangle along the view's principal axes.
typedef struct {
  Similarity to_axes;
  double least[2], most[2];
} Extent;

// The ends of a sample fall short of those of the range that it was drawn from.
static Extent extent_of(FeatureMap view, double margin) {
  Spread spread = spread_of(view);
  double turn = atan2(2 * spread.xy, spread.xx - spread.yy) / 2;
  Extent extent = {{cos(turn), -sin(turn)}, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (int i = 0; i < view.count; i++) {
    Feature turned = similarity_move(extent.to_axes, view.at[i]);
    for (int axis = 0; axis < 2 && !is_wild(spread, &view.at[i]); axis++) {
      extent.least[axis] = fmin(extent.least[axis], axis ? turned.y : turned.x);
      extent.most[axis] = fmax(extent.most[axis], axis ? turned.y : turned.x);
    }
  }
  for (int axis = 0; axis < 2; axis++) {
    double shortfall = margin + (extent.most[axis] - extent.least[axis]) / (view.count + 1);
    extent.least[axis] -= shortfall;
    extent.most[axis] += shortfall;
  }
  return extent;
}

static bool is_inside(const Extent *extent, Feature feature) {
  Feature turned = similarity_move(extent->to_axes, feature);
  return turned.x >= extent->least[0] && turned.x <= extent->most[0] &&
         turned.y >= extent->least[1] && turned.y <= extent->most[1];
}

static bool is_clear_of(FeatureMap map, Feature feature, double apart) {
  bool clear = true;
  for (int i = 0; i < map.count; i++)
    clear &=
        squared((float)(map.at[i].x - feature.x), (float)(map.at[i].y - feature.y)) > apart * apart;
  return clear;
}

bool decoy_recombine(FeatureMap view, double apart, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  decoy->count = 0;
  if (count > MOST_RECOMBINED) return true;
  Extent extent = extent_of(view, apart);
  for (size_t tries = 0; decoy->count < count && tries < TRIES_PER_FEATURE * count; tries++) {
    Feature moved = view.at[random_below(random, count)];
    const Feature *from = &view.at[random_below(random, count)],
                  *to = &view.at[random_below(random, count)];
    moved.x += to->x - from->x;
    moved.y += to->y - from->y;
    if (is_inside(&extent, moved) && is_clear_of(view, moved, apart) &&
        is_clear_of((FeatureMap){decoy->at, (int)decoy->count}, moved, apart) &&
        !list_push(decoy, moved))
      return false;
  }
  if (decoy->count < count) decoy->count = 0;
  return true;
}
