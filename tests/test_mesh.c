// Mesh files as exporters write them, and as a failed copy leaves them.
#include <unistd.h>

#include "io/mesh.h"
#include "signal/purposes.h"
#include "stimulus/render.h"
#include "tests/support.h"

SUITE(mesh);

static bool read_bytes(Solid *solid, const char *name, const char *bytes, size_t size) {
  write_bytes(scratch(name).text, bytes, size);
  return mesh_read(solid, scratch(name).text, JOB);
}

static bool read_text(Solid *solid, const char *name, const char *text) {
  return read_bytes(solid, name, text, strlen(text));
}

static const float CORNER_LINES[4][3] = {{0, 0, 0}, {-3, 0, 0}, {0, 2, 0}, {0, 0, 1.5f}};
static const int FACES[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}};

static void add_value(Text *text, const void *value, size_t width, bool big_endian) {
  for (size_t i = 0; i < width; i++)
    text_add_char(text, ((const char *)value)[big_endian ? width - 1 - i : i]);
}

static void binary_ply(Text *text, bool big_endian) {
  text_format(text,
              "ply\r\nformat binary_%s_endian 1.0\r\nelement vertex 4\r\nproperty short x\r\n"
              "property uchar red\r\nproperty double z\r\nproperty float32 y\r\n"
              "element face 4\r\nproperty list uchar int vertex_index\r\nend_header\r\n",
              big_endian ? "big" : "little");
  for (int i = 0; i < 4; i++) {
    add_value(text, &(int16_t){(int16_t)CORNER_LINES[i][0]}, 2, big_endian);
    text_add_char(text, '\n');
    add_value(text, &(double){CORNER_LINES[i][2]}, 8, big_endian);
    add_value(text, &CORNER_LINES[i][1], 4, big_endian);
  }
  for (int i = 0; i < 12; i++) {
    if (i % 3 == 0) text_add_char(text, 3);
    add_value(text, &FACES[i / 3][i % 3], 4, big_endian);
  }
}

static void binary_stl(Text *text) {
  static const char zeros[12];
  text_format(text, "%-80s", "solid, though binary");
  add_value(text, &(uint32_t){4}, 4, false);
  for (int face = 0; face < 4; face++) {
    text_add_bytes(text, zeros, 12);
    for (int i = 0; i < 3; i++) add_value(text, CORNER_LINES[FACES[face][i]], 12, false);
    text_add_bytes(text, zeros, 2);
  }
}

static void text_stl(Text *text) {
  text_add(text, "SOLID a\n");
  for (int face = 0; face < 4; face++) {
    text_add(text, " facet normal 0 0 0\n  outer loop\n");
    for (const int *at = FACES[face]; at < FACES[face] + 3; at++)
      text_format(text, "\tVERTEX %e %e %e\n", CORNER_LINES[*at][0], CORNER_LINES[*at][1],
                  CORNER_LINES[*at][2]);
    text_add(text, "  endloop\n endfacet\n");
  }
  text_add(text, "endsolid a");
}

typedef struct {
  const char *name;
  Text text;
} Sample;

enum { SAMPLES = 8 };

static void tetrahedra(Sample samples[SAMPLES]) {
  const char *const names[] = {"a.off", "a.obj", "b.obj", "a.ply",
                               "b.ply", "c.ply", "a.stl", "b.stl"};
  for (int i = 0; i < SAMPLES; i++) samples[i] = (Sample){names[i]};
  text_add(&samples[0].text,
           "COFF\r4 4 6\r0 0 0 1\r-3 0 0 1\r0 2 0 1\r0 0 1.5 1\r"
           "3 0 2 1\r3 0 1 3\r3 1 2 3\r3 0 3 2 255 0 0\r");
  text_add(&samples[1].text,
           "\xef\xbb\xbfv 0 0 0\r\nv -3 0 0 .5 .5 .5\r\nv\t0 2 0\r\nv 0 0 1,5\r\nvn 0 0 1\r\n"
           "usemtl a\r\nf 1//1 3//1 \\\r\n 2//1\r\nf -4 -3 -1\r\nf 2/1 3/1 4/1\r\nf 1 4 3");
  text_add(&samples[2].text, "v 0 0 0\nv -3 0 0\nv 0 2 0\nv 0 0 1.5\nl 1 2 3 1 4 2\nl 3 4\n");
  text_add(&samples[3].text,
           "ply\nformat ascii 1.0\ncomment element face 9\nelement vertex 4\nproperty float x\n"
           "property float y\nproperty float z\nelement face 4\n"
           "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
           "end_header\n0 0 0\n-3 0 0\n0 2 0\n0 0 1.5\n"
           "3 0 2 1 2 .1 .2\n3 0 1 3 0\n3 1 2 3 0\n3 0 3 2 0\n");
  binary_ply(&samples[4].text, false);
  binary_ply(&samples[5].text, true);
  binary_stl(&samples[6].text);
  text_stl(&samples[7].text);
}

