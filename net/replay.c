#include "net/replay.h"

#include "net/workers.h"

typedef struct {
  const Views *views;
  size_t first;
  Observer observer;
} Showing;

static void pass_on(Activity *activity, Volley volley) {
  const Observer *observer = activity->listener;
  activity->failed |= !observer->hear(observer->context, activity->exposure.view,
                                      &activity->percept, &activity->shifted, volley);
}

static bool show_view(void *context, size_t item, Activity *activity, Job *job) {
  Showing *showing = context;
  size_t view = showing->first + item;
  Observer *observer = activity->listener = &showing->observer;
  if (observer->hear) {
    activity_expose_copies(activity, views_map(showing->views, view), view);
    return true;
  }
  for (size_t copy = 0; observer->take && copy < exposures_per_view(activity->net); copy++)
    for (activity_begin_exposure(activity, views_map(showing->views, view), (Exposure){view, copy});
         activity_route(activity);)
      activity->failed |= !observer->take(observer->context, view, copy, &activity->shifted);
  if (observer->take) return true;
  activity->percept = (Percept){views_map(showing->views, view)};
  activity_perceive(activity);
  return activity->failed || observer->see(observer->context, view, &activity->percept) ||
         fail_memory(job);
}

static bool show(const Replay *replay, size_t first, Observer observer, Job *job) {
  return workers_run_once((Workers){replay->net, .listen = pass_on, .in_order = observer.hear},
                          "indexing views", views_count(replay->views) - first, show_view,
                          &(Showing){replay->views, first, observer}, job);
}

// Lesions are masks, and must not cost a view what is derived from it. A second call restores them.
static void swap_lesions(const Net *net, Damage *aside) {
  EACH_TARGET (net, part, target) {
    SWAP(*(Damage *)part_member(part, target->offset), *aside);
    aside++;
  }
}

static bool derive(const Part *part, const Replay *replay, void **made, Job *job) {
  if (!(*made = malloc(part->stage->size))) return fail_memory(job);
  memcpy(*made, part->own, part->stage->size);
  EACH_SAVED (part->stage, saved) *(Array *)((char *)*made + saved->offset) = (Array){0};
  return part->stage->derive(*made, part->own, replay, job);
}

static void swap_arrays(const Part *part, char *own) {
  EACH_SAVED (part->stage, saved)
    SWAP(*(Array *)(own + saved->offset), *(Array *)part_member(part, saved->offset));
}

void derived_close(Net *net, Derived *derived, bool keep) {
  EACH_PART (net, part) {
    char *own = derived->others[part - net->parts];
    if (!own) continue;
    if (derived->installed && !keep) swap_arrays(part, own);
    EACH_SAVED (part->stage, saved) array_free((Array *)(own + saved->offset));
    free(own);
  }
  *derived = (Derived){0};
}

bool derived_open(Net *net, Derived *derived, const Views *views, bool recruiting, Job *job) {
  Replay replay = {views, (uint64_t)net->seed, show, net, exposures_per_view(net)};
  Damage lesions[MOST_PARTS] = {0};
  bool ok = true;
  // Recruits are tuned to what gets past the lesions, since that is what their exposure will show.
  if (!recruiting) swap_lesions(net, lesions);
  EACH_PART (net, part)
    if (ok && part->in_use && part->stage->derive &&
        recruiting == !!(part->stage->gives & RECRUITING))
      ok = derive(part, &replay, &derived->others[part - net->parts], job);
  if (!recruiting) swap_lesions(net, lesions);
  if (!ok || !store_check(net->store, job)) return false;
  EACH_PART (net, part)
    if (derived->others[part - net->parts]) swap_arrays(part, derived->others[part - net->parts]);
  return derived->installed = true;
}

bool net_derive(Net *net, const Views *views, Job *job) {
  Derived derived = {0};
  bool ok = derived_open(net, &derived, views, false, job);
  derived_close(net, &derived, ok);
  return ok;
}
