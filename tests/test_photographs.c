#include "base/sort.h"
#include "dendrite/coefficients.h"
#include "signal/drawing.h"
#include "signal/purposes.h"
#include "stimulus/shapes.h"
#include "stimulus/symmetry.h"
#include "tests/support.h"
#include "verify/assess.h"
#include "verify/evidence.h"
#include "verify/registration.h"
#include "vision/chains.h"
#include "vision/segments.h"

SUITE(photographs);

static const SegmentKeys KEYS = {.contrast = 0.004, .bridge = 15};
static const Camera CAMERA = {500, 520, 300, 250};

static Random stream(uint64_t seed) { return random_stream(seed, FOR_TRIAL, 0, 0); }

// Coarse points tie, along an axis and in distance.
static KdPoint random_point(Random *random, bool coarse) {
  KdPoint point;
  for (int i = 0; i < KD_AXES; i++) {
    double at = 3 * random_normal(random);
    point.at[i] = (float)(coarse ? rint(at) : at);
  }
  return point;
}

Test(photographs, the_tree_finds_what_a_scan_of_every_point_does) {
  enum { MOST = 3000 };
  static KdPoint points[MOST], tree[MOST];
  static uint32_t order[MOST];
  static uint64_t wanted[MOST], spare[MOST];
  Neighbours found = {0};
  for (uint64_t seed = 0; seed < 60; seed++) {
    Random random = stream(seed);
    size_t count = seed < 4 ? seed : random_below(&random, MOST), within = 0;
    size_t most = 1 + random_below(&random, seed % 3 ? 30 : MOST);
    for (size_t i = 0; i < count; i++) points[i] = random_point(&random, seed % 2);
    cr_assert(kdtree_order(points, count, order));
    for (size_t i = 0; i < count; i++) tree[i] = points[order[i]];
    KdPoint centre = random_point(&random, seed % 2);
    for (size_t i = 0; i < count; i++) {
      float distance = kd_squared_distance(&tree[i], &centre);
      if (distance <= 16) wanted[within++] = (uint64_t)float_bits(distance) << 32 | i;
    }
    sort_keys(wanted, within, spare);
    cr_assert(kdtree_search(tree, count, centre, 4, most, &found));
    cr_assert(found.keys.count == MIN(within, most), "seed %d", (int)seed);
    sort_keys(found.keys.at, found.keys.count, spare);
    cr_assert(memcmp(found.keys.at, wanted, found.keys.count * sizeof *wanted) == 0);
  }
  neighbours_free(&found);
}

// Two units lie on one line, and the second runs on alone. Clutter meets the middle of that
// stretch.
Test(photographs, fitted_gaussians_give_the_posterior) {
  enum { SHARED = 20, COUNT = 5 * SHARED };
  KdPoint vectors[COUNT] = {0}, strays[SHARED] = {0};
  uint64_t units[COUNT];
  float weights[COUNT], heavy[SHARED], coefficients[COUNT];
  for (int i = 0; i < COUNT; i++) {
    units[i] = i < SHARED ? 7 : 9;
    vectors[i].at[0] = (float)(i < SHARED ? i : i - SHARED);
    weights[i] = 1;
    strays[i % SHARED].at[0] = (float)(40 + i % SHARED);
    heavy[i % SHARED] = 3;
  }
  must(coefficients_fit((Examples){vectors, units, weights, COUNT},
                        (Examples){strays, NULL, heavy, SHARED}, coefficients, JOB));
  const struct {
    uint64_t unit;
    float at, posterior;
  } cases[] = {{7, 10.5f, 0.5f}, {9, 10.5f, 0.5f}, {9, 30, 1}, {7, 30, 0}, {9, 50, 0.25f}};
  for (size_t each = 0; each < LENGTH(cases); each++) {
    float sum = 0;
    for (int i = 0; i < COUNT; i++)
      if (units[i] == cases[each].unit)
        sum += coefficients[i] * kd_gaussian(&vectors[i], &(KdPoint){{cases[each].at}});
    must_be_near(sum, cases[each].posterior, 0.06);
  }
}

