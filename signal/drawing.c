// Ends are joined nearest first. Near a solid's outline distinct vertices come very close, so the
// gap is only a limit: a lone end may cross all of it, but two vertices merge only if the drawing's
// own noise could have parted them, and never if a segment runs between them.
#include "signal/drawing.h"

#include "base/sort.h"

enum { LINKS_PER_END = 6 };

// The noise is the median distance from an end to the nearest other.
static const double NOISES_BRIDGED = 3.5, ROUNDING = 1e-5;

void segment_aim(Feature ends[2]) {
  double dx = ends[1].x - ends[0].x, dy = ends[1].y - ends[0].y, length = sqrt(dx * dx + dy * dy);
  ends[0].angle = length > 0 ? 360 * direction_of((float)(dx / length), (float)(dy / length)) : 0;
  ends[1].angle = ends[0].angle - copysignf(180, ends[0].angle);
  ends[0].length = ends[1].length = (float)length;
}

bool segment_add(Features *features, double x1, double y1, double x2, double y2) {
  Feature ends[2] = {feature_at(x1, y1), feature_at(x2, y2)};
  segment_aim(ends);
  return ends[0].length == 0 || list_append(features, ends, 2);
}

bool features_are_segments(const Feature *features, size_t count) {
  for (size_t i = 0; i + 1 < count; i += 2) {
    const Feature *a = &features[i], *b = a + 1;
    double length = sqrt(features_squared_distance(a, b));
    if (isnan(a->angle) || length == 0 || !(fabs(a->length - length) <= 0.01 * length))
      return false;
  }
  return count % 2 == 0;
}

// Each end starts alone, measured in radii from the drawing's centre, and sorted from the left.
static void scatter(Drawing *drawing, FeatureMap map, Spread spread, double radius) {
  drawing->order.count = drawing->links.count = 0;
  for (int i = 0; i < map.count; i++) {
    double x = (map.at[i].x - spread.x) / radius, y = (map.at[i].y - spread.y) / radius;
    drawing->clusters.at[i] = (Cluster){x, y, INFINITY, 1, i, i};
    // A segment of no length is no edge.
    if (map.at[i].length == 0) drawing->ends.at[i].strength = 0;
    if (drawing->ends.at[i].strength > 0)
      drawing->order.at[drawing->order.count++] = sort_key((float)x, (uint32_t)i);
  }
  sort_keys(drawing->order.at, drawing->order.count, drawing->spare.at);
}

// Links one end to the nearest few on its right.
static void link_end(Drawing *drawing, size_t place, double gap) {
  uint32_t end = (uint32_t)drawing->order.at[place];
  Cluster *own = &drawing->clusters.at[end];
  uint64_t *links = drawing->links.at + drawing->links.count;
  size_t count = 0;
  for (size_t i = place + 1; i < drawing->order.count; i++) {
    uint32_t neighbour = (uint32_t)drawing->order.at[i];
    Cluster *near = &drawing->clusters.at[neighbour];
    double dx = near->x - own->x, dy = near->y - own->y;
    if (dx > gap) break;
    float distance = (float)(dx * dx + dy * dy);
    if (distance > gap * gap || neighbour == (end ^ 1)) continue;
    own->nearest = MIN(own->nearest, distance);
    near->nearest = MIN(near->nearest, distance);
    uint64_t link = sort_key(distance, end << 16 | neighbour);
    count = keep_best(links, count, LINKS_PER_END, link, link < other);
  }
  drawing->links.count += count;
}

static double noise_of(Drawing *drawing) {
  uint64_t *keys = drawing->order.at;
  size_t count = 0;
  for (uint32_t end = 0; end < drawing->clusters.count; end++)
    if (isfinite(drawing->clusters.at[end].nearest))
      keys[count++] = sort_key(drawing->clusters.at[end].nearest, end);
  sort_keys(keys, count, drawing->spare.at);
  return count ? sqrtf(drawing->clusters.at[(uint32_t)keys[count / 2]].nearest) : 0;
}

static bool share_a_segment(const Cluster *clusters, int a, int b) {
  for (int i = 0, end = b; i < clusters[b].count; i++, end = clusters[end].next)
    if (clusters[end ^ 1].root == a) return true;
  return false;
}

static void merge_if_near(Cluster *clusters, uint64_t link, double gap, double noise) {
  int a = clusters[link >> 16 & 0xffff].root, b = clusters[link & 0xffff].root;
  if (a == b) return;
  if (clusters[a].count < clusters[b].count) SWAP(a, b);
  Cluster *large = &clusters[a], *small = &clusters[b];
  double dx = large->x / large->count - small->x / small->count;
  double dy = large->y / large->count - small->y / small->count;
  double limit = small->count == 1 ? gap : MIN(gap, NOISES_BRIDGED * noise + ROUNDING);
  if (dx * dx + dy * dy > limit * limit || share_a_segment(clusters, a, b)) return;
  for (int i = 0, end = b; i < small->count; i++, end = clusters[end].next) clusters[end].root = a;
  large->x += small->x;
  large->y += small->y;
  large->count += small->count;
  SWAP(large->next, small->next);
}

