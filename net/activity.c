#include "net/activity.h"

#include "signal/figure.h"

Activity *activity_new(const Net *net, const Index *grown, FiringMode mode, Listener *listen,
                       void *listener) {
  Activity *activity = calloc(1, sizeof *activity);
  if (!activity) return NULL;
  activity->net = net;
  activity->listen = listen;
  activity->listener = listener;
  activity->objects.memory = &net->memory;
  for (int pool = 0; pool < net->dendrites.pool_count; pool++)
    activity->objects.fineness[pool] =
        (float)(pool_scale(&net->dendrites, 0) / pool_scale(&net->dendrites, pool));
  if ((activity->branches = branches_new(&net->dendrites, &net->memory.coefficients, grown, mode)))
    return activity;
  free(activity);
  return NULL;
}

void activity_free(Activity *activity) {
  if (!activity) return;
  recorder_free(activity->recorder);
  percept_free(&activity->percept);
  drawing_free(&activity->drawing);
  chains_free(&activity->chains);
  proposals_free(&activity->proposals);
  attention_free(&activity->attention);
  branches_free(activity->branches);
  objects_free(&activity->objects);
  matcher_free(&activity->matcher);
  free(activity->elastic);
  free(activity->warped.at);
  free(activity->plain.at);
  free(activity->standard.at);
  free(activity->findings.at);
  free(activity->misses.at);
  free(activity);
}

// The copy is empty if memory runs out.
static FeatureMap copy_into(Activity *activity, Features *copy, FeatureMap scene) {
  copy->count = 0;
  activity->failed |= !list_append(copy, scene.at, (size_t)scene.count);
  return (FeatureMap){copy->at, (int)copy->count};
}

// A trait that training never saw would only keep the scene's tiles from matching.
static FeatureMap without_unlearned_traits(Activity *activity, FeatureMap scene) {
  const Net *net = activity->net;
  size_t count = (size_t)scene.count;
  bool types = !net_has_trait(net, TRAIT_TYPE) && features_have_trait(scene.at, count, TRAIT_TYPE);
  bool angles =
      !net_has_trait(net, TRAIT_ANGLE) && features_have_trait(scene.at, count, TRAIT_ANGLE);
  if (!(types || angles) || !net_object_count(net)) return scene;
  scene = copy_into(activity, &activity->plain, scene);
  for (size_t i = 0; i < activity->plain.count; i++) {
    if (types) activity->plain.at[i].type = 0;
    if (angles) activity->plain.at[i].angle = NAN;
  }
  return scene;
}

static FeatureMap standardized(Activity *activity, FeatureMap scene) {
  scene = copy_into(activity, &activity->standard, scene);
  figure_standardize(activity->standard.at, activity->standard.count,
                     activity->net->shifter.params.squaring);
  return scene;
}

// A drawing in which no segments meet shows nothing.
static FeatureMap as_vertices(Activity *activity, FeatureMap scene) {
  Drawing *drawing = &activity->drawing;
  activity->attention.drawing = drawing;
  activity->failed |= !drawing_join(drawing, scene, activity->net->shifter.params.gap);
  return !activity->failed && drawing_has_vertex(drawing) ? drawing_map(drawing) : (FeatureMap){0};
}

// With so short a focal length, the units cannot be pixels.
static double pixel_of(Camera camera) {
  const double shortest = 100, usual = 500;
  return camera.fx && camera.fx < shortest ? camera.fx / usual : 1;
}

