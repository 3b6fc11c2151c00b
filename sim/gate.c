// Chooses the gate by cross-validation (section 8).
//
// Each object's views are dealt into folds. For each fold, a fresh network learns the other views,
// and is tested at every gate on the held-out ones, occluded and cluttered as the step says. The
// gates between the best one's neighbours are then tried in the same way.
#include <string.h>

#include "base/json.h"
#include "net/build.h"
#include "net/expose.h"
#include "net/workers.h"
#include "signal/drawing.h"
#include "signal/purposes.h"
#include "sim/run.h"

typedef struct {
  const Run *run;
  const Step *step;
  uint32_t *fold_of;  // by view
  Numbers gates;
  double right[MOST_NUMBERS], trials;
  int tried;  // how many of the gates have been tried
  // For the present fold:
  uint64_t fold;
  Net *net;
  World held_out;
  LIST(size_t) views;  // that the held-out patterns came from
  atomic_size_t correct;
} Validation;

static const char *label_name(const Net *net, size_t at) {
  return net_object_name(net,
                         array_get(&net->verifier.views.labels.items, at) % net_object_count(net));
}

static bool deal_folds(Validation *validation, Job *job) {
  const Net *net = validation->run->net;
  const Views *views = &net->verifier.views;
  if (!(validation->fold_of = calloc(views_count(views) + 1, sizeof(uint32_t))))
    return fail_memory(job);
  if (views_count(views) < 2 * net_object_count(net) || !net_object_count(net))
    return fail(job, "cross-validation needs at least two exposures of each object");
  for (size_t object = 0, dealt = 0; object < net_object_count(net); object++) {
    Span own = ragged_row(&views->by_object, object);
    for (size_t at = own.first; at < own.end; at++)
      validation->fold_of[array_get(&views->by_object.items, at) % views_count(views)] =
          (uint32_t)(dealt++ % (size_t)validation->step->folds);
  }
  return true;
}

static bool split_views(Validation *validation, Scenes *training, Job *job) {
  const Net *net = validation->run->net;
  const Views *views = &net->verifier.views;
  for (size_t view = 0; view < views_count(views); view++) {
    FeatureMap map = views_map(views, view);
    Span labels = ragged_row(&views->labels, view);
    if (validation->fold_of[view] == validation->fold) {
      if (map.count && !(world_adopt(&validation->held_out, map, "view", job) &&
                         (list_push(&validation->views, view) || fail_memory(job))))
        return false;
      continue;
    }
    if (!list_append(&training->features, map.at, (size_t)map.count)) return fail_memory(job);
    for (size_t at = labels.first; at < labels.end; at++)
      if (!scenes_label(training, label_name(net, at), job)) return false;
    if (!scenes_finish(training, "", job)) return false;
  }
  const Features *held_out = &validation->held_out.objects.features;
  validation->held_out.segments = features_are_segments(held_out->at, held_out->count);
  return true;
}

static bool names_the_view(const Validation *validation, size_t view, const char *answer) {
  const Net *net = validation->run->net;
  Span labels = ragged_row(&net->verifier.views.labels, view);
  for (size_t at = labels.first; at < labels.end; at++)
    if (strcmp(label_name(net, at), answer) == 0) return true;
  return false;
}

static const Query QUERY = {.top = 1, .verified = 1};

static bool try_view(void *context, size_t item, Activity *activity, Job *job) {
  Validation *validation = context;
  const DisplayParams *params = &validation->step->display;
  Trial trial = {(uint64_t)validation->run->plan->net->seed, validation->fold << 40 | item};
  Random random = random_stream(trial.seed, FOR_VALIDATION, validation->run->serial, trial.number);
  Display display = {.objects = {(uint32_t)(item % validation->views.count)}};
  draw_levels(params, &display, &random);
  Features scene = {0};
  bool ok = display_draw(&validation->held_out, params, &display, &random, &scene);
  if (ok)
    net_recall(activity, (Scene){{scene.at, (int)MIN(scene.count, (size_t)MOST_FEATURES)}}, &QUERY,
               trial, job);
  free(scene.at);
  if (ok && activity->findings.count)
    validation->correct +=
        names_the_view(validation, validation->views.at[display.objects[0]],
                       net_object_name(validation->net, activity->findings.at[0].object));
  return ok || fail_memory(job);
}

