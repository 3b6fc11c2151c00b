#include "shifter/attention.h"

#include "base/random.h"
#include "base/sort.h"
#include "shifter/lens.h"

enum {
  NEIGHBOURS_PER_ROUTED = 3,  // a lens covers about a third of the disc around one of its ends
  ROUTED_PER_LEARNED = 3,     // room for clutter around a single anchor
  TILES_OF_NOISE = 2,         // by which a pair may be longer than it was in learning
  DELAY_PER_LOG_STRENGTH = 32,
  LONGEST_DELAY = UINT8_MAX,
};

static float strongest(const Retina *retina) {
  float most = -INFINITY;
  for (int i = 0; i < retina->points.count; i++) most = MAX(most, retina->points.log_strength[i]);
  return most;
}

static ALWAYS_INLINE int delay_of(int steps, float weakness) {
  return (int)CLAMP((float)steps + weakness * DELAY_PER_LOG_STRENGTH, 0, (float)LONGEST_DELAY);
}

// Counts the lenses of the pairs from (x, y) to each of LANES points.
static ALWAYS_INLINE void count_lenses(const Points *near, float x, float y, int first, Slack slack,
                                       int *restrict counts) {
  const float *xs = near->x + first, *ys = near->y + first;
  float limits[LANES];
#pragma omp simd
  for (int lane = 0; lane < LANES; lane++) {
    float radius = lens_radius(slack, xs[lane] - x, ys[lane] - y);
    limits[lane] = radius * radius;
    counts[lane] = 0;
  }
  for (int i = 0; i < near->count; i++) {
    float other_x = near->x[i], other_y = near->y[i], own = squared(other_x - x, other_y - y);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      float theirs = squared(other_x - xs[lane], other_y - ys[lane]);
      counts[lane] += MAX(own, theirs) <= limits[lane];
    }
  }
}

// Offers the pairs from one point to its neighbours on the right.
VECTORISED static void offer_pairs(Attention *attention, int point, const Points *near,
                                   float peak) {
  const Points *all = &attention->retina.points;
  Slack slack = slack_of(attention->shifter);
  float x = all->x[point], y = all->y[point], reach = all->reach[point],
        weakness = 2 * peak - all->log_strength[point];
  uint16_t anchor = all->source[point];
  int focus = (int)attention->shifter->params.focus, start = near == all ? point : 0,
      fewest = attention->fewest, most = attention->most, fullest = attention->fullest;
  while (near->source[start++] != anchor) {
  }
  PlannedFixation *planned = attention->unsorted.at + attention->unsorted.count;
  for (int first = start; first < near->count; first += LANES) {
    const float *xs = near->x + first, *ys = near->y + first, *reaches = near->reach + first,
                *log_strengths = near->log_strength + first;
    int routed[LANES], delays[LANES], wanted[LANES];
    count_lenses(near, x, y, first, slack, routed);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      float length = squared(xs[lane] - x, ys[lane] - y), limit = MIN(reach, reaches[lane]);
      // Each size of lens has a delay of its own, the fuller ones first.
      delays[lane] =
          delay_of(abs(4 * (routed[lane] - focus) - 1) >> 1, weakness - log_strengths[lane]);
      wanted[lane] = (routed[lane] >= fewest) & (routed[lane] <= fullest) &
                     (length >= SHORTEST_PAIR) & (length <= limit * limit);
      routed[lane] = MIN(routed[lane], most);
    }
    for (int lane = 0, end = MIN(LANES, near->count - first); lane < end; lane++) {
      *planned = (PlannedFixation){
          {{anchor, near->source[first + lane]}}, (uint8_t)delays[lane], (uint8_t)routed[lane]};
      planned += wanted[lane];
    }
  }
  attention->unsorted.count = (size_t)(planned - attention->unsorted.at);
}

static bool offer_fixations(Attention *attention, int point, float peak) {
  Retina *retina = &attention->retina;
  Frame frame = attention->shifter->params.frame;
  uint16_t anchor = retina->points.source[point];
  if (frame_anchors(frame) == 2) {
    if (retina->points.reach[point] < SHORTEST_PAIR) return true;
    Slack slack = slack_of(attention->shifter);
    const Points *near =
        retina_around(retina, point, lens_radius(slack, retina->points.reach[point], 0));
    if (!list_reserve(&attention->unsorted, attention->unsorted.count + (size_t)near->count))
      return false;
    offer_pairs(attention, point, near, peak);
    return true;
  }
  if (frame == FRAME_NONE ? point > 0
                          : frame == FRAME_ORIENT && isnan(retina->scene.at[anchor].angle))
    return true;
  PlannedFixation planned = {{{anchor, anchor}},
                             (uint8_t)delay_of(0, peak - retina->points.log_strength[point]),
                             (uint8_t)MIN(attention->most, retina->points.count)};
  return list_push(&attention->unsorted, planned);
}

