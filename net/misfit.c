#include "net/misfit.h"

#include "net/recall.h"
#include "net/tile.h"
#include "signal/wild.h"

enum { FEWEST_SCENES = 5, TRIES_PER_SCENE = 4, MOST_TRIES = 200, MOST_FIXATIONS = 50000 };
// Each guess is tried on two scenes, and if either is detected, on more.
enum { GLIMPSED = 2, CHECKED = 8, SCALES = 29 };
// MATCH tolerates about half of this step.
static const double SCALE_STEP = 1.05;

typedef struct {
  const Scenes *scenes;
  Activity *activity;
  Features copy;
  size_t next;  // scene
  int tries_left, fixations_left;
} Trials;

static const Query QUERY = {.top = 1, .verified = 1};

// The signs that are changed. Without angles, only the first two differ.
typedef struct {
  float y, angle;
  const char *advice;
} Flip;

static const Flip FLIPS[] = {
    {1, 1, ""},
    {-1, -1,
     "mirrored. If y runs up in one of the tables and down in the other, change the sign of y, and "
     "of any angles"},
    {1, -1, "their angles turned the other way. Angles run from x towards y, so change their sign"},
    {-1, 1, "y ran the other way. Change the sign of y, but not of the angles"},
};

// Whether the present scene is detected once that scale and flip are undone.
static bool is_detected(Trials *trials, double scale, const Flip *flip) {
  const size_t prime = 2654435761;
  Activity *activity = trials->activity;
  FeatureMap map = scenes_map(trials->scenes, trials->next * prime % scenes_count(trials->scenes));
  activity->failed |= !features_copy(&trials->copy, &map);
  for (size_t i = 0; i < trials->copy.count; i++) {
    Feature *feature = &trials->copy.at[i];
    feature->x /= scale;
    feature->y /= flip->y * scale;
    feature->angle *= flip->angle;
  }
  net_recall(activity, (Scene){map}, &QUERY, (Trial){0}, activity->beat.job);
  trials->tries_left--;
  trials->fixations_left -= activity->fixations;
  return activity->findings.count && activity->findings.at[0].detected;
}

static bool fits(Trials *trials, double scale, const Flip *flip) {
  int detected = 0, tried = 0;
  for (; tried < (detected ? CHECKED : GLIMPSED) && trials->fixations_left > 0;
       tried++, trials->next++)
    // A symmetric object is detected either way, which shows nothing.
    detected += is_detected(trials, scale, flip) && !is_detected(trials, 1, FLIPS);
  return 2 * detected > CHECKED;
}

static void mention(double scale, const Flip *flip, Job *job) {
  if (scale == 1)
    job_notice(job, "most of these scenes are not detected, but they would be if %s", flip->advice);
  else
    job_notice(job,
               "most of these scenes are not detected, but they would be at another scale: they "
               "are about %.3g times the size of what was learned. Divide x and y by that or, for "
               "any size, train with shifter.frame=pair-scale%s%s",
               scale, flip > FLIPS ? ". They are also " : "", flip->advice);
}

// Clutter and occlusion change a scene's size too, so the guesses spread out from the sizes' ratio.
// Returns whether one fitted.
static bool guess(const Net *net, Trials *trials, double ratio, Job *job) {
  for (size_t i = 1; i < (net_has_trait(net, TRAIT_ANGLE) ? LENGTH(FLIPS) : 2); i++)
    if (fits(trials, 1, &FLIPS[i])) {
      mention(1, &FLIPS[i], job);
      return true;
    }
  for (int step = 0; isnormal(ratio) && step < 2 * SCALES && trials->tries_left > 0; step++) {
    int rung = (step / 2 + 1) / 2 * (step / 2 % 2 ? -1 : 1);
    double scale = ratio * pow(SCALE_STEP, rung);
    if (fabs(log(scale)) < log(SCALE_STEP) / 2 || !fits(trials, scale, &FLIPS[step % 2])) continue;
    mention(scale, &FLIPS[step % 2], job);
    return true;
  }
  return false;
}

bool net_mention_misfit(const Net *net, const Scenes *scenes, size_t detected, Job *job) {
  enum { LARGEST_SCENE = 200 };
  size_t count = scenes_count(scenes);
  if (!job->notice || 2 * detected >= count || scenes->pictures.count || net->viewing.placed)
    return true;
  wild_mention(scenes, scenes_find_sentinel(scenes, 0), job);
  double ratio =
      net_depends_on_size(net) ? size_of_scenes(scenes) / size_of_views(&net->verifier.views) : NAN;
  bool ok = true, explained = false;
  if (count >= FEWEST_SCENES && scenes->features.count <= LARGEST_SCENE * count) {
    Trials trials = {scenes, recall_activity(net, &QUERY, job),
                     .tries_left = (int)MIN(TRIES_PER_SCENE * count, (size_t)MOST_TRIES),
                     .fixations_left = MOST_FIXATIONS};
    explained = trials.activity && guess(net, &trials, ratio, job);
    ok = activity_check(trials.activity, job);
    activity_free(trials.activity);
    free(trials.copy.at);
  }
  if (ok && !explained && isnormal(ratio) && are_in_other_units(ratio, 1))
    job_notice(job,
               "these scenes are about %.3g times the size of what was learned; if they are in "
               "other units, convert them, or train with shifter.frame=pair-scale",
               ratio);
  return ok;
}
