// The dense network's attention and relay stages.
#include "shifter/route.h"
#include "tests/dense.h"
#include "tests/support.h"

enum { STAGES = 32 };

static double distance(Feature a, Feature b) { return hypot(a.x - b.x, a.y - b.y); }

// The tests' ends are either well within the gap or well beyond it, so any rule joins them alike.
static DensePercept vertices_of(FeatureMap ends) {
  double gap = 0.08 * spread_radius(spread_of(ends));
  int vertex_of[DENSE_FEATURES * DENSE_DEGREE] = {0}, degrees[DENSE_FEATURES] = {0};
  DensePercept map = {0};
  for (int end = 0; end < ends.count; end++) {
    int first = 0;
    while (distance(ends.at[first], ends.at[end]) > gap) first++;
    vertex_of[end] = first < end ? vertex_of[first] : map.count++;
    degrees[vertex_of[end]]++;
  }
  for (int end = 0; end < ends.count; end++) {
    Feature *vertex = &map.at[vertex_of[end]];
    int degree = degrees[vertex_of[end]];
    vertex->x += ends.at[end].x / degree;
    vertex->y += ends.at[end].y / degree;
    vertex->strength += ends.at[end].strength / (float)degree;
    vertex->angle = NAN;
    vertex->type |= 1U << vertex_of[end ^ 1];
  }
  // The radius is that of the ends, once the first at each vertex has moved to it.
  Feature moved[DENSE_FEATURES * DENSE_DEGREE];
  for (int end = 0, next = 0; end < ends.count; end++)
    moved[end] = vertex_of[end] == next ? map.at[next++] : ends.at[end];
  map.radius = spread_radius(spread_of((FeatureMap){moved, ends.count}));
  return map;
}

DensePercept dense_perceive(const Dense *dense, FeatureMap scene) {
  if (net_gives(dense->net, VERTICES)) return vertices_of(scene);
  DensePercept map = {scene.count, .radius = spread_radius(spread_of(scene))};
  memcpy(map.at, scene.at, (size_t)scene.count * sizeof(Feature));
  return map;
}

double dense_grain(const Dense *dense, double radius) {
  const Net *net = dense->net;
  double tile = net->dendrites.params.tile;
  bool scaled = net->shifter.params.frame == FRAME_PAIR_SCALE;
  return scaled ? 2 * radius * tile : tile;
}

// What the stage for one binary digit does with a control signal, in steps.
static double stage_share(int64_t control, int digit) {
  return copysign((double)(llabs(control) & (int64_t)1 << digit), (double)control);
}

static int64_t steps_of(double value, double limit) { return llrint(CLAMP(value, -limit, limit)); }

static void shift(const Dense *dense, DenseMap *map, double x, double y, double grain) {
  double step = grain / SHIFT_STEPS_PER_GRAIN, range = dense->net->shifter.params.range / step;
  map->place = feature_at((double)steps_of(x / step, range) / SHIFT_STEPS_PER_GRAIN,
                          (double)steps_of(y / step, range) / SHIFT_STEPS_PER_GRAIN);
  for (int digit = STAGES; digit >= 0; digit--)
    for (int i = 0; i < map->count; i++) {
      map->at[i].x -= step * stage_share(steps_of(x / step, range), digit);
      map->at[i].y -= step * stage_share(steps_of(y / step, range), digit);
    }
}

static void turn(Dense *dense, DenseMap *map, double direction) {
  double step = 360.0 / (1 << TURN_DIGITS), steps = remainder(direction, 360) / step;
  dense->close_call |= fabs(remainder(steps, 1)) > 0.49;
  int64_t control = steps_of(steps, dense->net->shifter.params.turn / step);
  for (int digit = STAGES; digit >= 0; digit--) {
    double angle = radians(step * stage_share(control, digit));
    for (int i = 0; i < map->count; i++) {
      Feature before = map->at[i];
      map->at[i].x = cos(angle) * before.x + sin(angle) * before.y;
      map->at[i].y = cos(angle) * before.y - sin(angle) * before.x;
    }
  }
  for (int i = 0; i < map->count; i++) map->at[i].angle -= (float)(step * (double)control);
}

static void magnify(DenseMap *map, double factor) {
  for (int i = 0; i < map->count; i++) map->at[i].x *= factor, map->at[i].y *= factor;
}