static bool sort_by_delay(Attention *attention) {
  const PlannedFixation *unsorted = attention->unsorted.at;
  size_t count = attention->unsorted.count;
  if (!list_resize(&attention->queue, count)) return false;
  uint32_t starts[LONGEST_DELAY + 2] = {0};
  int longest = 0;
  for (size_t i = 0; i < count; i++) {
    starts[unsorted[i].delay + 1]++;
    longest = MAX(longest, unsorted[i].delay);
  }
  for (int delay = 0; delay < longest; delay++) starts[delay + 1] += starts[delay];
  for (size_t i = 0; i < count; i++) attention->queue.at[starts[unsorted[i].delay]++] = unsorted[i];
  return true;
}

// Groups come in order already. One that has lost a feature is passed over.
static bool offer_groups(Attention *attention) {
  for (size_t i = 0; i < attention->percept->group_count; i++) {
    const Group *group = &attention->percept->groups[i];
    bool whole = true;
    for (int at = 0; at < group->count; at++)
      whole &= !attention->retina.aside[group->features[at]];
    if (whole &&
        !list_push(&attention->queue, (PlannedFixation){{{(uint16_t)i}}, 0, (uint8_t)group->count}))
      return false;
  }
  return true;
}

static float priority_of(const Attention *attention, Fixation fixation) {
  const float *priorities = attention->priorities.at;
  return (priorities[fixation.anchors[0]] + priorities[fixation.anchors[1]]) / 2;
}

static bool is_too_long(const Attention *attention, Fixation fixation) {
  const Feature *a = &attention->retina.scene.at[fixation.anchors[0]],
                *b = &attention->retina.scene.at[fixation.anchors[1]];
  return hypot(a->x - b->x, a->y - b->y) > attention->longest_pair;
}

// A priority of 1 brings a fixation as far forward as making its features e times as strong would.
static bool sort_by_priority(Attention *attention) {
  size_t count = attention->queue.count;
  if (!attention->priorities.count || !count) return true;
  float worth = (float)(DELAY_PER_LOG_STRENGTH * frame_anchors(attention->shifter->params.frame)),
        peak = 0;
  for (size_t i = 0; i < attention->priorities.count; i++)
    peak = MAX(peak, attention->priorities.at[i]);
  Keys keys = {0};
  bool ok = list_resize(&keys, count) && list_resize(&attention->unsorted, count);
  for (size_t i = 0; ok && i < count; i++) {
    PlannedFixation planned = attention->unsorted.at[i] = attention->queue.at[i];
    float delay = (float)planned.delay + worth * (peak - priority_of(attention, planned.fixation));
    if (is_too_long(attention, planned.fixation)) delay += LONGEST_DELAY + 1 + worth * peak;
    keys.at[i] = sort_key(delay, (uint32_t)i);
  }
  ok = ok && keys_sort(&keys);
  attention->queue.count = 0;
  for (size_t i = 0; ok && i < count; i++) {
    PlannedFixation planned = attention->unsorted.at[(uint32_t)keys.at[i]];
    if (attention->skips_longer && is_too_long(attention, planned.fixation)) break;
    if (!i || priority_of(attention, planned.fixation) >= attention->least_priority)
      attention->queue.at[attention->queue.count++] = planned;
  }
  free(keys.at);
  return ok;
}

void attention_rewind(Attention *attention) {
  attention->effort_left = attention->learning || attention->percept->grouped
                               ? INFINITY
                               : attention->shifter->params.effort * attention->retina.points.count;
  attention->next = 0;
  attention->pending.steered = false;
  max_map_clear(&attention->steered);
}

void attention_promote(Attention *attention) {
  PlannedFixation *queue = attention->queue.at;
  for (size_t at = attention->next; at > 1; at--) SWAP(queue[at - 1], queue[at - 2]);
}

static bool plan(Attention *attention) {
  Retina *retina = &attention->retina;
  int count = retina->points.count;
  attention->unsorted.count = attention->queue.count = 0;
  attention_rewind(attention);
  if (attention->percept->grouped) return offer_groups(attention);
  if (count < attention->fewest || attention->most < attention->fewest) return true;
  int neighbours = NEIGHBOURS_PER_ROUTED * MIN(attention->fullest, MOST_ROUTED);
  retina_measure_reach(retina, MAX(neighbours, MOST_ROUTED));
  float peak = attention->log_strongest = strongest(retina);
  // Ties keep this order. A prime stride from a place that the scene picks favours no side.
  const uint64_t prime = 2654435761;
  int stride = (int)(prime % (uint64_t)count),
      point = (int)(scramble(float_bits((float)retina->radius)) % (uint64_t)count);
  for (int i = 0; i < count && heartbeat(retina->beat, (size_t)count);
       i++, point += stride - (point + stride >= count ? count : 0))
    if (!offer_fixations(attention, point, peak)) return false;
  return sort_by_delay(attention) && sort_by_priority(attention);
}

