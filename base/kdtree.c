#include "base/kdtree.h"

#include "base/compiler.h"
#include "base/sort.h"

enum { LEAF = 64 };

static void divide(const KdPoint *points, uint64_t *keys, size_t count, int axis, uint64_t *spare) {
  if (count <= LEAF) return;
  for (size_t i = 0; i < count; i++)
    keys[i] = sort_key(points[(uint32_t)keys[i]].at[axis], (uint32_t)keys[i]);
  sort_keys(keys, count, spare);
  size_t middle = count / 2;
  divide(points, keys, middle, (axis + 1) % KD_AXES, spare);
  divide(points, keys + middle + 1, count - middle - 1, (axis + 1) % KD_AXES, spare);
}

bool kdtree_order(const KdPoint *points, size_t count, uint32_t *order) {
  uint64_t *keys = calloc(2 * count + 1, sizeof *keys);
  if (!keys) return false;
  for (size_t i = 0; i < count; i++) keys[i] = i;
  divide(points, keys, count, 0, keys + count);
  for (size_t i = 0; i < count; i++) order[i] = (uint32_t)keys[i];
  free(keys);
  return true;
}

typedef struct {
  const KdPoint *tree;
  KdPoint centre;
  float limit;  // of the squared distance
  size_t most;
  Neighbours *found;
} Search;

static void keep_nearest(Search *search) {
  Neighbours *found = search->found;
  sort_keys(found->keys.at, found->keys.count, found->spare.at);
  found->keys.count = search->most;
  search->limit =
      kd_squared_distance(&search->tree[neighbour_place(found, search->most - 1)], &search->centre);
}

static ALWAYS_INLINE void scan(Search *search, size_t first, size_t count) {
  const KdPoint *points = search->tree + first, centre = search->centre;
  float distances[LEAF], limit = search->limit;
#pragma omp simd
  for (size_t i = 0; i < count; i++) distances[i] = kd_squared_distance(&points[i], &centre);
  uint64_t *keys = search->found->keys.at;
  size_t found = search->found->keys.count;
  for (size_t i = 0; i < count; i++) {
    keys[found] = (uint64_t)float_bits(distances[i]) << 32 | (first + i);
    found += distances[i] <= limit;
  }
  search->found->keys.count = found;
  if (RARELY(found >= 2 * search->most)) keep_nearest(search);
}

// `gaps` is how far outside the run's box the centre is, along each axis.
VECTORISED static void descend(Search *search, size_t first, size_t count, int axis, KdPoint gaps) {
  for (; count > LEAF; axis = (axis + 1) % KD_AXES) {
    size_t half = count / 2, middle = first + half, rest = count - half - 1;
    float gap = search->centre.at[axis] - search->tree[middle].at[axis];
    descend(search, gap < 0 ? first : middle + 1, gap < 0 ? half : rest, (axis + 1) % KD_AXES,
            gaps);
    gaps.at[axis] = gap;
    if (kd_squared_distance(&gaps, &(KdPoint){0}) > search->limit) return;
    scan(search, middle, 1);
    first = gap < 0 ? middle + 1 : first;
    count = gap < 0 ? rest : half;
  }
  scan(search, first, count);
}

bool kdtree_search(const KdPoint *tree, size_t count, KdPoint centre, float reach, size_t most,
                   Neighbours *found) {
  Search search = {tree, centre, reach * reach, MIN(most, count + 1), found};
  size_t room = 2 * search.most + LEAF;
  found->keys.count = 0;
  if (!list_reserve(&found->keys, room) || !list_reserve(&found->spare, room)) return false;
  descend(&search, 0, count, 0, (KdPoint){0});
  if (found->keys.count > search.most) keep_nearest(&search);
  return true;
}

void neighbours_free(Neighbours *found) {
  free(found->keys.at);
  free(found->spare.at);
}