static const Edgel *plain_across(const EdgeMap *edges, Crossing at, float reach, float cosine) {
  bool upright = fabsf(at.normal_x) > fabsf(at.normal_y);
  int steps = (int)(reach / MAX(fabsf(at.normal_x), fabsf(at.normal_y)) + 0.75f);
  for (int step = 0; step <= steps; step = step > 0 ? -step : 1 - step) {
    int column = (int)(at.x + 0.5f) + (upright ? step : 0),
        row = (int)(at.y + 0.5f) + (upright ? 0 : step);
    if (column < 0 || row < 0 || column >= edges->width || row >= edges->height) continue;
    uint32_t number = edges->numbers.at[row * edges->width + column];
    const Edgel *edgel = number ? &edges->edgels.at[number - 1] : NULL;
    if (edgel && fabsf(edgel->normal_x * at.normal_x + edgel->normal_y * at.normal_y) >= cosine &&
        fabsf(crossing_offset(at, edgel)) <= reach)
      return edgel;
  }
  return NULL;
}

static Crossing random_crossing(const EdgeMap *edges, Random *random) {
  double x = random_between(random, 0, edges->width - 1.01),
         y = random_between(random, 0, edges->height - 1.01), turn = random_between(random, 0, 7);
  return (Crossing){(float)x, (float)y, (float)cos(turn), (float)sin(turn)};
}

Test(photographs, the_planes_of_bits_find_the_edgel_that_a_scan_does) {
  const float cosines[] = {0, 0.7f, SECTOR_COSINE, 0.99f};
  Random random = stream(1);
  EdgeMap edges = {0};
  size_t found = 0;
  for (int size = 2; size < 70; size += 7) {
    cr_assert(edges_clear(&edges, size, 72 - size));
    for (int i = 0; i < 5 * size; i++) {
      Crossing at = random_crossing(&edges, &random);
      cr_assert(edges_add(&edges, (int)(at.x + 0.5f), (int)(at.y + 0.5f),
                          (Edgel){at.x, at.y, at.normal_x, at.normal_y}));
    }
    for (int i = 0; i < 2000; i++) {
      Crossing at = random_crossing(&edges, &random);
      float reach = (float)random_between(&random, 0, 19), cosine = cosines[i % 4];
      const Edgel *wanted = plain_across(&edges, at, reach, cosine);
      if (edges_across(&edges, at, reach, cosine) != wanted)
        cr_assert_fail("size %d, try %d", size, i);
      found += wanted != NULL;
    }
  }
  cr_assert(found > 5000);
  edges_free(&edges);
}

// A rectangle of half-sides 80 and 50, turned about (150.25, 120.5) and enlarged.
static Image rectangle(double turn, int zoom, float ink, float paper) {
  Image image = {300 * zoom, 240 * zoom};
  cr_assert(list_resize(&image.grey, (size_t)image.width * (size_t)image.height));
  for (size_t i = 0; i < image.grey.count; i++) {
    size_t row = i / (size_t)image.width;
    double x = (double)(i % (size_t)image.width) / zoom - 150.25, y = (double)row / zoom - 120.5;
    double outside =
        fmax(fabs(x * cos(turn) + y * sin(turn)) - 80, fabs(y * cos(turn) - x * sin(turn)) - 50);
    image.grey.at[i] = ink + (paper - ink) * (float)CLAMP(outside * zoom + 0.5, 0, 1);
  }
  return image;
}

Test(photographs, a_rectangle_gives_its_four_sides_at_any_turn_size_and_contrast) {
  Detection found = {0};
  for (int i = 0; i < 12; i++) {
    double turn = 0.13 * i;
    int zoom = i % 4 ? 1 : 5;
    Image image = rectangle(turn, zoom, i % 2 ? 100 : 230, i % 3 ? 20 : 103);
    found.features.count = 0;
    must(segment_detector.detect(&KEYS, &image, &found, JOB));
    cr_assert(found.features.count == 8, "%zu ends at turn %d", found.features.count, i);
    for (size_t end = 0; end < 8; end++) {
      double x = found.features.at[end].x / zoom - 150.25,
             y = found.features.at[end].y / zoom - 120.5;
      double along = fabs(x * cos(turn) + y * sin(turn)),
             across = fabs(y * cos(turn) - x * sin(turn));
      must_be_near(end < 4 ? across : along, end < 4 ? 50 : 80, 0.15);
      must_be_near(end < 4 ? along : across, end < 4 ? 80 : 50, 3.5);
    }
    free(image.grey.at);
  }
  free(found.features.at), edges_free(&found.edges);
}

