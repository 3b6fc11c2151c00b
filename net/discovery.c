#include "net/discovery.h"

#include <stdio.h>

#include "io/rows.h"
#include "net/combine.h"
#include "net/lesson.h"
#include "net/novelty.h"
#include "net/sightings.h"
#include "net/slips.h"
#include "net/unnamed.h"

// One call. Joining objects rewrites the matrix, so that waits until its end.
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
} Session;

static uint32_t heir_of(const Session *session, size_t object) {
  while (object < session->heirs.count && session->heirs.at[object] != object)
    object = session->heirs.at[object];
  return (uint32_t)object;
}

// The heir is the one that has a name, or else the older.
static bool join(Session *session, uint32_t a, uint32_t b) {
  a = heir_of(session, a), b = heir_of(session, b);
  bool a_yields = net_is_unnamed(session->net, a), b_yields = net_is_unnamed(session->net, b);
  if (a == b || (!a_yields && !b_yields)) return true;
  if (a_yields && (!b_yields || a > b)) SWAP(a, b);
  for (uint32_t next; (next = (uint32_t)session->heirs.count) <= b;)
    if (!list_push(&session->heirs, next)) return fail_memory(&session->quiet);
  session->heirs.at[b] = a;
  return true;
}

// The view may have other labels too, which are numbered as in `names`.
static bool teach(Session *session, FeatureMap view, const char *name, const Names *names,
                  Labels others) {
  Scenes one = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < others.count; i++)
    ok = scenes_label(&one, names_at(names, others.at[i]), &session->quiet);
  ok = ok && scenes_add_view(&one, view, name, &session->quiet) &&
       net_learn(session->net, &one, false, &session->quiet);
  scenes_free(&one);
  return ok;
}

static bool teach_object(Session *session, FeatureMap view, uint32_t object) {
  return teach(session, view, net_object_name(session->net, heir_of(session, object)), NULL,
               (Labels){0});
}

// A label may have taken the next name since the numbers were last looked through.
static bool recruit(Session *session, FeatureMap view, uint32_t *object) {
  Net *net = session->net;
  size_t *last = &net->discovery.last_number;
  if (!*last)
    for (size_t i = 0; i < net_object_count(net); i++)
      *last = MAX(*last, unnamed_number(net_object_name(net, i)));
  if (!net_number_names(net)) return fail_memory(&session->quiet);
  char name[32];
  do snprintf(name, sizeof name, UNNAMED "%zu", ++*last);
  while (names_find(&net->numbers, name) >= 0);
  *object = (uint32_t)net_object_count(net);
  return teach(session, view, name, NULL, (Labels){0});
}

static bool look(Session *session, Scene scene, bool labelled) {
  Net *net = session->net;
  Sightings *sightings = &session->sightings;
  Job *job = &session->quiet;
  Trial trial = trial_of(net, views_count(&net->verifier.views));
  if (!sightings_add(sightings, net, scene, trial, job)) return false;
  bool explained = net_cuts_figures(net) ? !sightings->unexplained : sightings->count;
  return labelled || explained ||
         (novelty_open(net, job) &&
          sightings_add(sightings, net->novelty.learner, scene, trial, job));
}

// Joins the units that saw a thing, or recruits one from the scene in which it was seen before.
static bool identify(Session *session, size_t thing, uint32_t *object) {
  const Sightings *sightings = &session->sightings;
  *object = sightings->at[thing].finding->object;
  if (thing >= sightings->known)
    return (sighting_cut_view(&sightings->at[thing], &session->figure) ||
            fail_memory(&session->quiet)) &&
           recruit(session, figure_map(&session->figure), object);
  for (size_t i = thing + 1; i < sightings->known; i++)
    if (sightings->at[i].thing == thing &&
        !join(session, *object, sightings->at[i].finding->object))
      return false;
  return true;
}