// Its bounding box runs from (-3, 0, 0) to (0, 2, 1.5).
static bool is_the_tetrahedron(const Solid *solid) {
  int found = 0;
  for (size_t i = 0; i < solid->points.count; i++)
    for (int j = 0; j < 4; j++) {
      Vector at = vector_times(solid->points.at[i], solid->radius);
      found += is_near(at.x - 1.5, CORNER_LINES[j][0], 1e-9) &&
               is_near(at.y + 1, CORNER_LINES[j][1], 1e-9) &&
               is_near(at.z + 0.75, CORNER_LINES[j][2], 1e-9);
    }
  return found == 4 && solid->edges.count == 6;
}

Test(mesh, every_way_of_writing_a_solid_gives_that_solid) {
  Sample samples[SAMPLES];
  tetrahedra(samples);
  for (Sample *at = samples; at < samples + SAMPLES; at++) {
    Solid solid = {0};
    must(read_bytes(&solid, at->name, at->text.bytes.at, at->text.bytes.count));
    cr_expect(is_the_tetrahedron(&solid), "%s", at->name);
    solid_free(&solid);
    text_free(&at->text);
  }
}

// An OBJ that is cut between two lines is a mesh like any other, and so is a shorter wire.
Test(mesh, a_truncated_file_is_never_a_smaller_mesh) {
  Sample samples[SAMPLES];
  tetrahedra(samples);
  for (Sample *at = samples; at < samples + SAMPLES; at++) {
    const char *bytes = at->text.bytes.at;
    for (size_t size = 1; strcmp(at->name, "b.obj") != 0 && size < at->text.bytes.count; size++) {
      if (strstr(at->name, "obj") && strchr("\r\n", bytes[size - 1])) continue;
      Solid solid = {0};
      if (read_bytes(&solid, at->name, bytes, size))
        cr_expect(is_the_tetrahedron(&solid) && solid.faces.count == 4, "%s: %zu", at->name, size);
      else
        cr_expect(strstr(test_job.error, at->name));
      solid_free(&solid);
    }
    text_free(&at->text);
  }
}

#define PLY_POINTS                                                                \
  "ply\nformat ascii 1.0\nelement vertex 4\nproperty float X\nproperty float Y\n" \
  "property float Z\n"
#define CORNERS "0 0 0\n-3 0 0\n0 2 0\n0 0 1.5\n"
#define TRIANGLES "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n"

// Frees the text.
static void must_be_the_tetrahedron(const char *name, Text *text) {
  Solid solid = {0};
  must(read_bytes(&solid, name, text->bytes.at, text->bytes.count));
  cr_expect(is_the_tetrahedron(&solid), "%s", text_string(text));
  solid_free(&solid);
  text_free(text);
}

Test(mesh, wires_strips_weights_and_paths_are_read_as_they_are_meant) {
  const char *const cases[][2] = {
      {"a.ply",
       PLY_POINTS "element face 1\nproperty list uchar int vertex_indices\n"
                  "element edge 3\nproperty int vertex1\nproperty int vertex2\nproperty uchar red\n"
                  "end_header\n" CORNERS "3 0 1 2\n0 3 9\n1 3 9\n2 3 9\n"},
      {"a.ply", PLY_POINTS "element tristrips 1\nproperty list int int vertex_indices\n"
                           "end_header\n" CORNERS "9 0 1 2 3 -1 2 3 0 1\n"},
      {"a.off", "C4OFF 4 4 0\n0 0 0 2 9\n-6 0 0 2 9\n0 -2 0 -1 9\n0 0 6 4 9\n" TRIANGLES},
      {"a.off", "nOFF\n3\n4 4 6\n" CORNERS TRIANGLES "0 1\n"},
      {"a.obj",
       "# C:\\models\\\nv 0 0 0 2\nv -3 0 0 2\nv 0 2 0\nv 0 0 1.5\no a\\\nf 1 2 3\n"
       "l 1 4 \\ \n 2\nl 3 4\n"},
  };
  Text text = {0};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    text_add(&text, cases[i][1]);
    must_be_the_tetrahedron(cases[i][0], &text);
  }
  text_add(&text, "\xff\xfe");
  for (const char *at = "OFF 4 4 0\n" CORNERS TRIANGLES; *at; at++)
    text_add_bytes(&text, (char[]){*at, 0}, 2);
  must_be_the_tetrahedron("a.off", &text);
}

