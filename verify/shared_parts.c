#include "verify/shared_parts.h"

#include "verify/matcher.h"

enum { SAMPLED = 32, EVERY_QUADRANT = 15 };

bool match_is_nearly_whole(const Views *views, const Match *match) {
  return 3 * match->pair_count >= 2 * (size_t)views_map(views, (size_t)match->view).count;
}

bool match_is_of_a_part(const Views *views, const Match *match) {
  return match->log_false_alarms < LOG_BEYOND_DOUBT &&
         views_has_one_label(views, (size_t)match->view) && !match_is_nearly_whole(views, match);
}

static bool is_missing_from(FeatureMap map, Feature feature, double apart) {
  int quadrants = 0;
  for (const Feature *at = map.at; at < map.at + map.count; at++) {
    if (features_squared_distance(at, &feature) <= apart * apart) return false;
    quadrants |= 1 << (2 * (at->x > feature.x) + (at->y > feature.y));
  }
  return quadrants == EVERY_QUADRANT;
}

static bool has_feature_missing_from(FeatureMap own, Similarity by, FeatureMap other,
                                     double apart) {
  for (int i = 0, sampled = MIN(own.count, SAMPLED); i < sampled; i++)
    if (is_missing_from(other, similarity_move(by, own.at[i * own.count / sampled]), apart))
      return true;
  return false;
}

bool views_conflict(FeatureMap view, FeatureMap scene, DendexPose pose, double apart) {
  double c = cos(radians(pose.rotation)), s = sin(radians(pose.rotation));
  Similarity there = {c * pose.scale, s * pose.scale, pose.x, pose.y};
  Similarity back = {c / pose.scale, -s / pose.scale};
  Feature shift = similarity_move(back, feature_at(-pose.x, -pose.y));
  back.x = shift.x, back.y = shift.y;
  return has_feature_missing_from(view, there, scene, apart) &&
         has_feature_missing_from(scene, back, view, apart / pose.scale);
}
