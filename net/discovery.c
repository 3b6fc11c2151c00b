#include "net/discovery.h"

#include <stdio.h>

#include "io/rows.h"
#include "net/combine.h"
#include "net/lesson.h"
#include "net/novelty.h"
#include "net/sightings.h"
#include "net/slips.h"
#include "net/unnamed.h"

// The state of one call. Joining objects rewrites the matrix, so that waits until its end.
typedef struct {
  Net *net;
  Job quiet;
  LIST(uint32_t) heirs;  // by object, as far as the last that was joined to another
  Figure figure;
  // Of the present scene.
  FeatureMap whole;
  Sightings sightings;
  LIST(uint32_t) labels;  // without those that stand for none, as NA does
  LIST(uint32_t) shown;   // an object for each thing in it
} Discovering;

static uint32_t heir_of(const Discovering *state, size_t object) {
  while (object < state->heirs.count && state->heirs.at[object] != object)
    object = state->heirs.at[object];
  return (uint32_t)object;
}

// The heir is the one that has a name, or else the older.
static bool join(Discovering *state, uint32_t a, uint32_t b) {
  a = heir_of(state, a), b = heir_of(state, b);
  bool a_yields = net_is_unnamed(state->net, a), b_yields = net_is_unnamed(state->net, b);
  if (a == b || (!a_yields && !b_yields)) return true;
  if (a_yields && (!b_yields || a > b)) SWAP(a, b);
  for (uint32_t next; (next = (uint32_t)state->heirs.count) <= b;)
    if (!list_push(&state->heirs, next)) return fail_memory(&state->quiet);
  state->heirs.at[b] = a;
  return true;
}

// The view may have other labels too, which are numbered as in `names`.
static bool teach(Discovering *state, FeatureMap view, const char *name, const Names *names,
                  Labels others) {
  Scenes one = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < others.count; i++)
    ok = scenes_label(&one, names_at(names, others.at[i]), &state->quiet);
  ok = ok && scenes_add_view(&one, view, name, &state->quiet) &&
       net_learn(state->net, &one, false, &state->quiet);
  scenes_free(&one);
  return ok;
}

static bool teach_object(Discovering *state, FeatureMap view, uint32_t object) {
  return teach(state, view, net_object_name(state->net, heir_of(state, object)), NULL, (Labels){0});
}

// A label may have taken the next name since the numbers were last looked through.
static bool recruit(Discovering *state, FeatureMap view, uint32_t *object) {
  Net *net = state->net;
  size_t *last = &net->discovery.last_number;
  if (!*last)
    for (size_t i = 0; i < net_object_count(net); i++)
      *last = MAX(*last, unnamed_number(net_object_name(net, i)));
  if (!net_number_names(net)) return fail_memory(&state->quiet);
  char name[32];
  do snprintf(name, sizeof name, UNNAMED "%zu", ++*last);
  while (names_find(&net->numbers, name) >= 0);
  *object = (uint32_t)net_object_count(net);
  return teach(state, view, name, NULL, (Labels){0});
}

static bool look(Discovering *state, Scene scene, bool labelled) {
  Net *net = state->net;
  Sightings *sightings = &state->sightings;
  Job *job = &state->quiet;
  Trial trial = trial_of(net, views_count(&net->verifier.views));
  if (!sightings_add(sightings, net, scene, trial, job)) return false;
  bool explained = net_cuts_figures(net) ? !sightings->unexplained : sightings->count;
  return labelled || explained ||
         (novelty_open(net, job) &&
          sightings_add(sightings, net->novelty.learner, scene, trial, job));
}

// Joins the units that saw a thing, or recruits one from the scene in which it was seen before.
static bool identify(Discovering *state, size_t thing, uint32_t *object) {
  const Sightings *sightings = &state->sightings;
  *object = sightings->at[thing].finding->object;
  if (thing >= sightings->known)
    return (sighting_cut_view(&sightings->at[thing], &state->figure) ||
            fail_memory(&state->quiet)) &&
           recruit(state, figure_map(&state->figure), object);
  for (size_t i = thing + 1; i < sightings->known; i++)
    if (sightings->at[i].thing == thing && !join(state, *object, sightings->at[i].finding->object))
      return false;
  return true;
}

static bool learn_things(Discovering *state) {
  const Sightings *sightings = &state->sightings;
  bool cuts = net_cuts_figures(state->net);
  for (size_t thing = 0; thing < (cuts ? sightings->count : MIN(sightings->count, 1)); thing++) {
    uint32_t object;
    if (sightings->at[thing].thing != thing) continue;
    if (!identify(state, thing, &object)) return false;
    if (!list_push(&state->shown, object) ||
        (cuts &&
         !sightings_cut_scene(sightings, thing, (size_t)state->whole.count, &state->figure)))
      return fail_memory(&state->quiet);
    if (!teach_object(state, cuts ? figure_map(&state->figure) : state->whole, object))
      return false;
  }
  return true;
}

