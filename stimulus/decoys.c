#include "stimulus/decoys.h"

#include "stimulus/warp.h"

bool decoy_mirror(FeatureMap view, Features *decoy) {
  double middle = spread_of(view).x;
  if (!features_copy(decoy, &view)) return false;
  for (Feature *feature = decoy->at; feature < decoy->at + decoy->count; feature++) {
    feature->x = 2 * middle - feature->x;
    feature->angle = 180 - feature->angle;
  }
  return true;
}

bool decoy_bend(FeatureMap view, Random *random, Features *decoy) {
  static const Warping BENDING = {.stretch = 0.08, .bend = 0.1};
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
  Extent extent = {spread_to_axes(spread), {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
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

bool map_has_room(FeatureMap map, Feature feature, double apart) {
  bool clear = true;
  for (int i = 0; i < map.count; i++)
    clear &=
        squared((float)(map.at[i].x - feature.x), (float)(map.at[i].y - feature.y)) > apart * apart;
  return clear;
}

bool decoy_has_room(const Features *decoy, Feature feature, double apart) {
  return map_has_room((FeatureMap){decoy->at, (int)decoy->count}, feature, apart);
}

// The numbers of three features, a, b and c, that make a + b - c.
typedef struct {
  uint8_t at[3];
} Recipe;

// Two recipes that differ in only one feature would copy a step of the view, and so its identity.
static bool is_new(const Recipe *first, const Recipe *own) {
  for (const Recipe *other = first; other < own; other++)
    for (int swap = 0; swap < 2; swap++)
      if ((own->at[0] == other->at[swap]) + (own->at[1] == other->at[!swap]) +
              (own->at[2] == other->at[2]) >
          1)
        return false;
  return true;
}

bool decoy_recombine(FeatureMap view, double apart, Random *random, Features *decoy) {
  size_t count = (size_t)view.count;
  decoy->count = 0;
  if (count > MOST_REARRANGED) return true;
  Extent extent = extent_of(view, apart);
  Recipe recipes[MOST_REARRANGED];
  for (size_t tries = 0; decoy->count < count && tries < TRIES_PER_FEATURE * count; tries++) {
    Recipe *recipe = &recipes[decoy->count];
    for (int i = 0; i < 3; i++) recipe->at[i] = (uint8_t)random_below(random, count);
    Feature moved = view.at[recipe->at[0]];
    moved.x += view.at[recipe->at[1]].x - view.at[recipe->at[2]].x;
    moved.y += view.at[recipe->at[1]].y - view.at[recipe->at[2]].y;
    if (is_inside(&extent, moved) && is_new(recipes, recipe) && map_has_room(view, moved, apart) &&
        decoy_has_room(decoy, moved, apart) && !list_push(decoy, moved))
      return false;
  }
  if (decoy->count < count) decoy->count = 0;
  return true;
}

bool decoy_pool(const FeatureMap *views, size_t count, double apart, Random *random,
                Features *decoy) {
  size_t wanted = (size_t)views[random_below(random, count)].count;
  decoy->count = 0;
  size_t from_each = wanted > count ? 2 : 1;
  if (wanted > MIN(from_each * count, MOST_REARRANGED)) return true;
  size_t sources[MOST_REARRANGED];
  for (size_t tries = 0, misses = 0; decoy->count < wanted && tries < TRIES_PER_FEATURE * wanted;
       tries++) {
    size_t source = sources[decoy->count] = random_below(random, count), used = 0;
    for (size_t i = 0; i < decoy->count; i++) used += sources[i] == source;
    FeatureMap view = views[source];
    if (!view.count || used == from_each) continue;
    bool own_place = misses < 2 && decoy->count < (size_t)view.count;
    Feature drawn = view.at[own_place ? decoy->count : random_below(random, (size_t)view.count)];
    misses = decoy_has_room(decoy, drawn, apart) ? 0 : misses + 1;
    if (!misses && !list_push(decoy, drawn)) return false;
  }
  if (decoy->count < wanted) decoy->count = 0;
  return true;
}
