#include "net/activity.h"

#include "signal/figure.h"

void *activity_equip(Activity *activity, Seam seam) {
  const Stage *variant = net_variant(activity->net, seam);
  return activity->scratch[seam] = calloc(1, variant->scratch_size + 1);
}

bool activity_equip_matcher(Activity *activity) {
  const Net *net = activity->net;
  if (!(activity->matcher = activity_equip(activity, SEAM_MATCHER))) return false;
  *activity->matcher = (MatchState){&net->verifier,
                                    net_own(net, SEAM_MATCHER),
                                    net->shifter.params.frame,
                                    &activity->beat,
                                    .percept = &activity->percept,
                                    .log_limit = log(net->verifier.params.false_alarms)};
  return true;
}

Activity *activity_new(const Net *net, FiringMode mode, Listener *listen, void *listener,
                       Job *job) {
  Activity *activity = malloc(sizeof *activity);
  if (!activity) return NULL;
  *activity = (Activity){net, .beat = {job}, listen, listener};
  activity->attention.retina.beat = &activity->beat;
  if (!activity_equip(activity, SEAM_FRONT_END) ||
      !(activity->dendrites = activity_equip(activity, SEAM_WIRING))) {
    activity_free(activity);
    return NULL;
  }
  *activity->dendrites = (DendriteState){&net->dendrites,
                                         net_own(net, SEAM_WIRING),
                                         &net->memory.matrix.units,
                                         mode,
                                         .useful_size = net->dendrites.smallest,
                                         .log_faintest = -INFINITY,
                                         .shifted = &activity->shifted};
  return activity;
}

void activity_free(Activity *activity) {
  if (!activity) return;
  if (activity->dendrites) free(activity->dendrites->fired.at);
  if (activity->matcher) free(activity->matcher->pairs.at);
  for (Seam seam = 0; seam < SEAMS; seam++) {
    const Stage *variant = net_variant(activity->net, seam);
    if (activity->scratch[seam] && variant->free_scratch)
      variant->free_scratch(activity->scratch[seam]);
    free(activity->scratch[seam]);
  }
  recorder_free(activity->recorder);
  look_free(&activity->look);
  attention_free(&activity->attention);
  objects_free(&activity->objects);
  free(activity->warped.at);
  free(activity->standard.at);
  free(activity->abridged.at);
  free(activity->displaced.at);
  free(activity->wanted.at);
  free(activity->cued_priors);
  free(activity->agenda.at);
  free(activity->findings.at);
  free(activity);
}

// MATCH must not see edges where the map is dead.
static void lesion_edges(const Shifter *shifter, EdgeMap *edges) {
  for (uint32_t *number = edges->numbers.at; number < edges->numbers.at + edges->numbers.count;
       number++) {
    const Edgel *edgel = *number ? &edges->edgels.at[*number - 1] : NULL;
    if (edgel && damage_spares(&shifter->map, edges->left + edges->pixel * edgel->x,
                               edges->top + edges->pixel * edgel->y, shifter->tile) == 0)
      *number = 0;
  }
}

void activity_perceive(Activity *activity) {
  const Net *net = activity->net;
  const FrontEnd *front_end = net_variant(net, SEAM_FRONT_END);
  Percept *percept = &activity->percept;
  bool trained = net_object_count(net);
  Perceiving how = {activity->dendrites->mode == FIRE_LEARNING,
                    trained && !net_has_trait(net, TRAIT_TYPE),
                    trained && !net_has_trait(net, TRAIT_ANGLE),
                    .beat = &activity->beat,
                    percept->given.at && percept->given.at == activity->warped.at,
                    &net->shifter.map,
                    net->shifter.tile,
                    net_own(net, SEAM_DETECTOR)};
  for (int i = 0; i < net->dendrites.params.sizes.count; i++)
    how.sizes |= 1u << pool_size(&net->dendrites, i);
  activity->failed |= !front_end->perceive(net_own(net, SEAM_FRONT_END),
                                           activity->scratch[SEAM_FRONT_END], how, percept);
  for (EdgeMap *edges = percept->edges; edges && net->shifter.map.count; edges = edges->coarser)
    lesion_edges(&net->shifter, edges);
  percept->attended = percept->features;
  if (!net->shifter.params.standardize) return;
  activity->failed |= !features_copy(&activity->standard, &percept->attended);
  figure_standardize(activity->standard.at, activity->standard.count, net->shifter.params.squaring);
}

static void displace(Activity *activity) {
  const Shifter *shifter = &activity->net->shifter;
  FeatureMap *attended = &activity->percept.attended;
  double grain = shifter_grain(shifter, spread_radius(spread_of(*attended)));
  if ((activity->failed |= !features_copy(&activity->displaced, attended))) return;
  fovea_displace(&shifter->fovea, shifter->params.acuity * grain, activity->trial,
                 activity->displaced.at, activity->displaced.count);
}

