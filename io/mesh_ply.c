// PLY: a header that declares elements and their properties, and then their values, as text or in
// binary. Only the vertices' places, the faces' corners and the edges' ends are kept.
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "io/floats.h"
#include "io/mesh_reader.h"

typedef struct {
  const char *name, *alias;
  size_t width;
  enum { WHOLE, SIGNED, REAL } kind;
} Type;

static const Type TYPES[] = {
    {"uchar", "uint8", 1, WHOLE},  {"char", "int8", 1, SIGNED},    {"ushort", "uint16", 2, WHOLE},
    {"short", "int16", 2, SIGNED}, {"uint", "uint32", 4, WHOLE},   {"int", "int32", 4, SIGNED},
    {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL}, {"uint64", "uint64", 8, WHOLE},
    {"int64", "int64", 8, SIGNED}, {"half", "float16", 2, REAL},
};

typedef enum { USE_X, USE_Y, USE_Z, USE_CORNERS, USE_STRIP, USE_NONE } Use;

typedef struct {
  const Type *type, *length_type;  // the second is NULL unless it is a list
  Use use;
} Property;

typedef struct {
  const char *name;
  uint32_t count;
  size_t first, end;  // its properties
  unsigned uses;      // a bit for each of theirs
} Element;

typedef struct {
  MeshReader *reader;
  bool text, big_endian;
  LIST(Element) elements;
  LIST(Property) properties;
} Ply;

static const Type *type_named(const char *name) {
  for (const Type *type = TYPES; type < TYPES + LENGTH(TYPES); type++)
    if (strcmp(name, type->name) == 0 || strcmp(name, type->alias) == 0) return type;
  return NULL;
}

static bool is_named(const Element *element, const char *name) {
  return strcasecmp(element->name, name) == 0;
}

// An edge is a wire, which is a face of two corners.
static Use use_of(const Element *element, const char *name) {
  int axis = tolower((unsigned char)*name) - 'x';
  if (is_named(element, "vertex")) return axis >= 0 && axis <= 2 && !name[1] ? (Use)axis : USE_NONE;
  bool corners = strcasecmp(name, "vertex_indices") == 0 || strcasecmp(name, "vertex_index") == 0;
  bool end = strcasecmp(name, "vertex1") == 0 || strcasecmp(name, "vertex2") == 0;
  if (is_named(element, "edge")) return corners || end ? USE_CORNERS : USE_NONE;
  if (is_named(element, "tristrips")) return corners ? USE_STRIP : USE_NONE;
  return corners && is_named(element, "face") ? USE_CORNERS : USE_NONE;
}

static bool read_property(Ply *ply, Job *job) {
  MeshReader *reader = ply->reader;
  if (!ply->elements.count) return mesh_expected(reader, "an element", job);
  Element *element = &ply->elements.at[ply->elements.count - 1];
  const char *word = mesh_next_word(reader);
  bool list = strcmp(word, "list") == 0;
  Property property = {.length_type = list ? type_named(mesh_next_word(reader)) : NULL};
  property.type = type_named(list ? mesh_next_word(reader) : word);
  if (!property.type || (list && !property.length_type))
    return mesh_expected(reader, "a property's type", job);
  property.use = use_of(element, mesh_next_word(reader));
  element->end++;
  element->uses |= 1U << property.use;
  return list_push(&ply->properties, property) || fail_memory(job);
}

static bool read_element(Ply *ply, Job *job) {
  Element element = {mesh_next_word(ply->reader), 0, ply->properties.count, ply->properties.count};
  if (!mesh_next_count(ply->reader, &element.count))
    return mesh_expected(ply->reader, "an element's count", job);
  return list_push(&ply->elements, element) || fail_memory(job);
}

static bool read_format(Ply *ply, Job *job) {
  const char *format = mesh_next_word(ply->reader);
  ply->text = strcmp(format, "ascii") == 0;
  ply->big_endian = strcmp(format, "binary_big_endian") == 0;
  return ply->text || ply->big_endian || strcmp(format, "binary_little_endian") == 0 ||
         mesh_expected(ply->reader, "a known format", job);
}

static bool read_header(Ply *ply, Job *job) {
  while (mesh_next_line(ply->reader)) {
    const char *keyword = mesh_next_word(ply->reader);
    if (strcmp(keyword, "end_header") == 0) return true;
    if ((strcmp(keyword, "format") == 0 && !read_format(ply, job)) ||
        (strcmp(keyword, "element") == 0 && !read_element(ply, job)) ||
        (strcmp(keyword, "property") == 0 && !read_property(ply, job)))
      return false;
  }
  return mesh_expected(ply->reader, "`end_header`", job);
}

