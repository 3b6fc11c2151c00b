// A chain's strength is the product of its points', and its salience is that for each segment.
#include "vision/chains.h"

static bool holds_segment(const Chain *chain, int end) {
  for (int i = 0; i < chain->size; i++)
    if (chain->ends[i] / 2 == end / 2) return true;
  return false;
}

// Until a chain is chosen, its inner points are the numbers of corners.
static bool extend(Chains *chains, Chain chain, float strength, Chaining how) {
  int last = chain.ends[chain.size - 1] ^ 1;
  if (how.sizes >> chain.size & 1 && chain.ends[0] < last) {
    float salience = logf(strength * chains->corners.points.at[last].strength) / (float)chain.size;
    if (!list_push(&chains->keys, sort_key(-salience, (uint32_t)chains->all.count)) ||
        !list_push(&chains->all, chain))
      return false;
  }
  const EndCorners *next = &chains->corners.by_end.at[last];
  for (int i = 0; how.sizes >> chain.size > 1 && i < next->count; i++) {
    const Corner *corner = &chains->corners.all.at[next->at[i]];
    int end = corner->ends[corner->ends[0] == last];
    if (holds_segment(&chain, end)) continue;
    Chain longer = chain;
    longer.points[longer.size] = next->at[i];
    longer.ends[longer.size++] = (uint16_t)end;
    if (!extend(chains, longer, strength * corner->strength, how)) return false;
  }
  return true;
}

static bool add_corner_point(Chains *chains, Corner *corner, double pixel) {
  const Feature *end = &chains->corners.points.at[corner->ends[0]];
  Feature point = feature_at(end->x + pixel * corner->x, end->y + pixel * corner->y);
  point.strength = corner->strength;
  point.type = end->type + chains->corners.points.at[corner->ends[1]].type;
  corner->point = (uint16_t)chains->corners.points.count;
  return list_push(&chains->corners.points, point);
}

static bool choose(Chains *chains, Chaining how) {
  if (!keys_sort(&chains->keys)) return false;
  size_t count = MIN(chains->keys.count, how.most);
  for (size_t i = 0; i < count && chains->corners.points.count + LONGEST_CHAIN <= UINT16_MAX; i++) {
    Chain chain = chains->all.at[(uint32_t)chains->keys.at[i]];
    chain.points[0] = chain.ends[0];
    chain.points[chain.size] = chain.ends[chain.size - 1] ^ 1;
    for (int at = 1; at < chain.size; at++) {
      Corner *corner = &chains->corners.all.at[chain.points[at]];
      if (!corner->point && !add_corner_point(chains, corner, how.pixel)) return false;
      chain.points[at] = corner->point;
    }
    if (!list_push(&chains->found, chain)) return false;
  }
  return true;
}

bool chains_find(Chains *chains, FeatureMap segments, Chaining how) {
  chains->found.count = chains->all.count = chains->keys.count = 0;
  if (!corners_find(&chains->corners, segments, how)) return false;
  for (size_t i = 0; i < chains->corners.by_end.count; i++)
    if (!extend(chains, (Chain){1, {(uint16_t)i}}, chains->corners.points.at[i].strength, how))
      return false;
  return choose(chains, how);
}

void chains_free(Chains *chains) {
  corners_free(&chains->corners);
  free(chains->found.at);
  free(chains->all.at);
  free(chains->keys.at);
}
