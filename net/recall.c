#include "net/recall.h"

#include "net/guidance.h"
#include "net/search.h"

static void drive_objects(Activity *activity, Volley volley) {
  const Search *search = activity->listener;
  if (!volley.count) return;
  activity->firings += volley.count;
  learn_drive(&activity->objects, volley);
  if (activity->recorder) recorder_hear(activity->recorder, volley);
  if (search->listen) search->listen(activity, volley);
}

Activity *recall_activity(const Net *net, const Query *query, Job *job) {
  bool probed = query->watch && watch_is_on(query->watch) && !query->learned_only;
  Seam seam = search_seam(query->search);
  Activity *activity = activity_new(net, probed ? FIRE_ALL : FIRE_KNOWN, drive_objects,
                                    (void *)net_variant(net, seam), job);
  if (!activity || !activity_equip(activity, seam) || !activity_equip_matcher(activity) ||
      (query->watch && !(activity->recorder = recorder_new(query->watch)))) {
    activity_free(activity);
    return NULL;
  }
  Traces *traces = activity_traces(activity);
  activity->dendrites->tile_trace = traces_find(traces, &tile_probe);
  activity->dendrites->branch_trace = traces_find(traces, &branch_probe);
  activity->objects = (Objects){&net->memory, query->priors};
  for (int pool = 0; pool < net->dendrites.pool_count; pool++)
    activity->objects.fineness[pool] =
        (float)(pool_scale(&net->dendrites, 0) / pool_scale(&net->dendrites, pool));
  activity->matcher->traces = traces;
  Chance chance = net_chance(net);
  activity->may_mistake_relatives = net_gives(net, POINTS | FREE_FIXATIONS | ALIGNMENT) &&
                                    chance.largest > (size_t)net->shifter.params.capacity;
  activity->matcher->calibration = chance.calibration;
  activity->matcher->regular = calibration_is_active(&activity->matcher->calibration);
  return activity;
}

double recall_work(const Activity *activity) {
  enum { PER_FIXATION = 2000, PER_FIRING = 100 };
  return (double)activity->matcher->work + PER_FIXATION * (activity->fixations + 1.0) +
         PER_FIRING * (double)activity->firings;
}

bool recall_is_sequence(const Net *net, bool searching) {
  const Search *search = net_variant(net, search_seam(searching));
  return search->is_sequence && search->is_sequence(net_own(net, search_seam(searching)));
}

bool recall_mention_limits(const Net *net, bool searching, Job *job) {
  const Search *search = net_variant(net, search_seam(searching));
  return !job->notice || !search->mention_limits ||
         search->mention_limits(net, net_own(net, search_seam(searching)), job);
}

// Calls MATCH, and gives the verdict.
static Finding judge(Activity *activity, Hypothesis *hypothesis) {
  const Matcher *matcher = net_variant(activity->net, SEAM_MATCHER);
  hypothesis->seen = attention_configuration(&activity->attention, &hypothesis->witness);
  hypothesis->log_limit = activity->matcher->log_limit - hypothesis->log_caution;
  activity->match_calls++;
  Finding finding = finding_of(hypothesis);
  finding.match = matcher->match(activity->matcher, hypothesis);
  finding.log_false_alarms =
      match_verdict(activity->matcher, &finding.match, hypothesis->log_caution);
  finding.detected = finding.log_false_alarms < activity->matcher->log_limit;
  return finding;
}

// The one loop. A search that hears of one hypothesis may withdraw the rest of the agenda.
static void recall(Activity *activity, const Search *search) {
  activity->agenda.count = activity->judged = activity->firings = 0;
  search_reset(activity);
  search->begin(activity);
  while (!activity->failed && heartbeat(&activity->beat, 500)) {
    if (activity->judged < activity->agenda.count) {
      Hypothesis hypothesis = activity->agenda.at[activity->judged++];
      search->hear(activity, &hypothesis, judge(activity, &hypothesis));
      continue;
    }
    activity->agenda.count = activity->judged = 0;
    if (learn_read(&activity->objects)) {
      if (activity->recorder)
        recorder_see_objects(activity->recorder, activity->net, &activity->objects);
      if (search->watch) search->watch(activity);
    } else if (!search->proceed(activity)) {
      return;
    }
  }
}

// A cue is a prior of 0 on every other object.
static void recall_cued(Activity *activity, uint32_t object) {
  const float *priors = activity->objects.priors;
  if (!activity->cued_priors)
    activity->cued_priors = calloc(net_object_count(activity->net), sizeof(float));
  if ((activity->failed |= !activity->cued_priors)) return;
  activity->cued_priors[object] = priors ? priors[object] : 1;
  activity->objects.priors = activity->cued_priors;
  recall(activity, activity->listener);
  activity->objects.priors = priors;
  activity->cued_priors[object] = 0;
}

bool net_recall(Activity *activity, Scene scene, const Query *query, Trial trial, Job *job) {
  const Net *net = activity->net;
  if (!look_at(&activity->look, net_vision(net), scene, &activity->percept, job)) return false;
  if (activity->recorder) recorder_see_features(activity->recorder, activity->percept.given);
  activity->query = query;
  activity->time = NAN;
  activity_begin(activity, trial);
  guide_attention(activity);
  activity_begin_matching(activity);
  if (!activity->failed && query->cue.kind == CUE_OBJECT)
    recall_cued(activity, query->cue.object);
  else if (!activity->failed)
    recall(activity, activity->listener);
  if (activity->recorder) recorder_end_trial(activity->recorder, &net->dendrites);
  return true;
}
