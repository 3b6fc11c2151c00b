#include "net/recall.h"

#include "net/ranking.h"
#include "net/rerank.h"

static void drive_objects(Activity *activity, Volley volley) {
  learn_drive(&activity->objects, volley);
  if (activity->recorder) recorder_hear(activity->recorder, volley);
}

static void drive_and_propose(Activity *activity, Volley volley) {
  drive_objects(activity, volley);
  ranking_hear(activity, volley);
}

static bool start_recording(Activity *activity, const Query *query) {
  Recorder *recorder = activity->recorder = recorder_new(query->watch);
  if (!recorder) return false;
  activity->branches->tile_trace = recorder_trace(recorder, &tile_probe);
  activity->branches->branch_trace = recorder_trace(recorder, &branch_probe);
  return true;
}

Activity *recall_activity(const Net *net, const Query *query) {
  bool probed = query->watch && watch_is_on(query->watch) && !query->learned_only;
  Activity *activity =
      activity_new(net, &net->memory.matrix.units, probed ? FIRE_ALL : FIRE_KNOWN,
                   shifter_sees_chains(&net->shifter) ? drive_and_propose : drive_objects, NULL);
  if (!activity) return NULL;
  activity->objects.priors = query->priors;
  bool ok = net->verifier.params.match != MATCH_ELASTIC ||
            (activity->elastic = elastic_new(&net->elastic));
  if (ok && (!query->watch || start_recording(activity, query))) return activity;
  activity_free(activity);
  return NULL;
}

static SceneStatistics statistics_of(const Activity *activity) {
  const Retina *retina = &activity->attention.retina;
  double radius = retina->radius / retina->grain, log_strength = 0;
  for (int i = 0; i < retina->points.count; i++) log_strength += retina->points.log_strength[i];
  return (SceneStatistics){
      retina->points.count, 2 * M_PI * radius * radius, log_strength / MAX(retina->points.count, 1),
      (double)matrix_rows(&activity->net->memory.matrix) / activity->net->dendrites.pool_count};
}

void recall_reset(Activity *activity, size_t top) {
  objects_reset(&activity->objects, top, activity->trial);
  dendrites_chance(&activity->net->dendrites, statistics_of(activity),
                   activity->objects.log_chance);
  activity->failed |= activity->objects.failed;
  activity->branches->useful_size = activity->net->dendrites.smallest;
  activity->branches->log_faintest = -INFINITY;
}

// Tells the dendrites which branches can no longer reach the top. Adding a feature never raises an
// activation, unless features are stronger than 1 or tiles are noisy.
static void raise_the_bar(Activity *activity) {
  const Dendrites *dendrites = &activity->net->dendrites;
  Branches *branches = activity->branches;
  if (activity->attention.log_strongest > 0 || dendrites->params.noise > 0) return;
  branches->useful_size = dendrites->largest;
  branches->log_faintest = 0;
  for (int pool = 0; pool < dendrites->pool_count; pool++) {
    float faintest = objects_faintest(&activity->objects, pool);
    if (faintest > 0) continue;
    branches->useful_size = MIN(branches->useful_size, pool_size(dendrites, pool));
    branches->log_faintest = MIN(branches->log_faintest, faintest);
  }
}

bool recall_fixate(Activity *activity) {
  int64_t limit = activity->net->search.fixations;
  return (!limit || activity->fixations < limit) && activity_fixate(activity);
}

bool recall_read(Activity *activity) {
  if (!learn_read(&activity->objects)) return false;
  if (activity->recorder) recorder_see_objects(activity->recorder, &activity->objects);
  return true;
}

Finding recall_finding(Activity *activity, const Hypothesis *hypothesis) {
  return (Finding){hypothesis->object, hypothesis->output, hypothesis->witness,
                   attention_configuration(&activity->attention, &hypothesis->witness), NO_MATCH};
}

void recall_verify(Activity *activity, Finding *finding, Links links, double false_alarms) {
  double log_limit = log(false_alarms);
  activity->match_calls++;
  if (!heartbeat(&activity->beat, activity->elastic ? 1 << 18 : 1000)) return;
  finding->match = activity->elastic
                       ? elastic_match(activity->elastic, &activity->matcher, finding->object)
                       : verify_match(&activity->matcher, finding->object, &finding->configuration,
                                      links, log_limit);
  finding->detected = finding->match.log_false_alarms < log_limit;
}

