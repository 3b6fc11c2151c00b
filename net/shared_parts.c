#include "net/shared_parts.h"

#include "net/workers.h"

enum { MOST_VIEWS = 64, MOST_CHECKED = 32 };
static const Query QUERY = {7, 7};    // a view's own object, and six others
static const double MOST_WORK = 2e7;  // roughly in nanoseconds

// Whether the map has features in all four quadrants about the feature, but none at it.
static bool is_in_a_gap_of(FeatureMap map, Feature feature, double apart) {
  int quadrants = 0;
  for (const Feature *at = map.at; at < map.at + map.count; at++) {
    if (features_squared_distance(at, &feature) <= apart * apart) return false;
    quadrants |= 1 << (2 * (at->x > feature.x) + (at->y > feature.y));
  }
  return quadrants == 15;
}

static bool fills_a_gap_of(FeatureMap own, Similarity by, FeatureMap other, double apart) {
  for (int i = 0, sampled = MIN(own.count, MOST_CHECKED); i < sampled; i++)
    if (is_in_a_gap_of(other, similarity_move(by, own.at[i * own.count / sampled]), apart))
      return true;
  return false;
}

bool views_conflict(FeatureMap view, FeatureMap scene, DendexPose pose, double apart) {
  double c = cos(radians(pose.rotation)), s = sin(radians(pose.rotation));
  Similarity there = {c * pose.scale, s * pose.scale, pose.x, pose.y};
  Similarity back = {c / pose.scale, -s / pose.scale};
  Feature shift = similarity_move(back, feature_at(-pose.x, -pose.y));
  back.x = shift.x, back.y = shift.y;
  return fills_a_gap_of(view, there, scene, apart) &&
         fills_a_gap_of(scene, back, view, apart / pose.scale);
}

static void note_sharers(const Activity *activity, FeatureMap scene, Sharing *sharing) {
  const Net *net = activity->net;
  const Views *views = &net->verifier.views;
  double apart = net->shifter.tile * (net_gives(net, ZOOMS) ? spread_radius(spread_of(scene)) : 1);
  bool shares = false, conflicts = false;
  for (size_t i = 0; i < activity->findings.count; i++) {
    const Match *match = &activity->findings.at[i].match;
    if (!(match->log_false_alarms < LOG_BEYOND_DOUBT) ||
        !views_has_one_label(views, (size_t)match->view))
      continue;
    FeatureMap view = views_map(views, (size_t)match->view);
    if (match->pair_count >= (size_t)MIN(view.count, scene.count)) continue;
    shares = true;
    conflicts |= views_conflict(view, scene, match->pose, apart);
  }
  sharing->views++;
  sharing->sharing += shares;
  sharing->conflicting += conflicts;
}

static bool survey(void *context, size_t item, Activity *activity, Job *job) {
  (void)item;
  const Views *views = &activity->net->verifier.views;
  size_t count = views_count(views), sampled = MIN(count, (size_t)MOST_VIEWS);
  double work = 0;
  activity->matcher->regular = false;
  activity->matcher->log_limit = -INFINITY;
  for (size_t i = 0; i < sampled && work < MOST_WORK; i++) {
    size_t view = in_strided_sample(0, count, i);
    if (!views_has_one_label(views, view)) continue;
    FeatureMap scene = views_map(views, view);
    if (!net_recall(activity, (Scene){scene}, &QUERY, trial_of(activity->net, i), job))
      return false;
    note_sharers(activity, scene, context);
    work += recall_work(activity);
  }
  return true;
}

bool net_survey_parts(const Net *net, Sharing *sharing, Job *job) {
  return workers_run_once((Workers){net, &QUERY}, "learning chance", 1, survey, sharing, job);
}
