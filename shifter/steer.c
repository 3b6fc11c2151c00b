// Top-down attention: the next fixation goes where an object expects its features.
#include "base/sort.h"
#include "shifter/attention.h"
#include "shifter/lens.h"

// No more features can have been learned together than the capacity, so the nearest are kept.
static size_t nearest_expected(Attention *attention, const DendexPair *pairs, size_t count,
                               Fixation from) {
  Retina *retina = &attention->retina;
  const Points *points = &retina->points;
  int centre = retina->point_of[from.anchors[0]];
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    uint16_t point = retina->point_of[pairs[i].scene];
    if (!retina->aside[pairs[i].scene])
      retina->keys[kept++] = sort_key(
          squared(points->x[point] - points->x[centre], points->y[point] - points->y[centre]),
          point);
  }
  if (kept <= (size_t)attention->shifter->params.capacity) return kept;
  sort_keys(retina->keys, kept, retina->spare_keys);
  return (size_t)attention->shifter->params.capacity;
}

static bool is_fresh(const Attention *attention, Fixation fixation, Fixation latest) {
  return fixation_code(fixation) != fixation_code(latest) && !was_steered_to(attention, fixation);
}

bool attention_steer(Attention *attention, const DendexPair *pairs, size_t count) {
  const Points *points = &attention->retina.points;
  PlannedFixation *latest = &attention->latest, best = {.steered = true};
  size_t expected = nearest_expected(attention, pairs, count, latest->fixation);
  bool paired = frame_anchors(attention->shifter->params.frame) == 2;
  float widest = SHORTEST_PAIR;
  for (size_t i = 0; i < expected; i++)
    for (size_t j = 0; j < i; j++) {
      uint16_t a = (uint16_t)attention->retina.keys[i], b = (uint16_t)attention->retina.keys[j];
      float width = squared(points->x[a] - points->x[b], points->y[a] - points->y[b]);
      Fixation fixation = {
          {points->source[MIN(a, b)], points->source[paired ? MAX(a, b) : MIN(a, b)]}};
      if (width > widest && is_fresh(attention, fixation, latest->fixation)) {
        widest = width;
        best.fixation = fixation;
      }
    }
  if (widest == SHORTEST_PAIR || attention->shifter->params.frame == FRAME_NONE) return true;
  if (!max_map_reserve(&attention->steered, 1)) return false;
  uint16_t source[MOST_ROUTED + 1];
  best.routed = (uint8_t)attention_gather(attention, best.fixation, source);
  max_map_raise(&attention->steered, fixation_code(best.fixation), 1);
  attention->pending = best;
  return true;
}

// The best lens is the fullest that leaves room for two hidden features, and emptier ones win ties.
// The longer the dwelling, the more it prefers that both anchors are given, whatever lies between.
static int misfit_of(const Attention *attention, PlannedFixation planned, const uint64_t *is_given,
                     int fixations) {
  const uint16_t *anchors = planned.fixation.anchors;
  return abs(4 * (planned.routed + 2 - (int)attention->shifter->params.capacity) + 1) +
         2 * fixations * !(is_given[anchors[0]] && is_given[anchors[1]]);
}

void attention_dwell(Attention *attention, const DendexPair *pairs, size_t count, int fixations) {
  uint64_t *is_given = attention->retina.keys;
  memset(is_given, 0, (size_t)attention->retina.scene.count * sizeof *is_given);
  for (size_t i = 0; i < count; i++) is_given[pairs[i].scene] = true;
  size_t chosen = 0;
  for (size_t at = attention->next; at < attention->queue.count; at++) {
    PlannedFixation planned = attention->queue.at[at];
    if (!is_given[planned.fixation.anchors[0]] && !is_given[planned.fixation.anchors[1]]) continue;
    int misfit = misfit_of(attention, planned, is_given, fixations);
    planned.steered = true;
    chosen = keep_best(attention->queue.at + attention->next, chosen, fixations, planned,
                       misfit < misfit_of(attention, other, is_given, fixations));
  }
  attention->queue.count = attention->next + chosen;
  attention->pending.steered = false;
}
