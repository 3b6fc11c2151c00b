// Mesh files as exporters write them, and as a failed copy leaves them.
#include <unistd.h>

#include "stimulus/mesh.h"
#include "tests/support.h"

SUITE(mesh);

static bool read_bytes(Solid *solid, const char *name, const char *bytes, size_t size) {
  write_bytes(scratch(name).text, bytes, size);
  return mesh_read(solid, scratch(name).text, JOB);
}

static bool read_text(Solid *solid, const char *name, const char *text) {
  return read_bytes(solid, name, text, strlen(text));
}

static const float POINTS[4][3] = {{0, 0, 0}, {-3, 0, 0}, {0, 2, 0}, {0, 0, 1.5f}};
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
    add_value(text, &(int16_t){(int16_t)POINTS[i][0]}, 2, big_endian);
    text_add_char(text, '\n');
    add_value(text, &(double){POINTS[i][2]}, 8, big_endian);
    add_value(text, &POINTS[i][1], 4, big_endian);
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
    for (int i = 0; i < 3; i++) add_value(text, POINTS[FACES[face][i]], 12, false);
    text_add_bytes(text, zeros, 2);
  }
}

static void text_stl(Text *text) {
  text_add(text, "SOLID a\n");
  for (int face = 0; face < 4; face++) {
    text_add(text, " facet normal 0 0 0\n  outer loop\n");
    for (const int *at = FACES[face]; at < FACES[face] + 3; at++)
      text_format(text, "\tVERTEX %e %e %e\n", POINTS[*at][0], POINTS[*at][1], POINTS[*at][2]);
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
      found += is_near(at.x - 1.5, POINTS[j][0], 1e-9) && is_near(at.y + 1, POINTS[j][1], 1e-9) &&
               is_near(at.z + 0.75, POINTS[j][2], 1e-9);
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

Test(mesh, seams_and_points_along_an_edge_are_not_drawn) {
  Solid solid = {0};
  must(read_text(
      &solid, "fan.off",
      "OFF 5 3 0\n0 0 0\n1 0 0\n2 0 0 # midway\n2 2 0\n0 2 0\n3 0 1 4\n3 1 3 4\n3 3 2 1\n"));
  cr_assert_eq(solid.edges.count, 4);
  solid_free(&solid);
}

Test(mesh, one_over_a_limit_is_refused) {
  Text text = {0};
  Solid solid = {0};
  text_add(&text, "v 0 0 0\nv 1 0 0\nv 0 1 0\n");
  for (int i = 0; i <= MOST_FACES; i++) text_add(&text, "f 1 2 3\n");
  must_refuse(read_text(&solid, "a.obj", text_string(&text)), "limit of 20000; simplify it");
  cr_assert(truncate(scratch("a.obj").text, 17 << 20) == 0);
  must_refuse(mesh_read(&solid, scratch("a.obj").text, JOB), "limit of 16 MiB");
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
      {"a.ply", "ply\nelement vertex 999999999\nproperty int x\nend_header\n", "not a whole PLY"},
      {"a.ply", "ply\nformat utf8 1.0\nend_header\n", "line 2: this PLY file should have a known"},
      {"a.ply", "ply\nproperty int x\nend_header\n",
       "line 2: this PLY file should have an element"},
      {"a.ply", "ply\nelement vertex 1\nproperty long x\nend_header\n", "line 3"},
      {"a.ply", "ply\nelement face 1\nproperty list int int vertex_index\nend_header\n1 -1\n",
       "-1"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 0\n# end\n", "line 4: this OBJ file"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nl 1 2 3", "no face has its last vertex"},
      {"a.stl", "nothing of the kind", "not a whole STL"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Solid solid = {0};
    must_refuse(read_text(&solid, cases[i][0], cases[i][1]), cases[i][2]);
    solid_free(&solid);
  }
}
