#include "signal/wild.h"

static bool holds(const Feature *feature, double value) {
  return feature->x == value || feature->y == value;
}

// Whether the feature is far from those without the value. They must span an area, or one end of
// any thin figure would be far from the other.
static bool is_far_from_others(FeatureMap map, const Feature *feature, double value) {
  Spread others = spread_without(map, value);
  others.reach = WILD_RADII * spread_radius(others);
  return others.xx > 0 && others.yy > 0 && is_wild(others, feature);
}

// On a lattice, too, the extremes recur, but mostly among near features.
static Wild try_sentinel(const Scenes *scenes, size_t first, double value) {
  Wild wild = {0};
  size_t near = 0, far = 0;
  for (size_t scene = first; scene < scenes_count(scenes); scene++) {
    FeatureMap map = scenes_map(scenes, scene);
    const Feature *feature = NULL;
    size_t count = 0;
    for (int i = 0; i < map.count; i++)
      if (holds(&map.at[i], value) && !count++) feature = &map.at[i];
    if (!feature) continue;
    bool is_far = is_far_from_others(map, feature, value);
    *(is_far ? &far : &near) += count;
    if (is_far && !is_wild(spread_of(map), feature) && !wild.spoiled++)
      wild = (Wild){feature, scene, 1};
  }
  return far > MAX(near, 1U) ? wild : (Wild){0};
}

Wild scenes_find_sentinel(const Scenes *scenes, size_t first) {
  double least = INFINITY, most = -INFINITY;
  for (size_t i = first ? scenes->feature_ends.at[first - 1] : 0; i < scenes->features.count; i++) {
    const Feature *feature = &scenes->features.at[i];
    least = MIN(least, MIN(feature->x, feature->y));
    most = MAX(most, MAX(feature->x, feature->y));
  }
  Wild low = try_sentinel(scenes, first, least);
  return low.feature ? low : try_sentinel(scenes, first, most);
}

Wild scenes_find_wild(const Scenes *scenes, size_t first) {
  Wild sentinel = scenes_find_sentinel(scenes, first);
  for (size_t scene = first; !sentinel.feature && scene < scenes_count(scenes); scene++) {
    FeatureMap map = scenes_map(scenes, scene);
    Spread spread = spread_of(map);
    for (int i = 0; isfinite(spread.reach) && i < map.count; i++)
      if (is_wild(spread, &map.at[i])) return (Wild){&map.at[i], scene};
  }
  return sentinel;
}

void wild_describe(const Scenes *scenes, Wild wild, Job *job) {
  const Feature *feature = wild.feature, *read = &scenes->wild_row.feature;
  job_set_error(job,
                "%sthe feature of '%s' at (%g, %g) is far from the rest%s; if it stands for a "
                "missing value, delete such rows",
                feature->x == read->x && feature->y == read->y ? scenes->wild_row.place : "",
                names_at(&scenes->names, wild.scene), feature->x, feature->y,
                wild.spoiled ? ", and its coordinate recurs so often that it distorts sizes"
                             : ". Such features play no part in measuring sizes");
}

void wild_mention(const Scenes *scenes, Wild wild, Job *job) {
  if (!wild.feature) return;
  Job said = {0};
  wild_describe(scenes, wild, &said);
  job_notice(job, "%s", said.error);
}