static bool learn_things(Session *session) {
  const Sightings *sightings = &session->sightings;
  bool cuts = net_cuts_figures(session->net);
  for (size_t thing = 0; thing < (cuts ? sightings->count : MIN(sightings->count, 1)); thing++) {
    uint32_t object;
    if (sightings->at[thing].thing != thing) continue;
    if (!identify(session, thing, &object)) return false;
    if (!list_push(&session->shown, object) ||
        (cuts &&
         !sightings_cut_scene(sightings, thing, (size_t)session->whole.count, &session->figure)))
      return fail_memory(&session->quiet);
    if (!teach_object(session, cuts ? figure_map(&session->figure) : session->whole, object))
      return false;
  }
  return true;
}

// The label goes to the best unit that is detected, unless the object was found under its name.
static bool learn_labelled(Session *session, const Scenes *scenes, Labels labels) {
  const Sightings *sightings = &session->sightings;
  Net *net = session->net;
  Labels others = {labels.at, labels.count - 1};
  if (!teach(session, session->whole, names_at(&scenes->objects, labels.at[others.count]),
             &scenes->objects, others))
    return false;
  if (others.count) return true;
  uint32_t object = views_object(&net->verifier.views, views_count(&net->verifier.views) - 1), unit;
  size_t thing = 0;
  for (size_t i = sightings->count; i-- > 0;)
    if (heir_of(session, sightings->at[i].finding->object) == heir_of(session, object))
      thing = sightings->at[i].thing;
  return (list_push(&session->shown, object) || fail_memory(&session->quiet)) &&
         (!sightings->count || (identify(session, thing, &unit) && join(session, object, unit)));
}

static bool is_among(const Session *session, uint32_t object, const uint32_t *others,
                     size_t count) {
  for (size_t i = 0; i < count; i++)
    if (heir_of(session, others[i]) == heir_of(session, object)) return true;
  return false;
}

// The scene before showed nothing known, and this one is taken to show the same thing.
static bool bind_pending(Session *session) {
  Net *net = session->net;
  uint32_t object = session->shown.count ? session->shown.at[0] : 0;
  if (!novelty_open(net, &session->quiet)) return false;
  const Views *novel = &net->novelty.learner->verifier.views;
  FeatureMap before = views_map(novel, views_count(novel) - 1);
  if (!(session->shown.count ? teach_object(session, before, object)
                             : recruit(session, before, &object)))
    return false;
  net->discovery.eligible = object + 1;
  net->discovery.faded = 0;
  return true;
}

// Returns in `bound` whether the whole scene was given to the eligible unit. Two objects that have
// names cannot be joined, so they share the scene instead.
static bool follow_trace(Session *session, bool labelled, bool *bound) {
  Net *net = session->net;
  Discovery *trace = &net->discovery;
  uint32_t eligible = heir_of(session, trace->eligible - 1);
  if (is_among(session, eligible, session->shown.at, session->shown.count)) {
    trace->faded = 0;
    return true;
  }
  size_t at = 0;
  while (at < session->shown.count &&
         is_among(session, session->shown.at[at], trace->company.at, trace->company.count))
    at++;
  trace->faded++;
  if (at < session->shown.count) {
    if (!join(session, eligible, session->shown.at[at])) return false;
    if (heir_of(session, eligible) == heir_of(session, session->shown.at[at])) {
      trace->faded = 0;
      return true;
    }
  }
  if (labelled) trace->eligible = 0;
  return labelled || (*bound = true, teach_object(session, session->whole, eligible));
}

// An object with few views may still lack some features, which only the whole of an earlier scene
// can show to be its own. Of other scenes, the remainder is enough.
static bool remember_the_rest(Session *session) {
  enum { FAMILIAR = 12 };
  Net *net = session->net;
  const Sightings *sightings = &session->sightings;
  bool whole = !session->shown.count;
  if (!whole && (!net_cuts_figures(net) || !sightings->unexplained)) return true;
  for (size_t i = 0; i < session->shown.count; i++) {
    Span own = views_of(&net->verifier.views, heir_of(session, session->shown.at[i]));
    whole |= own.end - own.first < FAMILIAR;
  }
  if (!whole &&
      !sightings_cut_scene(sightings, UNEXPLAINED, (size_t)session->whole.count, &session->figure))
    return fail_memory(&session->quiet);
  // The sightings point into the memory's network, which adding a scene may replace.
  sightings_free(&session->sightings);
  return novelty_add(net, whole ? session->whole : figure_map(&session->figure), &session->quiet);
}

