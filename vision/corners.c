// A segment of length L has strength 1 - exp(-L / SALIENT_LENGTH), which it shares between its two
// ends. A corner has both its ends' strengths, and is weaker the further it lies from them.
#include "vision/corners.h"

#include "signal/drawing.h"

enum { MOST_CHAINED_ENDS = 8000 };

static const float SALIENT_LENGTH = 30;  // in pixels
static const float LEAST_SINE = 0.26f;   // a corner turns by 15 degrees or more
static const float SLIGHTEST_TURN = 18;  // in degrees; early vision may well miss a slighter one
static const float REACH_PER_LENGTH = 0.4f;

static float length_in_pixels(const Feature *end, Chaining how) {
  return (float)(end->length / how.pixel);
}

// Each end keeps its strongest corners.
static void offer_corner(Corners *corners, int end, uint32_t corner) {
  EndCorners *own = &corners->by_end.at[end];
  const Corner *all = corners->all.at;
  own->count = (int)keep_best(own->at, (size_t)own->count, CORNERS_AT_AN_END, corner,
                              all[corner].strength > all[other].strength);
}

static bool is_wanted(const Corners *corners, int end, float strength) {
  const EndCorners *kept = &corners->by_end.at[end];
  return kept->count < CORNERS_AT_AN_END ||
         corners->all.at[kept->at[CORNERS_AT_AN_END - 1]].strength < strength;
}

static bool try_corner(Corners *corners, int first, int second, Chaining how) {
  const Feature *ends = corners->points.at, *a = &ends[first], *b = &ends[second];
  double ax = (ends[first ^ 1].x - a->x) / a->length, ay = (ends[first ^ 1].y - a->y) / a->length;
  double bx = (ends[second ^ 1].x - b->x) / b->length, by = (ends[second ^ 1].y - b->y) / b->length;
  double sine = ax * by - ay * bx, dx = (b->x - a->x) / how.pixel, dy = (b->y - a->y) / how.pixel;
  if (!(fabs(sine) >= LEAST_SINE)) return true;
  double along_a = (dx * by - dy * bx) / sine, along_b = (dx * ay - dy * ax) / sine;
  double miss_a = along_a / fmin(how.reach, REACH_PER_LENGTH * length_in_pixels(a, how)),
         miss_b = along_b / fmin(how.reach, REACH_PER_LENGTH * length_in_pixels(b, how));
  if (!(fabs(miss_a) <= 1 && fabs(miss_b) <= 1)) return true;
  float strength = a->strength * b->strength * (float)exp(-(miss_a * miss_a + miss_b * miss_b) / 2);
  if (!is_wanted(corners, first, strength) || !is_wanted(corners, second, strength)) return true;
  if (!list_push(&corners->all, (Corner){{(uint16_t)first, (uint16_t)second},
                                         0,
                                         (float)(along_a * ax),
                                         (float)(along_a * ay),
                                         strength}))
    return false;
  offer_corner(corners, first, (uint32_t)corners->all.count - 1);
  offer_corner(corners, second, (uint32_t)corners->all.count - 1);
  return true;
}

// Of very many segments, only the longest are chained.
static bool list_ends_from_left(Corners *corners, Chaining how) {
  const Feature *ends = corners->points.at;
  if (!list_resize(&corners->keys, corners->points.count)) return false;
  for (uint32_t i = 0; i < corners->keys.count; i++)
    corners->keys.at[i] = sort_key(-ends[i].length, i);
  if (corners->keys.count > MOST_CHAINED_ENDS && !keys_sort(&corners->keys)) return false;
  corners->keys.count = MIN(corners->keys.count, (size_t)MOST_CHAINED_ENDS);
  for (size_t i = 0; i < corners->keys.count; i++) {
    uint32_t end = (uint32_t)corners->keys.at[i];
    corners->keys.at[i] = sort_key((float)((ends[end].x - ends[0].x) / how.pixel), end);
  }
  return keys_sort(&corners->keys);
}

typedef bool Meeting(Corners *corners, int first, int second, Chaining how);

static bool meet_neighbours(Corners *corners, Meeting *meet, Chaining how) {
  double furthest = 2 * how.reach * how.pixel;
  if (!list_ends_from_left(corners, how)) return false;
  for (size_t i = 0; i < corners->keys.count && heartbeat(how.beat, 1000); i++)
    for (size_t j = i + 1; j < corners->keys.count; j++) {
      const Feature *ends = corners->points.at;
      int first = (uint16_t)corners->keys.at[i], second = (uint16_t)corners->keys.at[j];
      if (ends[second].x - ends[first].x > furthest) break;
      if (fabs(ends[second].y - ends[first].y) <= furthest && !meet(corners, first, second, how))
        return false;
    }
  return true;
}

static bool run_on(const Feature *a, const Feature *b, Chaining how) {
  return fabs(a->x - b->x) + fabs(a->y - b->y) <= how.reach * how.pixel &&
         fabsf(remainderf(a->angle - b->angle, 360)) >= 180 - SLIGHTEST_TURN;
}

static bool splice(Corners *corners, int first, int second) {
  Feature ends[2] = {corners->points.at[first ^ 1], corners->points.at[second ^ 1]};
  uint16_t copied[2] = {(uint16_t)(first ^ 1), (uint16_t)(second ^ 1)};
  segment_aim(ends);
  return corners->points.count >= MOST_FEATURES ||
         (list_append(&corners->points, ends, 2) && list_append(&corners->copied, copied, 2));
}

static bool try_splice(Corners *corners, int first, int second, Chaining how) {
  return !run_on(&corners->points.at[first], &corners->points.at[second], how) ||
         splice(corners, first, second);
}

bool corners_find(Corners *corners, FeatureMap segments, Chaining how) {
  size_t count = (size_t)segments.count / 2 * 2;
  corners->points.count = corners->all.count = 0;
  if (!list_append(&corners->points, segments.at, count) || !list_resize(&corners->copied, count))
    return false;
  for (size_t i = 0; i < count; i++) corners->copied.at[i] = (uint16_t)i;
  if (how.splice && !meet_neighbours(corners, try_splice, how)) return false;
  count = corners->points.count;
  if (!list_resize(&corners->by_end, count)) return false;
  for (size_t i = 0; i < count; i++) {
    Feature *end = &corners->points.at[i];
    end->strength = sqrtf(end->strength * -expm1f(-length_in_pixels(end, how) / SALIENT_LENGTH));
    corners->by_end.at[i].count = 0;
  }
  return meet_neighbours(corners, try_corner, how);
}

void corners_free(Corners *corners) {
  free(corners->points.at);
  free(corners->copied.at);
  free(corners->all.at);
  free(corners->by_end.at);
  free(corners->keys.at);
}