// Whether the network has no way to choose between two findings, so that MATCH must.
static bool are_tied(const Net *net, const Finding *a, const Finding *b) {
  return a->score == b->score &&
         (net->memory.params.rule == RULE_STRICT || a->witness.unit == b->witness.unit);
}

static void add_finding(Activity *activity, Finding finding) {
  if (!list_push(&activity->findings, finding)) {
    activity->failed = true;
    return;
  }
  Finding *all = activity->findings.at;
  for (size_t at = activity->findings.count - 1;
       at > 0 && are_tied(activity->net, &all[at - 1], &all[at]) &&
       all[at].match.log_false_alarms < all[at - 1].match.log_false_alarms;
       at--)
    SWAP(all[at - 1], all[at]);
}

// The strict rule sends every candidate to MATCH (section 3).
static void decide(Activity *activity, const Query *query) {
  const Net *net = activity->net;
  Objects *objects = &activity->objects;
  bool strict = net->memory.params.rule == RULE_STRICT;
  objects_rank(objects, strict ? objects->active.count : query->top + MOST_RIVALS);
  size_t last_verified = 0;
  for (size_t rank = 0; rank < objects->ranking.count && !activity->failed; rank++) {
    const Hypothesis *hypothesis = &objects->active.at[objects->ranking.at[rank]];
    Finding rival = {.score = hypothesis->output, .witness = hypothesis->witness};
    bool verified = strict || rank < query->verified ||
                    (rank && rank < query->verified + MOST_RIVALS &&
                     are_tied(net, &activity->findings.at[last_verified], &rival));
    if (!verified && rank >= query->top) break;
    Finding finding = recall_finding(activity, hypothesis);
    if (verified) {
      recall_verify(activity, &finding, ALL_VIEWS, net->verifier.params.false_alarms);
      last_verified = rank;
    }
    add_finding(activity, finding);
  }
  activity->findings.count = MIN(activity->findings.count, query->top);
}

// A recorder is to see everything, so it turns the shortcuts off.
void recall_full_pass(Activity *activity, const Query *query) {
  recall_reset(activity, activity->recorder ? 0 : query->top);
  while (recall_fixate(activity))
    while (recall_read(activity))
      if (activity->objects.top && activity->objects.risen.count) raise_the_bar(activity);
  decide(activity, query);
}

static bool begin_matching(Activity *activity) {
  const Net *net = activity->net;
  matcher_begin(&activity->matcher, &net->verifier, net->shifter.params.frame,
                retina_sight(&activity->attention.retina));
  if (activity->attention.drawing && !activity->matcher.failed)
    matcher_see_drawing(&activity->matcher, &activity->drawing, net->shifter.params.gap);
  if (activity->elastic)
    elastic_see(activity->elastic, activity->known, retina_sight(&activity->attention.retina));
  return !activity->matcher.failed;
}

void net_recall(Activity *activity, FeatureMap scene, const Query *query, Trial trial) {
  const Net *net = activity->net;
  if (activity->recorder) recorder_see_features(activity->recorder, scene);
  activity_begin(activity, scene, trial);
  if (activity->failed) return;
  if (activity->attention.chains)
    ranking_recall(activity, query);
  else if (begin_matching(activity))
    (!query->search      ? recall_full_pass
     : activity->elastic ? net_rerank
                         : net_search)(activity, query);
  if (activity->recorder) recorder_end_trial(activity->recorder, &net->dendrites);
}

bool net_recall_scene(Activity *activity, const Scenes *scenes, size_t scene, const Query *query,
                      Job *job) {
  const Net *net = activity->net;
  FeatureMap map;
  if (!scenes_look(scenes, scene, &net->vision, &activity->percept, &map, job)) return false;
  activity->camera = scenes->camera;
  net_recall(activity, map, query, (Trial){(uint64_t)net->seed, scene});
  return true;
}
