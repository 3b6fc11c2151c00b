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

bool net_derive(Net *net, const Views *views, Job *job) {
  Replay replay = {views, (uint64_t)net->seed, show, net};
  Damage lesions[MOST_PARTS] = {0};
  void *made[MOST_PARTS] = {0};
  bool ok = true;
  swap_lesions(net, lesions);
  EACH_PART (net, part)
    if (ok && part->in_use && part->stage->derive)
      ok = derive(part, &replay, &made[part - net->parts], job);
  swap_lesions(net, lesions);
  ok = ok && store_check(net->store, job);
  EACH_PART (net, part) {
    char *own = made[part - net->parts];
    if (!own) continue;
    EACH_SAVED (part->stage, saved) {
      if (ok) SWAP(*(Array *)(own + saved->offset), *(Array *)part_member(part, saved->offset));
      array_free((Array *)(own + saved->offset));
    }
    free(own);
  }
  return ok;
}