static void make_vertex(Drawing *drawing, int first, Spread spread, double radius) {
  Cluster *clusters = drawing->clusters.at, *vertex = &clusters[clusters[first].root];
  Feature *ends = drawing->ends.at;
  double strength = 0;
  for (int i = 0, end = first; i < vertex->count; i++, end = clusters[end].next) {
    strength += ends[end].strength;
    ends[end].strength = 0;
    clusters[end].root = first;
  }
  ends[first] = feature_at(spread.x + radius * vertex->x / vertex->count,
                           spread.y + radius * vertex->y / vertex->count);
  ends[first].strength = (float)(strength / vertex->count);
}

// A segment that is drawn twice is one edge.
static Junction list_vertex(Drawing *drawing, int vertex) {
  const Cluster *clusters = drawing->clusters.at;
  Junction junction = {(uint32_t)drawing->spokes.count, 0};
  drawing->first_ends.at[drawing->vertices.count] = (uint16_t)vertex;
  drawing->vertices.at[drawing->vertices.count++] = drawing->ends.at[vertex];
  uint16_t *spokes = drawing->spokes.at + junction.first_spoke;
  int end = vertex;
  do {
    uint32_t at = 0;
    spokes[junction.degree] = (uint16_t)clusters[end ^ 1].root;
    while (spokes[at] != spokes[junction.degree]) at++;
    junction.degree += at == junction.degree;
  } while ((end = clusters[end].next) != vertex);
  drawing->spokes.count += junction.degree;
  return junction;
}

static bool make_room(Drawing *drawing, FeatureMap segments) {
  size_t count = (size_t)segments.count, links = LINKS_PER_END * count + 1;
  drawing->ends.count = drawing->spokes.count = drawing->vertices.count = 0;
  return list_reserve(&drawing->vertices, count) && list_reserve(&drawing->first_ends, count) &&
         list_resize(&drawing->junctions, count) && list_reserve(&drawing->spokes, count) &&
         list_resize(&drawing->clusters, count) && list_reserve(&drawing->order, count) &&
         list_reserve(&drawing->links, links) && list_reserve(&drawing->spare, links) &&
         list_append(&drawing->ends, segments.at, count);
}

bool drawing_join(Drawing *drawing, FeatureMap segments, double gap) {
  segments.count -= segments.count % 2;
  drawing->gap = gap;
  if (!make_room(drawing, segments)) return false;
  Spread spread = spread_of(segments);
  double radius = spread_radius(spread) > 0 ? spread_radius(spread) : 1;
  scatter(drawing, segments, spread, radius);
  for (size_t place = 0; place < drawing->order.count; place++) link_end(drawing, place, gap);
  double noise = noise_of(drawing);
  sort_keys(drawing->links.at, drawing->links.count, drawing->spare.at);
  for (size_t i = 0; i < drawing->links.count; i++)
    merge_if_near(drawing->clusters.at, drawing->links.at[i], gap, noise);
  for (int end = 0; end < segments.count; end++)
    if (drawing->ends.at[end].strength > 0) make_vertex(drawing, end, spread, radius);
  for (int end = 0; end < segments.count; end++)
    drawing->junctions.at[end] =
        drawing->ends.at[end].strength > 0 ? list_vertex(drawing, end) : (Junction){0};
  return true;
}

bool drawing_has_vertex(const Drawing *drawing) {
  for (size_t end = 0; end < drawing->ends.count; end++)
    if (drawing->junctions.at[end].degree > 1) return true;
  return false;
}

double drawings_overlap(const Drawing *scene, const Drawing *view, const DendexPair *pairs,
                        size_t count, int32_t *partners) {
  for (size_t end = 0; end < view->ends.count; end++) partners[end] = -1;
  for (size_t i = 0; i < count; i++) partners[pairs[i].view] = pairs[i].scene;
  size_t shared = 0, seen = 0;
  for (size_t i = 0; i < count; i++) {
    Junction here = scene->junctions.at[pairs[i].scene], there = view->junctions.at[pairs[i].view];
    seen += here.degree;
    for (uint32_t a = here.first_spoke; a < here.first_spoke + here.degree; a++)
      for (uint32_t b = there.first_spoke; b < there.first_spoke + there.degree; b++)
        shared += scene->spokes.at[a] == partners[view->spokes.at[b]];
  }
  return (double)shared / (double)MAX(MAX(seen, view->spokes.count), 1);
}

void drawing_free(Drawing *drawing) {
  free(drawing->ends.at);
  free(drawing->junctions.at);
  free(drawing->spokes.at);
  free(drawing->vertices.at);
  free(drawing->first_ends.at);
  free(drawing->clusters.at);
  free(drawing->order.at);
  free(drawing->links.at);
  free(drawing->spare.at);
}