static bool leave_trace(Session *session) {
  Discovery *trace = &session->net->discovery;
  if (!trace->eligible && session->shown.count) {
    trace->eligible = session->shown.at[0] + 1;
    trace->faded = 0;
  }
  trace->pending = !trace->eligible;
  trace->company.count = 0;
  return list_append(&trace->company, session->shown.at, session->shown.count) ||
         fail_memory(&session->quiet);
}

static void leave_gap(Discovery *trace) { trace->eligible = trace->pending = false; }

static bool list_labels(Session *session, Sequence given, size_t scene) {
  Labels labels = sequence_labels(given, scene);
  session->labels.count = 0;
  for (size_t i = 0; i < labels.count; i++)
    if (!cell_is_missing(names_at(&given.scenes->objects, labels.at[i])) &&
        !list_push(&session->labels, labels.at[i]))
      return fail_memory(&session->quiet);
  return true;
}

static bool learn_scene(Session *session, Sequence given, size_t scene) {
  Net *net = session->net;
  Discovery *trace = &net->discovery;
  if (!list_labels(session, given, scene)) return false;
  Labels labels = {session->labels.at, session->labels.count};
  bool bound = false, lasts = (trace->pending ? 0 : trace->faded) < net->memory.params.trace;
  if (!sequence_follows(given, scene) || !lasts || labels.count > 1) leave_gap(trace);
  if (!session->whole.count) return true;
  if (!look(session, scenes_at(given.scenes, scene), labels.count) ||
      !(labels.count ? learn_labelled(session, given.scenes, labels) : learn_things(session)) ||
      (trace->pending && !bind_pending(session)) ||
      (trace->eligible && !follow_trace(session, labels.count, &bound)))
    return false;
  if (!bound && !labels.count && !remember_the_rest(session)) return false;
  return labels.count > 1 || leave_trace(session);
}

// The trace is renumbered with the objects.
static bool make_joins(Session *session, Job *job) {
  Net *net = session->net;
  Discovery *trace = &net->discovery;
  if (!session->heirs.count) return true;
  uint32_t *numbers = calloc(net_object_count(net), sizeof *numbers);
  if (!numbers) return fail_memory(job);
  for (size_t i = 0; i < net_object_count(net); i++) numbers[i] = heir_of(session, i);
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
  Session session = {net, {.threads = net->warping.copies ? job->threads : 1}};
  size_t count = scenes_count(given.scenes);
  bool ok = mention_slips(given, job) || fail_memory(job);
  take_traits(net, seen);
  for (size_t scene = 0; ok && scene < count; scene++) {
    session.whole = scenes_map(seen, scene);
    session.shown.count = 0;
    ok = (count == 1 || job_progress(job, "discovering", scene, count)) &&
         (learn_scene(&session, given, scene) || fail(job, "%s", session.quiet.error));
    sightings_free(&session.sightings);
  }
  // A label or a trace may be all that shows two units to be one, so a stop must not lose that.
  ok = ok && make_joins(&session, job);
  if (!ok) make_joins(&session, &session.quiet);
  if (!ok) leave_gap(&net->discovery);
  if (ok && count > 1 && !net_object_count(net))
    job_notice(job, "nothing has recurred in these scenes yet, so the network has no object");
  free(session.heirs.at);
  free(session.labels.at);
  free(session.shown.at);
  free(session.figure.features.at);
  free(session.figure.codes.at);
  return ok;
}

bool discovery_is_needed(const Net *net, Sequence given) {
  const Scenes *scenes = given.scenes;
  if (!net->memory.params.discover || !scenes_count(scenes)) return false;
  for (size_t i = 0; i < scenes_count(scenes); i++)
    if (!sequence_labels(given, i).count || sequence_follows(given, i)) return true;
  for (size_t i = 0; i < names_count(&scenes->objects); i++)
    if (cell_is_missing(names_at(&scenes->objects, i))) return true;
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
