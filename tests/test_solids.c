#include "dendrite/tiles.h"
#include "io/table.h"
#include "signal/drawing.h"
#include "signal/purposes.h"
#include "stimulus/render.h"
#include "stimulus/shapes.h"
#include "stimulus/world.h"
#include "tests/support.h"

SUITE(solids);

static Solid shape_named(const char *name) {
  Solid solid = {0};
  for (int shape = 0; shape < SHAPES; shape++)
    if (strcmp(shape_name(shape), name) == 0) cr_assert(shape_make(&solid, shape));
  must(solid_finish(&solid, JOB));
  return solid;
}

// The numbers of vertices of each degree, as the digits of a number: ones last.
static int degrees_of(const Features *segments) {
  Drawing drawing = {0};
  cr_assert(drawing_join(&drawing, (FeatureMap){segments->at, (int)segments->count}, 0.08));
  int digits = 0;
  for (size_t end = 0; end < drawing.ends.count; end++)
    if (drawing.junctions.at[end].degree)
      digits += (int)pow(10, drawing.junctions.at[end].degree - 1);
  drawing_free(&drawing);
  return digits;
}

static int degrees_seen(const char *name, Viewpoint viewpoint, Lines lines) {
  Solid solid = shape_named(name);
  Features segments = {0};
  cr_assert(solid_draw(&solid, viewpoint, lines, &segments, NULL));
  int digits = degrees_of(&segments);
  free(segments.at);
  solid_free(&solid);
  return digits;
}

static int degrees_in_table(const char *rows) {
  Text table = {0};
  Scenes scenes = {0};
  text_format(&table, "x1,y1,x2,y2\n%s", rows);
  must(table_parse(&scenes, table.bytes.at, table.bytes.count, "table.csv", JOB));
  int digits = degrees_of(&scenes.features);
  scenes_free(&scenes);
  text_free(&table);
  return digits;
}

Test(solids, a_cube_hides_a_vertex_unless_it_is_see_through) {
  cr_assert_eq(degrees_seen("cube", (Viewpoint){30, 20}, LINES_VISIBLE), 430);
  cr_assert_eq(degrees_seen("cube", (Viewpoint){30, 20}, LINES_ALL), 800);
}

Test(solids, a_cube_seen_squarely_is_a_square) {
  for (int quarter = 0; quarter < 4; quarter++)
    cr_assert_eq(degrees_seen("cube", (Viewpoint){90 * (float)quarter, 0}, LINES_VISIBLE), 40);
}

Test(solids, a_partly_hidden_edge_ends_freely) {
  cr_assert_eq(degrees_seen("channel", (Viewpoint){25, 30}, LINES_VISIBLE), 951);
}

Test(solids, crossings_are_not_vertices) {
  cr_assert_eq(degrees_in_table("-1,0,1,0\n0,-1,0,1\n"), 4);
  cr_assert_eq(degrees_in_table("-1,0,1,0\n0,0,0,1\n"), 4);
}

Test(solids, ends_meet_within_the_gap) {
  cr_assert_eq(degrees_in_table("0,0,1,0\n1.01,0.01,0,1\n0.01,0,0,0.98\n"), 30);
  cr_assert_eq(degrees_in_table("0,0,1,0\n1.2,0,0,1\n0,0,0,1\n"), 22);
}

Test(solids, a_short_edge_stays_and_a_repeated_or_empty_one_goes) {
  cr_assert_eq(degrees_in_table("0,0,1,0\n1,0,1,0.01\n1,0.01,0,1\n0,1,0,0\n"), 40);
  cr_assert_eq(degrees_in_table("0,0,1,0\n1,0,0,1\n0,1,0,0\n1,0,0,0\n5,5,5,5\n"), 30);
}

Test(solids, even_views_leave_no_wide_gap) {
  enum { VIEWS = 200 };
  Viewing viewing = {.layout = LAYOUT_EVEN};
  Random random = random_stream(1, FOR_VIEWS, 0, 0);
  for (int i = 0; i < 500; i++) {
    Viewpoint probe = viewpoint_random(&random);
    double nearest = -1;
    for (size_t view = 0; view < VIEWS; view++)
      nearest = fmax(nearest, viewpoints_cosine(probe, viewpoint_of(&viewing, view, VIEWS, NULL)));
    cr_assert(nearest > cos(radians(12)));
  }
}

Test(solids, offset_tilings_share_a_tile_less_as_places_part) {
  enum { OFFSETS = 8 };
  Net *net =
      net_from("{shifter: {frame: translate}, dendrite: {sizes: [2], offsets: %d}}", OFFSETS);
  for (int eighths = 0; eighths <= OFFSETS; eighths++) {
    int same_column = 0, same_row = 0;
    float moved = 3.01f + (float)eighths / OFFSETS;
    for (int number = 0; number < OFFSETS; number++) {
      Tiling tiling = tiling_of(&net->dendrites, number, true);
      Tile here = tile_at(&tiling, 3.01f, 3.01f), there = tile_at(&tiling, moved, moved);
      same_column += here.u == there.u, same_row += here.v == there.v;
    }
    cr_assert(same_column == OFFSETS - eighths && same_row == same_column);
  }
  net_free(net);
}

Test(solids, offset_tilings_of_every_shape_ignore_the_turn) {
  const char *const tilings[] = {"square", "polar", "log-polar", "angular"};
  const char *const worlds[] = {
      "world: {objects: 20, points: 6, oriented: true}\nshifter: {}",
      "world: {kind: paperclips, objects: 20}\nshifter: {features: vertices}"};
  for (size_t i = 0; i < LENGTH(tilings) * LENGTH(worlds); i++) {
    const char *view = i % 2 ? ", azimuth: 0, elevation: 0" : "";
    Text yaml = {0};
    text_format(&yaml,
                "%s\ndendrite: {sizes: [3], offsets: 4, edges: hard, tiling: %s}\n"
                "learn: {rule: sum}\nprotocol: [expose: {size: 1%s}, test: {trials: 100%s}]",
                worlds[i % 2], tilings[i / 2], view, view);
    json_t *results = run_in(path_of("run%zu", i).text, text_string(&yaml));
    must_be_near(measure_of(results, 0, "accuracy"), 1, 0);
    json_decref(results);
    text_free(&yaml);
  }
}

Test(solids, solids_can_be_cluttered_occluded_absent_and_primed) {
  json_t *results = run_in(
      "run",
      "world: {kind: solids}\nviews: {layout: even}\n"
      "shifter: {frame: pair-scale, features: vertices, capacity: 2}\n"
      "dendrite: {sizes: [2], tiling: log-polar, sectors: 12, tile: 0.06, offsets: 2}\n"
      "learn: {rule: sum, gain: 2000}\nverify: {false_alarms: 1e6}\nsearch: {links: 30}\n"
      "protocol: [expose: {presentations: 150}, test: {trials: 100, clutter: 3, visible: 16},\n"
      "  test: {trials: 100, absent: 1}, test: {trials: 100, search: true, spin: 5}]");
  cr_assert(measure_of(results, 0, "accuracy") > 0.7);
  must_be_near(measure_of(results, 1, "false_alarms"), 0, 0);
  cr_assert(measure_of(results, 2, "accuracy") > 0.8);
  json_decref(results);
}