Test(photographs, a_blank_or_tiny_image_has_no_segment) {
  static float greys[2000];
  Detection found = {0};
  const int sizes[][2] = {{1, 1}, {2000, 1}, {1, 2000}, {4, 500}, {5, 5}, {40, 50}};
  for (size_t i = 0; i < LENGTH(greys); i++) greys[i] = 77.7f;
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    Image image = {sizes[i][0], sizes[i][1], {greys, (size_t)sizes[i][0] * (size_t)sizes[i][1]}};
    must(segment_detector.detect(&KEYS, &image, &found, JOB));
    cr_assert(found.features.count == 0);
  }
  free(found.features.at), edges_free(&found.edges);
}

static size_t count_chains(const double (*lines)[4], size_t count, Chaining how, Chains *chains) {
  Features segments = {0};
  for (size_t i = 0; i < count; i++)
    cr_assert(segment_add(&segments, lines[i][0], lines[i][1], lines[i][2], lines[i][3]));
  cr_assert(chains_find(chains, (FeatureMap){segments.at, (int)segments.count}, how));
  free(segments.at);
  return chains->found.count;
}

Test(photographs, segments_chain_where_they_end_together_and_turn) {
  const double zigzag[][4] = {
      {0, 0, 96, 0}, {100, 80, 100, 3}, {104, 80, 200, 80}, {200, 80, 200, 0}};
  const double crossing[][4] = {{0, 0, 130, 0}, {100, -30, 100, 80}, {100, 80, 200, 80}};
  const double straight[][4] = {
      {0, 0, 100, 0}, {100, 0, 200, 10}, {200, 10, 200, 90}, {200, 90, 120, 90}};
  Chains chains = {0};
  cr_assert(count_chains(zigzag, 4, (Chaining){1, 10, 99, .sizes = 1 << 3}, &chains) == 2);
  cr_assert(count_chains(zigzag, 4, (Chaining){1, 2, 99, .sizes = 1 << 3}, &chains) == 0);
  cr_assert(count_chains(crossing, 3, (Chaining){1, 10, 99, .sizes = 1 << 3}, &chains) == 0);
  cr_assert(count_chains(straight, 4, (Chaining){1, 10, 99, .sizes = 3 << 3}, &chains) == 1);
  cr_assert(count_chains(straight, 4, (Chaining){1, 10, 99, true, 3 << 3}, &chains) == 2);
  cr_assert(count_chains(zigzag, 4, (Chaining){1, 10, 99, .sizes = 1 << 4}, &chains) == 1);
  const double points[][2] = {{0, 0}, {100, 0}, {100, 80}, {200, 80}, {200, 0}};
  for (size_t i = 0; i < LENGTH(points); i++) {
    must_be_near(chains.corners.points.at[chains.found.at->points[i]].x, points[i][0], 1e-3);
    must_be_near(chains.corners.points.at[chains.found.at->points[i]].y, points[i][1], 1e-3);
  }
  chains_free(&chains);
}

Test(photographs, each_shape_has_its_symmetries_and_one_principal_sight_among_them) {
  const size_t orders[SHAPES] = {12, 4, 24, 1, 24, 2, 1, 2, 2, 2};
  for (int shape = 0; shape < SHAPES; shape++) {
    Solid solid = {0};
    Symmetries symmetries = {0};
    must(shape_make(&solid, shape) && solid_finish(&solid, JOB) &&
         solid_symmetries(&solid, &symmetries));
    cr_assert(symmetries.count == orders[shape], "%s has %zu", shape_name(shape), symmetries.count);
    size_t principal = 0;
    for (size_t i = 0; i < symmetries.count; i++)
      principal += is_principal_sight(
          &symmetries, axes_into(symmetries.at[i], vector_unit((Vector){3, -1, 0.4})));
    cr_assert(principal == 1);
    free(symmetries.at);
    solid_free(&solid);
  }
}

static Vector random_vector(Random *random) {
  double x = random_normal(random), y = random_normal(random);
  return (Vector){x, y, random_normal(random)};
}

// Rodrigues's formula.
static Vector rotated(Vector at, Vector rotation) {
  double angle = vector_length(rotation);
  Vector axis = vector_unit(rotation);
  return vector_plus(
      vector_plus(vector_times(at, cos(angle)), vector_times(vector_cross(axis, at), sin(angle))),
      vector_times(axis, vector_dot(axis, at) * (1 - cos(angle))));
}