// The label goes to the best unit that is detected, unless the object was found under its name.
static bool learn_labelled(Discovering *state, const Scenes *scenes, Labels labels) {
  const Sightings *sightings = &state->sightings;
  Net *net = state->net;
  Labels others = {labels.at, labels.count - 1};
  if (!teach(state, state->whole, names_at(&scenes->objects, labels.at[others.count]),
             &scenes->objects, others))
    return false;
  if (others.count) return true;
  uint32_t object = views_object(&net->verifier.views, views_count(&net->verifier.views) - 1), unit;
  size_t thing = 0;
  for (size_t i = sightings->count; i-- > 0;)
    if (heir_of(state, sightings->at[i].finding->object) == heir_of(state, object))
      thing = sightings->at[i].thing;
  return (list_push(&state->shown, object) || fail_memory(&state->quiet)) &&
         (!sightings->count || (identify(state, thing, &unit) && join(state, object, unit)));
}

static bool is_among(const Discovering *state, uint32_t object, const uint32_t *others,
                     size_t count) {
  for (size_t i = 0; i < count; i++)
    if (heir_of(state, others[i]) == heir_of(state, object)) return true;
  return false;
}

// The scene before showed nothing known, and this one is taken to show the same thing.
static bool bind_pending(Discovering *state) {
  Net *net = state->net;
  uint32_t object = state->shown.count ? state->shown.at[0] : 0;
  if (!novelty_open(net, &state->quiet)) return false;
  const Views *novel = &net->novelty.learner->verifier.views;
  FeatureMap before = views_map(novel, views_count(novel) - 1);
  if (!(state->shown.count ? teach_object(state, before, object) : recruit(state, before, &object)))
    return false;
  net->discovery.eligible = object + 1;
  net->discovery.faded = 0;
  return true;
}

// Returns in `bound` whether the whole scene was given to the eligible unit. Two objects that have
// names cannot be joined, so they share the scene instead.
static bool follow_trace(Discovering *state, bool labelled, bool *bound) {
  Net *net = state->net;
  Discovery *trace = &net->discovery;
  uint32_t eligible = heir_of(state, trace->eligible - 1);
  if (is_among(state, eligible, state->shown.at, state->shown.count)) {
    trace->faded = 0;
    return true;
  }
  size_t at = 0;
  while (at < state->shown.count &&
         is_among(state, state->shown.at[at], trace->company.at, trace->company.count))
    at++;
  trace->faded++;
  if (at < state->shown.count) {
    if (!join(state, eligible, state->shown.at[at])) return false;
    if (heir_of(state, eligible) == heir_of(state, state->shown.at[at])) {
      trace->faded = 0;
      return true;
    }
  }
  if (labelled) trace->eligible = 0;
  *bound = !labelled;
  return labelled || teach_object(state, state->whole, eligible);
}

// An object with few views may still lack some features, which only the whole of an earlier scene
// can show to be its own. Of other scenes, the remainder is enough.
static bool remember_the_rest(Discovering *state) {
  enum { FAMILIAR = 12 };
  Net *net = state->net;
  const Sightings *sightings = &state->sightings;
  bool whole = !state->shown.count;
  if (!whole && (!net_cuts_figures(net) || !sightings->unexplained)) return true;
  for (size_t i = 0; i < state->shown.count; i++) {
    Span own = views_of(&net->verifier.views, heir_of(state, state->shown.at[i]));
    whole |= own.end - own.first < FAMILIAR;
  }
  if (!whole &&
      !sightings_cut_scene(sightings, UNEXPLAINED, (size_t)state->whole.count, &state->figure))
    return fail_memory(&state->quiet);
  // The sightings point into the memory's network, which adding a scene may replace.
  sightings_free(&state->sightings);
  return novelty_add(net, whole ? state->whole : figure_map(&state->figure), &state->quiet);
}

static bool leave_trace(Discovering *state) {
  Discovery *trace = &state->net->discovery;
  if (!trace->eligible && state->shown.count) {
    trace->eligible = state->shown.at[0] + 1;
    trace->faded = 0;
  }
  trace->pending = !trace->eligible;
  trace->company.count = 0;
  return list_append(&trace->company, state->shown.at, state->shown.count) ||
         fail_memory(&state->quiet);
}

static void leave_gap(Discovery *trace) { trace->eligible = trace->pending = false; }

// A table may give NA or the like for a scene that has no label.
static bool is_no_label(const Scenes *scenes, size_t label) {
  return cell_is_missing(names_at(&scenes->objects, label));
}

static bool list_labels(Discovering *state, Sequence given, size_t scene) {
  Labels labels = sequence_labels(given, scene);
  state->labels.count = 0;
  for (size_t i = 0; i < labels.count; i++)
    if (!is_no_label(given.scenes, labels.at[i]) && !list_push(&state->labels, labels.at[i]))
      return fail_memory(&state->quiet);
  return true;
}