// A view is exact, and is taken to be as large as a solid usually is in a photograph. One whose
// ends have no types repeats another.
static FeatureMap as_chains(Activity *activity, FeatureMap scene) {
  enum { PIXELS_IN_A_RADIUS = 60, LEARNED_IN_A_VIEW = 256 };
  const double rounding = 0.01;
  const Net *net = activity->net;
  Percept *percept = &activity->percept;
  Chaining how;
  if (activity->branches->mode == FIRE_LEARNING) {
    how = (Chaining){spread_radius(spread_of(scene)) / PIXELS_IN_A_RADIUS, rounding,
                     LEARNED_IN_A_VIEW, true};
    if (scene.count && !scene.at->type) scene.count = 0;
  } else {
    // Segments that early vision did not find have no edgels yet.
    if (!scene.count || scene.at != percept->features.at)
      activity->failed |= !edges_draw(&percept->edges, scene, pixel_of(activity->camera));
    how = (Chaining){percept->edges.pixel, net->shifter.params.corner,
                     (size_t)net->shifter.params.chains};
  }
  for (int pool = 0; pool < net->dendrites.pool_count; pool++)
    how.sizes |= 1u << pool_size(&net->dendrites, pool);
  how.beat = &activity->beat;
  activity->attention.chains = &activity->chains;
  activity->failed |= !chains_find(&activity->chains, scene, how);
  return chains_map(&activity->chains);
}

void activity_begin(Activity *activity, FeatureMap scene, Trial trial) {
  const Net *net = activity->net;
  activity->given = scene;
  activity->attention.retina.beat.job = activity->matcher.aligner.beat.job = activity->beat.job;
  activity->known = shifter_sees_drawings(&net->shifter) ? as_vertices(activity, scene)
                    : shifter_sees_chains(&net->shifter)
                        ? as_chains(activity, scene)
                        : without_unlearned_traits(activity, scene);
  activity->scene =
      net->shifter.params.standardize ? standardized(activity, activity->known) : activity->known;
  activity->trial = activity->branches->trial = trial;
  activity->fixations = activity->match_calls = 0;
  activity->findings.count = 0;
  activity->failed |=
      !attention_begin(&activity->attention, &net->shifter, activity->scene,
                       net->dendrites.smallest, activity->branches->mode == FIRE_LEARNING);
}

void activity_begin_exposure(Activity *activity, FeatureMap view, Exposure exposure) {
  const Net *net = activity->net;
  uint64_t seed = (uint64_t)net->seed;
  if (exposure.copy) {
    view = copy_into(activity, &activity->warped, view);
    warp_features(&net->warping, seed, exposure.copy, activity->warped.at, activity->warped.count);
  }
  // The top bit keeps an exposure's noise apart from a test trial's.
  activity_begin(activity, view,
                 (Trial){seed, (uint64_t)1 << 63 | exposure.copy << 40 | exposure.view});
}

bool activity_fixate(Activity *activity) {
  Recorder *recorder = activity->recorder;
  const PlannedFixation *planned = activity->failed ? NULL : attention_next(&activity->attention);
  if (!planned || !heartbeat(&activity->beat, 16 * (size_t)planned->routed * planned->routed))
    return false;
  if (recorder) recorder_at_fixation(recorder, activity->fixations);
  activity->fixations++;
  if (planned->routed < activity->branches->useful_size) return true;

  shifter_route(&activity->net->shifter, &activity->attention, planned->fixation, activity->trial,
                &activity->shifted, recorder_trace(recorder, &relay_probe));
  dendrite_begin(activity->branches, &activity->shifted);
  // Each round adds one feature to the branches that the last round kept.
  for (Volley volley; dendrite_extend(activity->branches, &volley);)
    activity->listen(activity, volley);

  Trace *trace = recorder_trace(recorder, &fixation_probe);
  if (trace) attention_probe(&activity->attention, activity->known, &activity->shifted, trace);
  return true;
}

bool activity_check(const Activity *activity, Job *job) {
  if (activity && (activity->beat.stopped || activity->attention.retina.beat.stopped ||
                   activity->matcher.aligner.beat.stopped))
    return job_stop(job);
  if (!activity || activity->failed || activity->branches->failed || activity->objects.failed ||
      activity->matcher.failed || recorder_failed(activity->recorder))
    return fail_memory(job);
  return store_check(activity->net->store, job);
}