static void count_efforts(Attention *attention, int fewest, int anchors) {
  attention->efforts[fewest] = 1;
  for (int routed = fewest + 1; routed <= MOST_ROUTED; routed++)
    attention->efforts[routed] =
        attention->efforts[routed - 1] * (routed - anchors) / (routed - fewest);
}

bool attention_begin(Attention *attention, const Shifter *shifter, const Percept *percept,
                     int fewest, bool learning) {
  int capacity = (int)shifter->params.capacity;
  int anchors = frame_anchors(shifter->params.frame);
  bool local = anchors == 1, bare = anchors == 2 && capacity == 2;
  attention->shifter = shifter;
  attention->percept = percept;
  attention->learning = learning;
  attention->priorities.count = attention->inhibited.count = 0;
  if (attention->fewest != fewest) count_efforts(attention, fewest, anchors);
  attention->fewest = fewest;
  attention->most = learning || bare ? capacity
                    : local          ? MIN(ROUTED_PER_LEARNED * capacity, MOST_ROUTED)
                                     : MOST_ROUTED;
  attention->fullest = bare ? MOST_FEATURES : attention->most;
  return retina_open(&attention->retina, shifter, percept->attended) && plan(attention);
}

bool attention_guide(Attention *attention, const Guidance *guidance) {
  size_t count = (size_t)attention->retina.scene.count;
  if (!list_resize(&attention->priorities, count)) return false;
  for (size_t i = 0; i < count; i++) attention->priorities.at[i] = 0;
  priority_map(attention->shifter, &attention->retina, guidance, attention->priorities.at);
  attention->least_priority =
      guidance->cue.kind == CUE_NONE ? 0 : (float)attention->shifter->priority.threshold;
  attention->longest_pair = guidance->diameter + TILES_OF_NOISE * attention->retina.grain;
  attention->skips_longer = guidance->cue.kind == CUE_OBJECT;
  return sort_by_priority(attention);
}

bool attention_inhibit(Attention *attention, Configuration rejected) {
  while (attention->inhibited.count < (size_t)attention->retina.scene.count)
    if (!list_push(&attention->inhibited, false)) return false;
  for (int i = 0; i < rejected.count; i++) attention->inhibited.at[rejected.features[i]] = true;
  return true;
}

static bool is_inhibited(const Attention *attention, Fixation fixation) {
  const bool *inhibited = attention->inhibited.at;
  return attention->inhibited.count &&
         (inhibited[fixation.anchors[0]] || inhibited[fixation.anchors[1]]);
}

const PlannedFixation *attention_next(Attention *attention) {
  const PlannedFixation *queue = attention->queue.at;
  while (attention->next < attention->queue.count &&
         (was_steered_to(attention, queue[attention->next].fixation) ||
          is_inhibited(attention, queue[attention->next].fixation)))
    attention->next++;
  if (attention->effort_left <= 0 ||
      !(attention->pending.steered || attention->next < attention->queue.count))
    return NULL;
  attention->latest = attention->pending.steered ? attention->pending : queue[attention->next++];
  attention->pending.steered = false;
  attention->effort_left -= attention->efforts[attention->latest.routed];
  return &attention->latest;
}

bool attention_set_aside(Attention *attention, const DendexPair *pairs, size_t count) {
  retina_set_aside(&attention->retina, attention->shifter, pairs, count);
  return plan(attention);
}

void attention_probe(const Attention *attention, const ShiftedMap *shifted, Trace *trace) {
  PlannedFixation planned = attention->latest;
  FeatureMap scene = attention->percept->features;
  int first = shifted->source[0], second = shifted->source[shifted->anchors > 1];
  const Feature *a = &scene.at[first], *b = &scene.at[second];
  double half = shifted->anchors ? 0.5 : 0;
  trace_row(trace, shifted->anchors > 0 ? first : -1, shifted->anchors > 1 ? second : -1,
            half * (a->x + b->x), half * (a->y + b->y), shifted->count, planned.steered);
}

void attention_free(Attention *attention) {
  retina_free(&attention->retina);
  free(attention->queue.at);
  max_map_free(&attention->steered);
  free(attention->unsorted.at);
  free(attention->places.at);
  free(attention->priorities.at);
  free(attention->inhibited.at);
  free(attention->routed.x.at);
  free(attention->routed.y.at);
  free(attention->routed.orientation.at);
}