// An object is learned as if it were looked at directly, so only recall has a fovea.
void activity_attend(Activity *activity) {
  const Net *net = activity->net;
  bool learning = activity->dendrites->mode == FIRE_LEARNING;
  activity_perceive(activity);
  activity->attention.retina.foveated = !learning && fovea_acts(&net->shifter.fovea);
  if (activity->attention.retina.foveated) displace(activity);
  activity->failed |= !attention_begin(&activity->attention, &net->shifter, &activity->percept,
                                       net->dendrites.smallest, learning);
}

void activity_begin(Activity *activity, Trial trial) {
  activity->trial = activity->dendrites->trial = trial;
  activity->fixations = activity->match_calls = 0;
  activity->findings.count = 0;
  activity_attend(activity);
}

void activity_begin_matching(Activity *activity) {
  const Matcher *matcher = net_variant(activity->net, SEAM_MATCHER);
  activity->matcher->sight = retina_sight(&activity->attention.retina);
  activity->matcher->pairs.count = activity->matcher->work = 0;
  activity->failed = activity->failed || !matcher->begin(activity->matcher);
}

// A view's copies come one after another, so it is abridged only for the first.
static FeatureMap abridge(Activity *activity, FeatureMap view) {
  const FrontEnd *front_end = net_variant(activity->net, SEAM_FRONT_END);
  if (!front_end->abridge) return view;
  if (view.at != activity->unabridged.at || view.count != activity->unabridged.count) {
    activity->abridged.count = 0;
    activity->failed |= !front_end->abridge(activity->unabridged = view, &activity->abridged);
  }
  return (FeatureMap){activity->abridged.at, (int)activity->abridged.count};
}

void activity_begin_exposure(Activity *activity, FeatureMap view, Exposure exposure) {
  const Net *net = activity->net;
  uint64_t seed = (uint64_t)net->seed;
  if (exposure.copy) {
    view = abridge(activity, view);
    activity->failed |= !features_copy(&activity->warped, &view);
    warp_features(&net->warping, seed, exposure.copy, activity->warped.at, activity->warped.count);
  }
  activity->exposure = exposure;
  activity->percept = (Percept){view};
  // The top bit keeps an exposure's noise apart from a test trial's.
  activity_begin(activity, (Trial){seed, (uint64_t)1 << 63 | exposure.copy << 40 | exposure.view});
}

static void route(Activity *activity, Fixation fixation) {
  shifter_route(&activity->net->shifter, &activity->attention, fixation, activity->trial,
                &activity->shifted, traces_find(activity_traces(activity), &relay_probe));
  activity->failed |= activity->attention.failed;
}

bool activity_route(Activity *activity) {
  const PlannedFixation *next = activity->failed ? NULL : attention_next(&activity->attention);
  if (next) route(activity, next->fixation);
  return next && heartbeat(&activity->beat, 1 << 12);
}

bool activity_fixate(Activity *activity) {
  const Wiring *wiring = net_variant(activity->net, SEAM_WIRING);
  DendriteState *dendrites = activity->dendrites;
  const PlannedFixation *next = activity->failed ? NULL : attention_next(&activity->attention);
  if (!next || !heartbeat(&activity->beat, 16 * (size_t)next->routed * next->routed + 1024))
    return false;
  if (activity->recorder) recorder_fixate(activity->recorder, activity->fixations, next->fixation);
  activity->fixations++;
  if (next->routed < dendrites->useful_size) return true;

  route(activity, next->fixation);
  Volley volley;
  for (dendrites->volleys = 0; dendrites->fired.count = 0, wiring->fire(dendrites, &volley);
       dendrites->volleys++)
    activity->listen(activity, volley);
  Trace *trace = traces_find(activity_traces(activity), &fixation_probe);
  if (trace) attention_probe(&activity->attention, &activity->shifted, trace);
  return true;
}

void activity_expose(Activity *activity, FeatureMap view, Exposure exposure) {
  for (activity_begin_exposure(activity, view, exposure); activity_fixate(activity);) {
  }
}

void activity_expose_copies(Activity *activity, FeatureMap view, size_t number) {
  for (size_t copy = 0; copy < exposures_per_view(activity->net) && !activity->beat.stopped; copy++)
    activity_expose(activity, view, (Exposure){number, copy});
}

bool activity_check(const Activity *activity, Job *job) {
  if (activity && activity->beat.stopped) return job_stop(job);
  if (!activity || activity->failed || activity->dendrites->failed || activity->objects.failed ||
      (activity->matcher && activity->matcher->failed) || recorder_failed(activity->recorder))
    return fail_memory(job);
  return store_check(activity->net->store, job);
}
