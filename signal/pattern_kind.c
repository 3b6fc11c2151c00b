#include "signal/pattern_kind.h"

#include "base/sort.h"

enum { SAMPLED = 16, PATCH = 12 };

static float apart(const Feature *a, const Feature *b) {
  return squared((float)(a->x - b->x), (float)(a->y - b->y));
}

// Lists the features nearest to a place, the nearest first. There is room for one more than `most`.
static size_t nearest_to(FeatureMap view, const Feature *place, size_t most, Feature *nearest) {
  size_t count = 0;
  for (const Feature *at = view.at; at < view.at + view.count; at++)
    count = keep_best(nearest, count, most, *at, apart(at, place) < apart(&other, place));
  return count;
}

static const Feature *sample_of(FeatureMap view, int number) {
  return &view.at[number * view.count / MIN(view.count, SAMPLED)];
}

// The share of features that lie between their two nearest neighbours, or 0 for a few or for
// straight rows.
static double share_between(FeatureMap view) {
  enum { FEWEST = 12 };
  Spread spread = spread_of(view);
  if (view.count < FEWEST || sqrt(spread_determinant(spread)) < 0.15 * (spread.xx + spread.yy))
    return 0;
  int sampled = MIN(view.count, SAMPLED), between = 0, in_line = 0;
  for (int i = 0; i < sampled; i++) {
    Feature near[4] = {0};
    nearest_to(view, sample_of(view, i), 3, near);
    // By the law of cosines, the angle at the feature is over 120 degrees.
    float first = apart(near, near + 1), second = apart(near, near + 2);
    between += apart(near + 1, near + 2) > first + second + sqrtf(first * second);
    double cross = (near[1].x - near->x) * (near[2].y - near->y) -
                   (near[1].y - near->y) * (near[2].x - near->x);
    in_line += cross * cross < 1e-5 * first * second;
  }
  return 2 * in_line >= sampled ? 0 : (double)between / sampled;
}

bool pattern_is_outline(FeatureMap view) { return share_between(view) > 0.66; }

// The shortest step from a feature to its nearest neighbour, over the mean.
static double evenness_of(FeatureMap view) {
  int sampled = MIN(view.count, SAMPLED);
  float least = INFINITY, sum = 0;
  for (int i = 0; i < sampled; i++) {
    Feature near[3] = {0};
    nearest_to(view, sample_of(view, i), 2, near);
    float step = sqrtf(apart(near, near + 1));
    least = fminf(least, step);
    sum += step;
  }
  return sum > 0 ? least * (float)sampled / sum : 0;
}

bool pattern_may_be_outline(FeatureMap view) {
  return share_between(view) > 0.49 && evenness_of(view) > 0.4;
}

// These were counted among patterns of twelve points, which pass for outlines most often.
double pattern_outline_rarity(FeatureMap view) {
  return share_between(view) > 0.8 ? 30000 : evenness_of(view) > 0.6 ? 2000 : 500;
}

// Two steps are equal if they differ by under 1% of the radius. Twelve scattered features have two
// pairs of equal steps about once in two hundred. A parallelogram makes two such pairs, which are
// counted as one by taking the midpoints of its diagonals.
static bool is_lattice(FeatureMap view, Spread spread) {
  Feature patch[PATCH + 1], middles[PATCH * (PATCH + 1) / 2];
  size_t count = nearest_to(view, &(Feature){spread.x, spread.y}, PATCH, patch), pairs = 0;
  double within = 0.005 * spread_radius(spread_of((FeatureMap){patch, (int)count}));
  int repeats = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j <= i; j++, pairs++) {
      middles[pairs] = feature_at((patch[i].x + patch[j].x) / 2, (patch[i].y + patch[j].y) / 2);
      for (size_t other = 0; other < pairs; other++)
        repeats += apart(&middles[pairs], &middles[other]) < within * within;
    }
  return repeats >= 2;
}

// Whether most features have another where the mirror that swaps two directions puts them.
static bool is_mirrored(FeatureMap view, Spread spread, const Feature *from, const Feature *to) {
  double turn =
      atan2(from->y - spread.y, from->x - spread.x) + atan2(to->y - spread.y, to->x - spread.x);
  Similarity mirror = {cos(turn), sin(turn), spread.x, spread.y};
  double within = 0.4 * spread_radius(spread) / sqrt(view.count);
  int sampled = MIN(view.count, SAMPLED), missed = 0;
  for (int i = 0; i < sampled && 5 * missed <= sampled; i++) {
    const Feature *own = sample_of(view, i);
    Feature image = similarity_move(mirror, feature_at(own->x - spread.x, spread.y - own->y)),
            near[2] = {0};
    nearest_to(view, &image, 1, near);
    missed += apart(near, &image) > within * within;
  }
  return 5 * missed <= sampled;
}

// A mirror takes the outermost feature to one of the few outermost.
bool pattern_is_symmetric(FeatureMap view) {
  enum { OUTERMOST = 4 };
  Spread spread = spread_of(view);
  Feature middle = {spread.x, spread.y}, outermost[OUTERMOST + 1];
  size_t count = 0;
  for (const Feature *at = view.at; at < view.at + view.count; at++)
    count =
        keep_best(outermost, count, OUTERMOST, *at, apart(at, &middle) > apart(&other, &middle));
  for (size_t i = 0; i < count; i++)
    if (is_mirrored(view, spread, outermost, &outermost[i])) return true;
  return false;
}

PatternKind pattern_kind_of(FeatureMap view) {
  if (view.count < 4) return PATTERN_SCATTERED;
  return pattern_is_outline(view)            ? PATTERN_OUTLINE
         : is_lattice(view, spread_of(view)) ? PATTERN_LATTICE
         : pattern_is_symmetric(view)        ? PATTERN_SYMMETRIC
                                             : PATTERN_SCATTERED;
}
