// PLY: a header that declares elements and their properties, and then their values, as text or in
// binary. Only the vertices' places and the faces' corners are kept.
#include <string.h>

#include "stimulus/mesh_reader.h"

typedef struct {
  const char *name, *alias;
  size_t width;
  enum { WHOLE, SIGNED, REAL } kind;
} Type;

static const Type TYPES[] = {
    {"uchar", "uint8", 1, WHOLE},  {"char", "int8", 1, SIGNED},    {"ushort", "uint16", 2, WHOLE},
    {"short", "int16", 2, SIGNED}, {"uint", "uint32", 4, WHOLE},   {"int", "int32", 4, SIGNED},
    {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL},
};

typedef enum { USE_X, USE_Y, USE_Z, USE_CORNERS, USE_NONE } Use;

typedef struct {
  const Type *type, *length_type;  // the second is NULL unless it is a list
  Use use;
} Property;

typedef struct {
  const char *name;
  uint32_t count;
  size_t first, end;  // its properties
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

static Use use_of(const Element *element, const char *name) {
  if (strcmp(element->name, "vertex") == 0 && *name >= 'x' && *name <= 'z' && !name[1])
    return (Use)(*name - 'x');
  bool corners = strcmp(name, "vertex_indices") == 0 || strcmp(name, "vertex_index") == 0;
  return corners && strcmp(element->name, "face") == 0 ? USE_CORNERS : USE_NONE;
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
  union {
    uint32_t bits;
    float value;
  } narrow = {(uint32_t)bits};
  if (type->kind == REAL) return type->width == 8 ? wide.value : narrow.value;
  uint64_t sign = type->kind == SIGNED ? ((uint64_t)1 << 8 * type->width) / 2 : 0;
  return (double)(bits & ~sign) - (double)(bits & sign);
}

static bool next_value(const Ply *ply, const Type *type, double *value, Job *job) {
  MeshReader *reader = ply->reader;
  if (ply->text) return mesh_next_number(reader, value) || mesh_expected(reader, "a number", job);
  if ((size_t)(reader->end - reader->rest) < type->width)
    return fail(job, "this is not a whole PLY mesh: it ends before its last element");
  uint64_t bits = 0;
  for (size_t i = 0; i < type->width; i++)
    bits |= (uint64_t)(uint8_t)*reader->rest++ << 8 * (ply->big_endian ? type->width - 1 - i : i);
  *value = decode(type, bits);
  return true;
}

static bool take_count(double value, uint32_t *count, Job *job) {
  return number_to_count(value, count) ||
         fail(job, "this PLY file has %g for a count or a vertex's number", value);
}

static bool read_values(const Ply *ply, Property property, double place[3], Solid *solid,
                        Job *job) {
  double value = 1;
  uint32_t count, corner;
  if ((property.length_type && !next_value(ply, property.length_type, &value, job)) ||
      !take_count(value, &count, job))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    if (!next_value(ply, property.type, &value, job)) return false;
    if (property.use <= USE_Z) place[property.use] = value;
    if (property.use != USE_CORNERS) continue;
    if (!take_count(value, &corner, job)) return false;
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return property.use != USE_CORNERS || solid_close_face(solid) || fail_memory(job);
}

static bool read_rows(const Ply *ply, Element element, Solid *solid, Job *job) {
  bool vertices = strcmp(element.name, "vertex") == 0;
  for (uint32_t row = 0; element.first < element.end && row < element.count; row++) {
    double place[3] = {0};
    if (ply->text) mesh_next_line(ply->reader);
    for (size_t i = element.first; i < element.end; i++)
      if (!read_values(ply, ply->properties.at[i], place, solid, job)) return false;
    if (vertices && !list_push(&solid->points, (Vector){place[0], place[1], place[2]}))
      return fail_memory(job);
  }
  return true;
}

bool ply_read(MeshReader *reader, Solid *solid, Job *job) {
  Ply ply = {reader, .text = true};
  bool ok = read_header(&ply, job);
  for (size_t i = 0; ok && i < ply.elements.count; i++)
    ok = read_rows(&ply, ply.elements.at[i], solid, job);
  free(ply.elements.at);
  free(ply.properties.at);
  return ok && solid_finish(solid, job);
}