Test(photographs, lines_bring_a_stance_back_and_it_is_reported_as_a_rotation_vector) {
  for (uint64_t seed = 0; seed < 50; seed++) {
    Random random = stream(seed);
    Vector z = random_vector(&random), points[12];
    Pose3d truth = {axes_along(z, random_vector(&random)), {1, -2, 12}}, pose = truth;
    pose3d_turn(&pose, vector_times(random_vector(&random), 0.1), (Vector){0, 0, 11});
    for (size_t i = 0; i < LENGTH(points); i++) points[i] = random_vector(&random);
    for (int round = 0; round < 10; round++) {
      PoseStep step = {CAMERA, &pose, pose.shift};
      for (size_t i = 0; i < LENGTH(points); i++) {
        Vector at = camera_project(CAMERA, pose3d_apply(&truth, points[i]));
        pose_step_add(&step, points[i],
                      (Crossing){(float)at.x, (float)at.y, cosf((float)i), sinf((float)i)}, 1);
      }
      cr_assert(pose_step_take(&step));
    }
    DendexStance found = pose3d_report(&pose);
    Vector moved = vector_plus(rotated(points[0], (Vector){found.rx, found.ry, found.rz}),
                               (Vector){found.tx, found.ty, found.tz});
    must_be_near(vector_length(vector_minus(moved, pose3d_apply(&truth, points[0]))), 0, 1e-3);
  }
}

// Three edges at a corner, a repeat of the first, and the first's continuation.
static const Vector CORNER[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 0, 0},
                                {0, 0, 1}, {0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {2, 0, 0}};
// The square that the first two edges span.
static const Vector SQUARE[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0}, {0, 1, 0},
                                {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {1, 1, 0}};

typedef struct {
  double support, if_stretched;
  Cues cues;
} Weighed;

// Weighs some edges, in an image of the lines between the `count` ends that are drawn.
static Weighed weighed(const Vector *places, ChosenEdges chosen, const Vector *drawn,
                       size_t count) {
  Pose3d pose = {axes_along((Vector){1, 1, 1}, (Vector){1, 0, 0}), {0, 0, 4}};
  Features segments = {0};
  for (size_t i = 0; i < count; i += 2) {
    Vector a = camera_project(CAMERA, pose3d_apply(&pose, drawn[i])),
           b = camera_project(CAMERA, pose3d_apply(&pose, drawn[i + 1]));
    cr_assert(segment_add(&segments, a.x, a.y, b.x, b.y));
  }
  FeatureMap map = {segments.at, (int)segments.count};
  Scale scales[2] = {{&scales->lines, .camera = CAMERA}};
  cr_assert(edges_draw_like(&scales->lines, &(EdgeMap){600, 500, .pixel = 1}, map));
  Projection match = {.overlay = {scales, pose, places, &chosen}};
  Support support;
  Weighed found = {support_find(&match.overlay, &support), support_if_stretched(&match)};
  found.cues = cues_find(&match.overlay, &support, scales, map);
  free(segments.at);
  edges_free(&scales->lines);
  return found;
}

Test(photographs, support_grows_with_edges_and_depth_but_hardly_with_collinear_ones) {
  double by_count[4];
  for (size_t i = 0; i < 4; i++)
    by_count[i] = weighed(CORNER, (ChosenEdges){3, {0, 1, 2}}, CORNER, 2 * i).support;
  cr_assert(by_count[0] < 0 && by_count[1] > by_count[0] + 4);
  must_be_near(by_count[2] - by_count[1], by_count[1] - by_count[0], 0.2);
  cr_assert(by_count[3] - by_count[2] > by_count[2] - by_count[1] + 1);
  must_be_near(weighed(CORNER, (ChosenEdges){4, {0, 1, 2, 3}}, CORNER, 6).support, by_count[3],
               0.01);
  double one = expm1(weighed(CORNER, (ChosenEdges){1, {0}}, CORNER, 10).cues.runs),
         two = expm1(weighed(CORNER, (ChosenEdges){2, {0, 4}}, CORNER, 10).cues.runs);
  cr_assert(one > 3 && two > one && two < one + 1);
}

// A lone square is rejected for being flat, whatever else is so. This weighs it as one face of a
// solid that is well supported.
static double evidence_as_face(Cues cues) {
  cues.flatness = 0;
  cues.runs = 4;
  return evidence_of(&cues);
}

