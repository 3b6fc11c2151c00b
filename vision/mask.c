// Blots are 8-connected, and so holes are 4-connected. Depth is the 3-4 chamfer distance (Borgefors
// 1986), and thinning is Guo and Hall's (1989) in two alternating passes.
#include "vision/mask.h"

#include <string.h>

#include "base/compiler.h"

enum { STRAIGHT = 3, DIAGONAL = 4 };

typedef struct {
  int at[8];  // clockwise from the north, so the even ones share a side
} Steps;

static Steps steps_of(const Mask *mask) {
  int row = mask->width;
  return (Steps){{-row, 1 - row, 1, row + 1, row, row - 1, -1, -row - 1}};
}

static int area_of(const Mask *mask) { return mask->width * mask->height; }

bool mask_new(Mask *mask, int width, int height) {
  size_t area = (size_t)width * (size_t)height;
  *mask = (Mask){width, height, calloc(area, 1), calloc(area, sizeof(int32_t)),
                 calloc(area, sizeof(int32_t))};
  return mask->set && mask->queue && mask->marks;
}

void mask_free(Mask *mask) {
  free(mask->set);
  free(mask->queue);
  free(mask->marks);
}

// Gives a new value to the region of like pixels around one, lists it in `queue`, and returns its
// area. Only the clear region outside everything touches the edge, so rows may wrap.
static int flood(Mask *mask, int start, uint8_t value) {
  Steps steps = steps_of(mask);
  uint8_t old = mask->set[start];
  int count = 0, area = area_of(mask);
  mask->set[start] = value;
  mask->queue[count++] = start;
  for (int next = 0; next < count; next++)
    for (int way = 0; way < 8; way += old ? 1 : 2) {
      int to = mask->queue[next] + steps.at[way];
      if (to < 0 || to >= area || mask->set[to] != old) continue;
      mask->set[to] = value;
      mask->queue[count++] = to;
    }
  return count;
}

enum { CLEAR, SET, VISITED };

static void paint_queue(Mask *mask, int count, uint8_t value) {
  for (int i = 0; i < count; i++) mask->set[mask->queue[i]] = value;
}

static void repaint_visited(Mask *mask, uint8_t value) {
  uint8_t *set = mask->set;
  for (int at = 0, area = area_of(mask); at < area; at++)
    set[at] = set[at] == VISITED ? value : set[at];
}

void mask_drop_specks(Mask *mask, double share) {
  int largest = 0;
  for (int at = 0; at < area_of(mask); at++) {
    int area = mask->set[at] == SET ? flood(mask, at, VISITED) : 0;
    largest = MAX(largest, area);
  }
  for (int at = 0; at < area_of(mask); at++) {
    int area = mask->set[at] == VISITED ? flood(mask, at, SET) : 0;
    if (area < share * largest) paint_queue(mask, area, CLEAR);
  }
}

void mask_fill_holes(Mask *mask, int area) {
  flood(mask, 0, VISITED);
  for (int at = 0; at < area_of(mask); at++) {
    int hole = mask->set[at] == CLEAR ? flood(mask, at, VISITED) : 0;
    if (hole <= area) paint_queue(mask, hole, SET);
  }
  repaint_visited(mask, CLEAR);
}

static void measure_depths(Mask *mask) {
  Steps steps = steps_of(mask);
  int area = area_of(mask), *depths = mask->marks;
  for (int at = 0; at < area; at++) depths[at] = mask->set[at] ? STRAIGHT * area : 0;
  for (int sweep = 0; sweep < 2 * area; sweep++) {
    int at = sweep < area ? sweep : 2 * area - 1 - sweep;
    for (int way = 0; mask->set[at] && way < 8; way++)
      depths[at] = MIN(depths[at], depths[at + steps.at[way]] + (way % 2 ? DIAGONAL : STRAIGHT));
  }
}

void mask_hollow(Mask *mask, double depth) {
  measure_depths(mask);
  for (int at = 0; at < area_of(mask); at++) {
    if (mask->set[at] != SET || mask->marks[at] <= STRAIGHT * depth) continue;
    int area = flood(mask, at, VISITED);
    for (int i = 0; i < area; i++)
      if (mask->marks[mask->queue[i]] > STRAIGHT) mask->set[mask->queue[i]] = CLEAR;
  }
  repaint_visited(mask, SET);
}

// The second pass is the first, turned half round.
static bool is_spare(const Mask *mask, const Steps *steps, int at, int pass) {
  int around[9], crossings = 0, before = 0, after = 0;
  for (int way = 0; way < 9; way++) around[way] = mask->set[at + steps->at[(way + 4 * pass) % 8]];
  for (int way = 0; way < 8; way += 2) {
    crossings += !around[way] && (around[way + 1] || around[way + 2]);
    before += around[way] || around[way + 1];
    after += around[way + 1] || around[way + 2];
  }
  int neighbours = MIN(before, after);
  return crossings == 1 && neighbours >= 2 && neighbours <= 3 &&
         !((around[4] || around[5] || !around[7]) && around[6]);
}

void mask_thin(Mask *mask) {
  Steps steps = steps_of(mask);
  int count = 0;
  for (int at = 0; at < area_of(mask); at++)
    if (mask->set[at]) mask->queue[count++] = at;
  for (int pass = 0, idle = 0; idle < 2; pass ^= 1) {
    int kept = 0;
    for (int i = 0; i < count; i++) mask->marks[i] = is_spare(mask, &steps, mask->queue[i], pass);
    for (int i = 0; i < count; i++) {
      if (mask->marks[i])
        mask->set[mask->queue[i]] = CLEAR;
      else
        mask->queue[kept++] = mask->queue[i];
    }
    idle = kept == count ? idle + 1 : 0;
    count = kept;
  }
}

// Depth first, with `marks` as the stack.
static int trace_from(Mask *mask, int start, int count) {
  Steps steps = steps_of(mask);
  int waiting = 0;
  mask->set[start] = VISITED;
  mask->marks[waiting++] = start;
  while (waiting) {
    int at = mask->queue[count++] = mask->marks[--waiting];
    for (int way = 0; way < 8; way++) {
      int to = at + steps.at[way];
      if (mask->set[to] != SET) continue;
      mask->set[to] = VISITED;
      mask->marks[waiting++] = to;
    }
  }
  return count;
}

int mask_trace(Mask *mask) {
  int count = 0;
  for (int at = 0; at < area_of(mask); at++)
    if (mask->set[at] == SET) count = trace_from(mask, at, count);
  repaint_visited(mask, SET);
  return count;
}