static double decode(const Type *type, uint64_t bits) {
  union {
    uint64_t bits;
    double value;
  } wide = {bits};
  if (type->kind == REAL)
    return type->width == 8   ? wide.value
           : type->width == 4 ? float_from_bits((uint32_t)bits)
                              : half_from_bits((uint16_t)bits);
  uint64_t sign = type->kind == SIGNED ? (uint64_t)1 << (8 * type->width - 1) % 64 : 0;
  return bits & sign ? -(double)(sign - (bits ^ sign)) : (double)bits;
}

static bool next_value(const Ply *ply, const Type *type, double *value, Job *job) {
  MeshReader *reader = ply->reader;
  if (ply->text) return mesh_next_number(reader, value) || mesh_expected(reader, "a number", job);
  uint64_t bits;
  if (!mesh_next_bits(reader, type->width, ply->big_endian, &bits, job)) return false;
  *value = decode(type, bits);
  return true;
}

static bool take_count(double value, uint32_t *count, Job *job) {
  return number_to_count(value, count) ||
         fail(job, "this PLY file has %g for a count or a vertex's number", value);
}

// Each vertex of a strip makes a triangle with the two before it, and -1 starts a new strip.
typedef struct {
  uint32_t last[3];
  size_t length;
} Strip;

static bool extend_strip(Strip *strip, double value, Solid *solid, Job *job) {
  if (value == -1) {
    strip->length = 0;
    return true;
  }
  return take_count(value, &strip->last[strip->length++ % 3], job) &&
         (strip->length < 3 ||
          (list_append(&solid->corners, strip->last, 3) && solid_close_face(solid)) ||
          fail_memory(job));
}

static bool read_values(const Ply *ply, Property property, double place[3], Solid *solid,
                        Job *job) {
  double value = 1;
  uint32_t count, corner;
  Strip strip = {0};
  if ((property.length_type && !next_value(ply, property.length_type, &value, job)) ||
      !take_count(value, &count, job))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    if (!next_value(ply, property.type, &value, job)) return false;
    if (property.use <= USE_Z) place[property.use] = value;
    if (property.use == USE_STRIP && !extend_strip(&strip, value, solid, job)) return false;
    if (property.use != USE_CORNERS) continue;
    if (!take_count(value, &corner, job)) return false;
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return true;
}

static bool read_rows(const Ply *ply, Element element, Solid *solid, Job *job) {
  const unsigned plane = 1U << USE_X | 1U << USE_Y;
  bool vertices = is_named(&element, "vertex"), faces = element.uses & 1U << USE_CORNERS;
  if (vertices && (element.uses & plane) != plane)
    return fail(job, "this PLY file's vertices lack the properties x and y");
  if (element.count && is_named(&element, "face") && !faces)
    return fail(job, "this PLY file's faces lack the property vertex_indices");
  for (uint32_t row = 0; element.first < element.end && row < element.count; row++) {
    double place[3] = {0};
    if (ply->text) mesh_next_line(ply->reader);
    for (size_t i = element.first; i < element.end; i++)
      if (!read_values(ply, ply->properties.at[i], place, solid, job)) return false;
    if ((vertices && !list_push(&solid->points, (Vector){place[0], place[1], place[2]})) ||
        (faces && !solid_close_face(solid)))
      return fail_memory(job);
    if (!mesh_progress(ply->reader, job)) return false;
  }
  return true;
}

// Line breaks and padding may follow the last element.
static bool has_surplus(const Ply *ply) {
  double number;
  if (ply->text) return mesh_next_line(ply->reader) && mesh_next_number(ply->reader, &number);
  for (const char *at = ply->reader->rest; at < ply->reader->end; at++)
    if (!strchr(" \r\n", *at)) return true;
  return false;
}

bool ply_read(MeshReader *reader, Solid *solid, Job *job) {
  Ply ply = {reader, .text = true};
  bool ok = read_header(&ply, job);
  for (size_t i = 0; ok && i < ply.elements.count; i++)
    ok = read_rows(&ply, ply.elements.at[i], solid, job);
  ok = ok && (!has_surplus(&ply) || mesh_surplus(reader, job));
  free(ply.elements.at);
  free(ply.properties.at);
  return ok && solid_finish(solid, job);
}