Test(mesh, rarer_binary_forms_are_read) {
  Text text = {0};
  text_add(&text, "NOFF BINARY\n");
  for (int i = 0; i < 3; i++) add_value(&text, &(int){4}, 4, true);
  for (int i = 0; i < 24; i++) add_value(&text, &CORNER_LINES[i / 6][i % 3], 4, true);
  for (int i = 0; i < 24; i++)
    add_value(&text, &(int){i % 6 == 0 ? 3 : i % 6 > 3 ? 1 : FACES[i / 6][i % 6 - 1]}, 4, true);
  must_be_the_tetrahedron("a.off", &text);

  text_add(&text,
           "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty int64 x\n"
           "property float y\nproperty float16 z\nelement edge 6\nproperty uint64 vertex1\n"
           "property uint64 vertex2\nend_header\n");
  for (int i = 0; i < 4; i++) {
    add_value(&text, &(int64_t){(int64_t)CORNER_LINES[i][0]}, 8, false);
    add_value(&text, &CORNER_LINES[i][1], 4, false);
    add_value(&text, &(uint16_t){i == 3 ? 0x3e00 : 0}, 2, false);
  }
  for (const char *end = "010203121323"; *end; end++)
    add_value(&text, &(int64_t){*end - '0'}, 8, false);
  must_be_the_tetrahedron("a.ply", &text);

  binary_stl(&text);
  text.bytes.at[80] = 3;
  Solid solid = {0};
  must_refuse(read_bytes(&solid, "a.stl", text.bytes.at, text.bytes.count), "more than its header");
  solid_free(&solid);
  text.bytes.at[80] = 0;
  must_be_the_tetrahedron("a.stl", &text);
}

static bool stop(void *user, const char *task, int64_t done, int64_t total) {
  return user || !task || done > total;
}