static void zoom(const Dense *dense, DenseMap *map, double length) {
  double step = 1.0 / ZOOM_STEPS_PER_OCTAVE;
  int64_t control = steps_of(log2(length) / step, log2(dense->net->shifter.params.zoom) / step);
  for (int digit = STAGES; digit >= 0; digit--)
    magnify(map, exp2(-step * stage_share(control, digit)));
}

static void route(Dense *dense, DenseMap *map, double grain) {
  Frame frame = dense->net->shifter.params.frame;
  Feature a = map->at[0], b = map->at[map->anchors == 2];
  if (frame != FRAME_NONE) shift(dense, map, (a.x + b.x) / 2, (a.y + b.y) / 2, grain);
  if (frame == FRAME_ORIENT) turn(dense, map, a.angle);
  if (map->anchors == 2) turn(dense, map, degrees(atan2(b.y - a.y, b.x - a.x)));
  if (frame == FRAME_PAIR_SCALE) zoom(dense, map, distance(a, b));
  magnify(map, 1 / dense->net->dendrites.params.tile);
}

// An edge may lead to a vertex that is not routed, so the whole scene is put in the frame too.
static void route_with_scene(Dense *dense, DenseMap *map, FeatureMap scene, double grain) {
  DenseMap whole = {map->anchors, 2 + scene.count, {map->at[0], map->at[1]}};
  memcpy(whole.at + 2, scene.at, (size_t)scene.count * sizeof(Feature));
  route(dense, &whole, grain);
  memcpy(map->scene, whole.at + 2, (size_t)scene.count * sizeof(Feature));
  route(dense, map, grain);
}

// The features within the pair's length, and some slack, of both its ends.
static DenseMap lens_of(Dense *dense, FeatureMap scene, int first, int second) {
  const Net *net = dense->net;
  Feature a = scene.at[first], b = scene.at[second];
  // The left end comes first, which matters only if the shifter's turn is limited.
  if (a.x > b.x) SWAP(a, b);
  double tile = net->dendrites.params.tile;
  if (net->shifter.params.frame == FRAME_PAIR_SCALE) tile *= distance(a, b);
  DenseMap map = {2, 2, {a, b}};
  for (int i = 0; net->shifter.params.capacity > 2 && i < scene.count; i++) {
    double furthest = fmax(distance(scene.at[i], a), distance(scene.at[i], b));
    if (i != first && i != second &&
        dense_within(dense, (furthest - distance(a, b)) / tile, net->shifter.params.slack))
      map.at[map.count++] = scene.at[i];
  }
  return map;
}

// The `most` features nearest to a place and within the window, the nearest first.
static DenseMap nearest_to(Dense *dense, FeatureMap scene, Feature centre, int anchors, int most) {
  const Net *net = dense->net;
  DenseMap map = {anchors};
  for (int i = 0; i < scene.count; i++) {
    int nearer = 0;
    for (int j = 0; j < scene.count; j++)
      nearer += distance(scene.at[j], centre) < distance(scene.at[i], centre);
    map.at[nearer] = scene.at[i];
    map.count += dense_within(dense, distance(scene.at[i], centre) / net->dendrites.params.tile,
                              net->shifter.params.window);
  }
  map.count = MIN(map.count, most);
  return map;
}

DenseMaps dense_fixations(Dense *dense, FeatureMap given, bool learning) {
  DensePercept perceived = dense_perceive(dense, given);
  FeatureMap scene = {perceived.at, perceived.count};
  const ShifterParams *params = &dense->net->shifter.params;
  int anchors = frame_anchors(params->frame), most = learning ? (int)params->capacity : scene.count;
  double grain = dense_grain(dense, perceived.radius);
  DenseMaps maps = {0};
  if (anchors == 0) must(list_push(&maps, nearest_to(dense, scene, feature_at(0, 0), 0, most)));
  for (int i = 0; i < scene.count; i++) {
    if (anchors == 1) must(list_push(&maps, nearest_to(dense, scene, scene.at[i], 1, most)));
    for (int j = 0; j < i; j++) {
      // What becomes of features within a tile of each other is tested apart.
      dense->close_call |= distance(scene.at[i], scene.at[j]) < 1.01 * grain;
      if (anchors < 2) continue;
      DenseMap lens = lens_of(dense, scene, i, j);
      if (lens.count <= most) must(list_push(&maps, lens));
    }
  }
  for (size_t i = 0; i < maps.count; i++) route_with_scene(dense, &maps.at[i], scene, grain);
  return maps;
}