Test(photographs, missing_edges_count_against_a_view_unless_something_hides_them) {
  const ChosenEdges all = {4, {0, 1, 2, 3}};
  // The square is cut short, by its own far side or by a line that passes across it.
  Vector cut[] = {{0, 0, 0}, {1, 0, 0},   {0, 0, 0},   {0, 0.6, 0},
                  {1, 0, 0}, {1, 0.6, 0}, {0, 0.6, 0}, {1, 0.6, 0}};
  Weighed whole = weighed(SQUARE, all, SQUARE, 8), shorter = weighed(SQUARE, all, cut, 8);
  cut[6] = (Vector){-0.5, 0.6, 0};
  cut[7] = (Vector){1.5, 0.6, 0};
  Weighed covered = weighed(SQUARE, all, cut, 8);
  cr_assert(whole.cues.lost + whole.cues.lopsided + whole.cues.loose + whole.cues.overshoots == 0);
  cr_assert(shorter.cues.lost > 0.1 && shorter.cues.loose == 2 && shorter.cues.occlusions == 0);
  cr_assert(covered.cues.loose == 0 && covered.cues.occlusions == 2);
  cr_assert(evidence_as_face(shorter.cues) < evidence_as_face(covered.cues) - 2);
  cr_assert(evidence_as_face(covered.cues) < evidence_as_face(whole.cues));
  cr_assert(shorter.if_stretched > shorter.support + 3 && whole.if_stretched < whole.support);
}

Test(photographs, edges_that_are_missing_on_one_side_count_more_than_those_missing_all_round) {
  const ChosenEdges all = {4, {0, 1, 2, 3}};
  const Vector opposite[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
  Cues even = weighed(SQUARE, all, opposite, 4).cues, corner = weighed(SQUARE, all, SQUARE, 4).cues;
  must_be_near(corner.lost, even.lost, 0.1);
  cr_assert(even.lopsided < 0.01 && corner.lopsided > 0.05);
  Cues evened = corner;
  evened.lopsided = even.lopsided;
  cr_assert(evidence_as_face(corner) < evidence_as_face(evened) - 0.5);
}

Test(photographs, a_line_across_a_missing_edge_counts_against_a_view) {
  const ChosenEdges all = {4, {0, 1, 2, 3}};
  const Vector drawn[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0},     {0, 1, 0},
                          {1, 0, 0}, {1, 1, 0}, {0.5, 0.7, 0}, {0.5, 1.3, 0}};
  Cues open = weighed(SQUARE, all, drawn, 6).cues, crossed = weighed(SQUARE, all, drawn, 8).cues;
  cr_assert(open.crossed == 0 && crossed.crossed > 0.9);
  cr_assert(evidence_of(&crossed) < evidence_of(&open));
}

Test(photographs, clutter_s_false_alarms_grow_with_the_solids_and_a_look_alike_s_do_not) {
  Cues faint = {.runs = 2.5, .residual = 0.5},
       stretched = {.runs = 4, .lines = 1, .residual = 0.3, .lag = 5};
  double tenfold = evidence_log_false_alarms(&faint, 20) - evidence_log_false_alarms(&faint, 2);
  cr_assert(tenfold > log(4) && tenfold < log(8));
  double alone = evidence_log_false_alarms(&stretched, 1);
  cr_assert(evidence_log_false_alarms(&stretched, 5) == alone);
  stretched.lag = 0;
  cr_assert(evidence_log_false_alarms(&stretched, 1) < alone - 1);
}

Test(photographs, edges_that_go_on_past_their_vertices_count_against_a_view) {
  const Vector longer[] = {{0, 0, 0}, {1, 0, 0},   {0, 0, 0}, {0, 1.3, 0},
                           {1, 0, 0}, {1, 1.3, 0}, {0, 1, 0}, {1, 1, 0}};
  Cues whole = weighed(SQUARE, (ChosenEdges){4, {0, 1, 2, 3}}, SQUARE, 8).cues,
       cues = weighed(SQUARE, (ChosenEdges){4, {0, 1, 2, 3}}, longer, 8).cues;
  cr_assert(cues.overshoots == 2);
  cr_assert(evidence_of(&cues) < evidence_of(&whole) - 1);
}