static bool learn_scene(Discovering *state, Sequence given, size_t scene) {
  Net *net = state->net;
  Discovery *trace = &net->discovery;
  if (!list_labels(state, given, scene)) return false;
  Labels labels = {state->labels.at, state->labels.count};
  bool bound = false, lasts = (trace->pending ? 0 : trace->faded) < net->memory.params.trace;
  if (!sequence_follows(given, scene) || !lasts || labels.count > 1) leave_gap(trace);
  if (!state->whole.count) return true;
  if (!look(state, scenes_at(given.scenes, scene), labels.count) ||
      !(labels.count ? learn_labelled(state, given.scenes, labels) : learn_things(state)) ||
      (trace->pending && !bind_pending(state)) ||
      (trace->eligible && !follow_trace(state, labels.count, &bound)))
    return false;
  if (!bound && !labels.count && !remember_the_rest(state)) return false;
  return labels.count > 1 || leave_trace(state);
}

// The trace is renumbered with the objects.
static bool make_joins(Discovering *state, Job *job) {
  Net *net = state->net;
  Discovery *trace = &net->discovery;
  if (!state->heirs.count) return true;
  uint32_t *numbers = calloc(net_object_count(net), sizeof *numbers);
  if (!numbers) return fail_memory(job);
  for (size_t i = 0; i < net_object_count(net); i++) numbers[i] = heir_of(state, i);
  bool ok = net_join_objects(net, numbers, job);
  if (ok && trace->eligible) trace->eligible = numbers[trace->eligible - 1] + 1;
  for (size_t i = 0; ok && i < trace->company.count; i++)
    trace->company.at[i] = numbers[trace->company.at[i]];
  free(numbers);
  return ok;
}

bool discovery_check(const Net *net, Sequence given, Job *job) {
  const Scenes *scenes = given.scenes;
  if (scenes_have_meshes(scenes) || net->viewing.placed)
    return fail(job, "meshes have names, so they are learned with learn.discover=false");
  if (scenes->torn && given.follows == scenes->follows.at)
    return fail(job, "scene '%s' is in several sequences; give every scene a name of its own",
                names_at(&scenes->names, scenes->torn - 1));
  if (net->memory.params.prune)
    return fail(
        job, "discovery learns one scene at a time, so learn.prune would remove each new synapse");
  EACH_TARGET (net, part, target)
    if ((target->parts == PARTS_BY_OBJECT || target->parts == PARTS_BY_SYNAPSE) &&
        ((const Damage *)part_member(part, target->offset))->count)
      return fail(job, "discovery joins objects, so it cannot go on around a lesion of `%s`",
                  target->name);
  return true;
}

// The first figure to be learned may lack the types or angles that the others have.
static void take_traits(Net *net, const Scenes *seen) {
  for (Trait trait = 0; !net_object_count(net) && trait < TRAITS; trait++)
    if (!net_has_trait(net, trait) && net_would_use(net, seen, trait)) {
      array_set(&net->traits, trait, true);
      net->novelty.outdated = true;
    }
}

bool net_discover(Net *net, Sequence given, const Scenes *seen, Job *job) {
  Discovering state = {net, {.threads = net->warping.copies ? job->threads : 1}};
  size_t count = scenes_count(given.scenes);
  bool ok = mention_slips(given, job) || fail_memory(job);
  take_traits(net, seen);
  for (size_t scene = 0; ok && scene < count; scene++) {
    state.whole = scenes_map(seen, scene);
    state.shown.count = 0;
    ok = (count == 1 || job_progress(job, "discovering", scene, count)) &&
         (learn_scene(&state, given, scene) || fail(job, "%s", state.quiet.error));
    sightings_free(&state.sightings);
  }
  // A label or a trace may be all that shows two units to be one, so a stop must not lose that.
  ok = ok && make_joins(&state, job);
  if (!ok) make_joins(&state, &state.quiet);
  if (!ok) leave_gap(&net->discovery);
  if (ok && count > 1 && !net_object_count(net))
    job_notice(job, "nothing has recurred in these scenes yet, so the network has no object");
  free(state.heirs.at);
  free(state.labels.at);
  free(state.shown.at);
  free(state.figure.features.at);
  free(state.figure.codes.at);
  return ok;
}

bool discovery_is_needed(const Net *net, Sequence given) {
  const Scenes *scenes = given.scenes;
  if (!net->memory.params.discover || !scenes_count(scenes)) return false;
  for (size_t i = 0; i < scenes_count(scenes); i++)
    if (!sequence_labels(given, i).count || sequence_follows(given, i)) return true;
  for (size_t i = 0; i < names_count(&scenes->objects); i++)
    if (is_no_label(scenes, i)) return true;
  return net_unnamed_count(net);
}

void discovery_pass_over(Net *net, const Scenes *scenes) {
  const Views *views = &net->verifier.views;
  leave_gap(&net->discovery);
  net->discovery.faded = 0;
  net->discovery.company.count = 0;
  if (scenes_labels(scenes, scenes_count(scenes) - 1).count == 1)
    net->discovery.eligible = views_object(views, views_count(views) - 1) + 1;
}
