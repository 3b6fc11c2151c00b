#include "net/search.h"
#include "base/sort.h"

static SceneStatistics statistics_of(const Activity *activity) {
  const Retina *retina = &activity->attention.retina;
  double radius = retina->radius / retina->grain, log_strength = 0;
  for (int i = 0; i < retina->points.count; i++) log_strength += retina->points.log_strength[i];
  return (SceneStatistics){
      retina->points.count, 2 * M_PI * radius * radius, log_strength / MAX(retina->points.count, 1),
      (double)matrix_rows(&activity->net->memory.matrix) / activity->net->dendrites.pool_count};
}

void search_reset(Activity *activity) {
  objects_reset(&activity->objects, activity->trial);
  dendrites_chance(&activity->net->dendrites, statistics_of(activity),
                   activity->objects.log_chance);
  activity->failed |= activity->objects.failed;
  activity->dendrites->useful_size = activity->net->dendrites.smallest;
  activity->dendrites->log_faintest = -INFINITY;
  activity->dendrites->nearest_only = activity->dendrites->seeks_agreement = false;
  activity->dendrites->starts_scene = true;
}

bool search_fixate(Activity *activity) {
  int64_t limit = activity->net->fixations;
  return (!limit || activity->fixations < limit) && activity_fixate(activity);
}

void search_propose_best_fed(Activity *activity, double log_caution) {
  const ObjectUnit *fed[DEEPER + 1], *active = activity->objects.active.at;
  size_t count = 0;
  for (const ObjectUnit *unit = active; unit < active + activity->objects.active.count; unit++)
    count = keep_best(fed, count, DEEPER, unit, unit->total > other->total);
  for (size_t i = 0; i < count; i++) {
    size_t at = 0;
    while (at < activity->agenda.count && activity->agenda.at[at].object != fed[i]->object) at++;
    Hypothesis hypothesis = hypothesis_of(fed[i]);
    hypothesis.log_caution = log_caution;
    if (at == activity->agenda.count) search_propose(activity, hypothesis);
  }
}