static bool try_fold(Validation *validation, Job *job) {
  const Step *step = validation->step;
  Scenes training = {0};
  bool ok = (validation->net = net_new_like(validation->run->net, job)) &&
            split_views(validation, &training, job) && net_expose(validation->net, &training, job);
  Workers workers = {validation->net, &QUERY};
  size_t trials =
      validation->views.count ? (size_t)((step->trials + step->folds - 1) / step->folds) : 0;
  for (int i = validation->tried; ok && i < validation->gates.count; i++) {
    // A fold learns from fewer views than the network did, so its counts are that much lower.
    double gate = validation->gates.at[i] * (double)(step->folds - 1) / (double)step->folds;
    validation->net->memory.params.gate = (int64_t)floor(gate + 0.5);
    validation->correct = 0;
    ok = workers_run(&workers, (Progress){"validating", 0, trials}, trials, try_view, validation,
                     job);
    validation->right[i] += (double)validation->correct;
  }
  if (!validation->tried) validation->trials += (double)trials;
  validation->views.count = 0;
  scenes_free(&training);
  workers_free(&workers);
  world_free(&validation->held_out);
  net_free(validation->net);
  return ok;
}

static bool try_gates(Validation *validation, Job *job) {
  for (validation->fold = 0; validation->tried < validation->gates.count &&
                             validation->fold < (uint64_t)validation->step->folds;
       validation->fold++)
    if (!try_fold(validation, job)) return false;
  validation->tried = validation->gates.count;
  return true;
}

static int best_tried(const Validation *validation) {
  int best = 0;
  for (int i = 1; i < validation->tried; i++)
    if (validation->right[i] > validation->right[best]) best = i;
  return best;
}

static void add_gates_between(Validation *validation) {
  enum { MOST_ADDED = 24 };
  Numbers *gates = &validation->gates;
  double best = gates->at[best_tried(validation)], below = best, above = best;
  for (int i = 0; i < gates->count; i++) {
    if (gates->at[i] < best && (below == best || gates->at[i] > below)) below = gates->at[i];
    if (gates->at[i] > best && (above == best || gates->at[i] < above)) above = gates->at[i];
  }
  int64_t stride = (int64_t)ceil((above - below + 1) / MOST_ADDED);
  for (int64_t gate = (int64_t)below + stride; gate < (int64_t)above && gates->count < MOST_NUMBERS;
       gate += stride)
    if (gate != (int64_t)best) gates->at[gates->count++] = (double)gate;
}

static json_t *describe_gate(const Validation *validation, int i) {
  return json_pack("{sI so}", "gate", (json_int_t)validation->gates.at[i], "accuracy",
                   json_measure(validation->right[i] / validation->trials));
}

static json_t *report(const Validation *validation) {
  json_t *tried = json_array();
  for (int i = 0; i < validation->tried; i++) json_push(&tried, describe_gate(validation, i));
  return json_join(describe_gate(validation, best_tried(validation)),
                   json_pack("{so}", "tried", tried));
}

// A stored view is flat, and has no pixels.
static void mention_idle_factors(const DisplayParams *display, Job *job) {
  static const Factor idle[] = {FACTOR_AZIMUTH, FACTOR_ELEVATION, FACTOR_CONTRAST, FACTOR_OCCLUSION,
                                FACTOR_DELETION};
  for (size_t i = 0; i < LENGTH(idle); i++)
    if (display_gives(display, idle[i]))
      job_notice(job, "%s has no effect in a gate step, which shows the features of stored views",
                 display_params[idle[i]].name);
}

static bool check_step(const Net *net, const Step *step, Job *job) {
  const DisplayParams *display = &step->display;
  if (!step->among.count || display->together > 1 || display->toward || display->objects.count ||
      display_gives(display, FACTOR_MORPH))
    return fail(
        job,
        "a gate step needs gates to choose among, and takes no objects, together, toward or morph");
  if (net_gives(net, PYRAMIDS) || net_gives(net, MESH_PLACES))
    return fail(job, "a gate step cannot test a network for photographs; sweep learn.gate instead");
  mention_idle_factors(display, job);
  return true;
}

json_t *run_gate(Run *run, const Step *step, Job *job) {
  Validation validation = {run, step, .gates = step->among};
  bool ok = check_step(run->net, step, job) && deal_folds(&validation, job) &&
            try_gates(&validation, job);
  if (ok) add_gates_between(&validation);
  ok = ok && try_gates(&validation, job);
  json_t *chosen = ok ? report(&validation) : NULL;
  if (ok && !chosen) (void)fail_memory(job);
  free(validation.fold_of);
  free(validation.views.at);
  return chosen;
}
