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

// As a group, a chain has its outermost corners for anchors. Then come its ends, and its middle
// corner if it has one. Users know a corner by the end at which the chain goes on from it.
static bool add_chain(Chains *chains, Chain chain) {
  for (int i = 0; i < 2 * chain.size; i++)
    chain.given[i] = chains->corners.copied.at[chain.ends[i / 2] ^ i % 2];
  const int order[] = {1, chain.size - 1, 0, chain.size, 2};
  Group group = {chain.size + 1};
  for (int i = 0; i < group.count; i++) {
    group.features[i] = (uint16_t)chain.points[order[i]];
    group.given[i] = chain.given[MIN(2 * order[i], 2 * chain.size - 1)];
  }
  return list_push(&chains->found, chain) && list_push(&chains->groups, group);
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
    if (!add_chain(chains, chain)) return false;
  }
  return true;
}

bool chains_find(Chains *chains, FeatureMap segments, Chaining how) {
  chains->found.count = chains->groups.count = chains->all.count = chains->keys.count = 0;
  if (!corners_find(&chains->corners, segments, how)) return false;
  for (size_t i = 0; i < chains->corners.by_end.count; i++)
    if (!extend(chains, (Chain){1, {(uint16_t)i}}, chains->corners.points.at[i].strength, how))
      return false;
  return choose(chains, how);
}

void chains_free(Chains *chains) {
  corners_free(&chains->corners);
  free(chains->found.at);
  free(chains->groups.at);
  edges_free(&chains->edges);
  free(chains->all.at);
  free(chains->keys.at);
}

typedef struct {
  double corner;
  int64_t chains;
} ChainKeys;

static const Param params[] = {
    {KEY(shifter, ChainKeys, corner), PARAM_REAL, "10",
     "Segments make a corner if their lines cross within this many pixels of an end of each.", 0.1,
     100},
    {KEY(shifter, ChainKeys, chains), PARAM_INTEGER, "1000",
     "The most chains that are attended in a scene, the longest and neatest first.", 1, 20000},
    {0},
};

// The side of a pixel, for segments that came without an image. A very short focal length means
// that their units are not pixels.
static double pixel_of(Camera camera) {
  const double shortest = 100, usual = 500;
  return camera.fx && camera.fx < shortest ? camera.fx / usual : 1;
}

// A view is exact, and is taken to be as large as a solid usually is in a photograph. A view that
// duplicates another by symmetry is marked with type 0, and is skipped.
static bool perceive(const void *own, void *scratch, Perceiving how, Percept *percept) {
  enum { PIXELS_IN_A_RADIUS = 60, LEARNED_IN_A_VIEW = 256 };
  const double rounding = 0.01;
  const ChainKeys *keys = own;
  Chains *chains = scratch;
  FeatureMap segments = percept->given;
  Chaining chaining = {0, keys->corner, (size_t)keys->chains, false, how.sizes, how.beat};
  if (how.learning) {
    chaining = (Chaining){spread_radius(spread_of(segments)) / PIXELS_IN_A_RADIUS,
                          rounding,
                          LEARNED_IN_A_VIEW,
                          true,
                          how.sizes,
                          how.beat};
    if (segments.count && !segments.at->type) segments.count = 0;
  } else {
    if (!percept->edges &&
        !edges_draw(percept->edges = &chains->edges, segments, pixel_of(percept->camera)))
      return false;
    chaining.pixel = percept->edges->pixel;
  }
  if (!chains_find(chains, segments, chaining)) return false;
  percept->features = (FeatureMap){chains->corners.points.at, (int)chains->corners.points.count};
  percept->grouped = true;
  percept->group_count = chains->groups.count;
  percept->groups = chains->groups.at;
  percept->chains = chains->found.at;
  return true;
}

static void free_scratch(void *scratch) { chains_free(scratch); }

const FrontEnd chain_front_end = {
    {"chains",
     "Attends to chains of segments that end together, after Beis and Lowe. It learns from meshes.",
     EDGE_MAPS | ZOOMS, CHAINS | MESH_PLACES, params, .size = sizeof(ChainKeys),
     .scratch_size = sizeof(Chains), .free_scratch = free_scratch},
    perceive,
    "photographs",
    "no chain",
    "A solid needs as many edges in a row that turn sharply as the smallest of dendrite.sizes"};