Test(mesh, a_long_file_can_be_stopped_and_its_corners_are_limited) {
  Text text = {0};
  Solid solid = {0};
  text_add(&text, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf");
  for (int i = 0; i <= MOST_CORNERS / 3; i++) text_add(&text, " 1 2 3");
  text_add(&text, "\n");
  must_refuse(read_text(&solid, "a.obj", text_string(&text)), "corners, over the limit");
  test_job.progress = stop;
  must_refuse(read_text(&solid, "a.obj", text_string(&text)), "interrupted");
  solid_free(&solid);
  text_free(&text);
}

Test(mesh, seams_and_points_along_an_edge_are_not_drawn) {
  Solid solid = {0};
  must(read_text(
      &solid, "fan.off",
      "OFF 5 3 0\n0 0 0\n1 0 0\n2 0 0 # midway\n2 2 0\n0 2 0\n3 0 1 4\n3 1 3 4\n3 3 2 1\n"));
  cr_assert_eq(solid.edges.count, 4);
  solid_free(&solid);
}

// A square plate of triangles, `count` cells a side, with corners at heights of up to `roughness`
// cells.
static Solid rough_plate(uint32_t count, double roughness) {
  Random random = random_stream(1, FOR_TRIAL, 0, 0);
  Solid solid = {0};
  for (uint32_t row = 0; row <= count; row++)
    for (uint32_t column = 0; column <= count; column++) {
      uint32_t at = (uint32_t)solid.points.count, above = at - count - 1;
      bool inner = row % count && column % count;
      Vector point = {column, row, inner ? roughness * random_between(&random, -1, 1) : 0};
      cr_assert(list_push(&solid.points, vector_times(point, 2.0 / count)));
      const uint32_t triangles[2][3] = {{above - 1, above, at}, {above - 1, at, at - 1}};
      for (int i = 0; row && column && i < 2; i++)
        cr_assert(list_append(&solid.corners, triangles[i], 3) && solid_close_face(&solid));
    }
  must(solid_finish(&solid, JOB));
  return solid;
}

Test(mesh, of_too_many_edges_the_sharpest_are_kept_whole) {
  Solid rough = rough_plate(60, 0.03), jagged = rough_plate(60, 0.4);
  cr_assert_eq(rough.edges.count, 4);
  cr_assert_eq(jagged.edges.count, MOST_EDGES);
  for (size_t i = 0; i < jagged.edges.count; i++) cr_assert(!edge_is_slight(&jagged.edges.at[i]));
  solid_free(&rough);
  solid_free(&jagged);
}

Test(mesh, the_tree_of_faces_hides_what_a_scan_of_every_face_does) {
  Solid solid = rough_plate(12, 1);
  Features quick = {0}, plain = {0}, all = {0};
  for (int pass = 0; pass < 2; pass++) {
    for (int view = 0; view < 10; view++) {
      Viewpoint viewpoint = {37.0f * (float)view, 17.0f * (float)view};
      cr_assert(solid_draw(&solid, viewpoint, LINES_VISIBLE, pass ? &plain : &quick, NULL));
      cr_assert(pass || solid_draw(&solid, viewpoint, LINES_ALL, &all, NULL));
    }
    for (size_t i = 0; i < solid.tree.count; i++)
      solid.tree.at[i].box = (Box){{-9, -9, -9}, {9, 9, 9}};
  }
  cr_assert(quick.count == plain.count && quick.count < all.count);
  for (size_t i = 0; i < quick.count; i++)
    cr_assert(quick.at[i].x == plain.at[i].x && quick.at[i].y == plain.at[i].y);
  free(quick.at), free(plain.at), free(all.at);
  solid_free(&solid);
}

Test(mesh, one_over_a_limit_is_refused) {
  Text text = {0};
  Solid solid = {0};
  text_add(&text, "v 0 0 0\nv 1 0 0\nv 0 1 0\n");
  for (int i = 0; i <= MOST_FACES; i++) text_add(&text, "f 1 2 3\n");
  must_refuse(read_text(&solid, "a.obj", text_string(&text)), "limit of 200000; simplify it");
  cr_assert(truncate(scratch("a.obj").text, 129 << 20) == 0);
  must_refuse(mesh_read(&solid, scratch("a.obj").text, JOB), "limit of 128 MiB");
  solid_free(&solid);
  text_free(&text);
}

Test(mesh, bad_meshes_are_refused) {
  const char *const cases[][3] = {
      {"a.off", "", "is empty"},
      {"a.off", "OFF\n", "numbers of vertices and faces"},
      {"a.off", "OFF\n4000000000 1 0\n0 0 0\n", "three coordinates"},
      {"a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n", "names vertex 7"},
      {"a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n", "degenerate"},
      {"a.off", "OFF\n3 1 0\n1 1 1\n1 1 1\n1 1 1\n3 0 1 2\n", "degenerate"},
      {"a.off", "OFF\n3 0 0\n0 0 0\n1 0 0\n0 1 0\n", "degenerate"},
      {"a.off", "OFF\n3 1 0\n0 0 nan\n1 0 0\n0 1 0\n3 0 1 2\n", "must be numbers"},
      {"a.ply", "ply\nformat ascii 1.0\nelement vertex 3\n", "not a whole PLY"},
      {"a.ply", "ply\nelement vertex 999999999\nproperty int x\nproperty int y\nend_header\n",
       "not a whole PLY"},
      {"a.ply", "ply\nformat utf8 1.0\nend_header\n", "line 2: this PLY file should have a known"},
      {"a.ply", "ply\nproperty int x\nend_header\n",
       "line 2: this PLY file should have an element"},
      {"a.ply", "ply\nelement vertex 1\nproperty long x\nend_header\n", "line 3"},
      {"a.ply", "ply\nelement face 1\nproperty list int int vertex_index\nend_header\n1 -1\n",
       "-1"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 0\n# end\n", "line 4: this OBJ file"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nl 1 2 3", "no face has its last vertex"},
      {"a.off", "OFF 4 3 0\n" CORNERS TRIANGLES, "more than its header counts"},
      {"a.off", "4OFF 3 1 0\n0 0 1 0\n", "at infinity"},
      {"a.off", "nOFF 4 3 1 0\n", "4 dimensions"},
      {"a.ply",
       PLY_POINTS
       "element face 3\nproperty list int int vertex_index\nend_header\n" CORNERS TRIANGLES,
       "more than its header counts"},
      {"a.ply",
       PLY_POINTS "element face 4\nproperty list int int ids\nend_header\n" CORNERS TRIANGLES,
       "lack the property vertex_indices"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ncurv 0 1 1 2 3\n", "line 5: free-form"},
      {"a.stl", "nothing of the kind", "not a whole STL"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Solid solid = {0};
    must_refuse(read_text(&solid, cases[i][0], cases[i][1]), cases[i][2]);
    solid_free(&solid);
  }
}
