// assimp reads OBJ, PLY and STL. It is told which, since its other importers have open overflows.
// Its OFF importer drops faces of ten corners or more, so OFF is read here.
#include "stimulus/mesh.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"

static const size_t LARGEST_MESH = (size_t)16 << 20;
static const char SPACES[] = " \t\r";

static const char *format_of(const char *path) {
  static const char *const formats[] = {"OFF", "OBJ", "PLY", "STL"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < LENGTH(formats); i++)
    if (strcasecmp(dot + 1, formats[i]) == 0) return formats[i];
  return NULL;
}

bool is_mesh_name(const char *path) { return format_of(path); }

// Text being used up, a line and then a word at a time.
typedef struct {
  char *rest, *line;
  size_t number;
} Reader;

static bool next_line(Reader *reader) {
  while ((reader->line = strsep(&reader->rest, "\n"))) {
    reader->number++;
    reader->line[strcspn(reader->line, "#")] = '\0';
    reader->line += strspn(reader->line, SPACES);
    if (*reader->line) return true;
  }
  return false;
}

static bool next_number(Reader *reader, double *value) {
  if (!reader->line) return false;
  reader->line += strspn(reader->line, SPACES);
  return number_parse(strsep(&reader->line, SPACES), value);
}

static bool next_count(Reader *reader, uint32_t *count) {
  double value;
  if (!next_number(reader, &value) || !(value >= 0 && value <= UINT32_MAX)) return false;
  return (*count = (uint32_t)value) == value;
}

// The counts may share the keyword's line. Letters before it announce columns that are ignored.
static bool read_off_header(Reader *reader, uint32_t *points, uint32_t *faces) {
  if (!next_line(reader)) return false;
  char *keyword = strstr(reader->line, "OFF");
  if (keyword) reader->line = keyword + 3 + strspn(keyword + 3, SPACES);
  return (*reader->line || next_line(reader)) && next_count(reader, points) &&
         next_count(reader, faces);
}

static bool expected(const Reader *reader, const char *what, Job *job) {
  return fail(job, "line %zu: this OFF file should have %s here", reader->number, what);
}

static bool read_off_face(Solid *solid, Reader *reader, Job *job) {
  uint32_t count, corner;
  if (!next_line(reader) || !next_count(reader, &count)) return expected(reader, "a face", job);
  for (uint32_t i = 0; i < count; i++) {
    if (!next_count(reader, &corner)) return expected(reader, "a vertex's number", job);
    if (!list_push(&solid->corners, corner)) return fail_memory(job);
  }
  return solid_close_face(solid) || fail_memory(job);
}

static bool read_off(Solid *solid, char *text, Job *job) {
  Reader reader = {text};
  uint32_t points, faces;
  if (!read_off_header(&reader, &points, &faces))
    return expected(&reader, "the numbers of vertices and faces", job);
  for (uint32_t i = 0; i < points; i++) {
    Vector at;
    if (!next_line(&reader) || !next_number(&reader, &at.x) || !next_number(&reader, &at.y) ||
        !next_number(&reader, &at.z))
      return expected(&reader, "a vertex's three coordinates", job);
    if (!list_push(&solid->points, at)) return fail_memory(job);
  }
  for (uint32_t i = 0; i < faces; i++)
    if (!read_off_face(solid, &reader, job)) return false;
  return true;
}

static bool add_part(Solid *solid, const struct aiMesh *part) {
  uint32_t first = (uint32_t)solid->points.count;
  for (unsigned i = 0; part->mVertices && i < part->mNumVertices; i++) {
    struct aiVector3D at = part->mVertices[i];
    if (!list_push(&solid->points, (Vector){at.x, at.y, at.z})) return false;
  }
  for (unsigned i = 0; part->mFaces && i < part->mNumFaces; i++) {
    const struct aiFace *face = &part->mFaces[i];
    for (unsigned corner = 0; corner < face->mNumIndices; corner++)
      if (!list_push(&solid->corners, first + face->mIndices[corner])) return false;
    if (!solid_close_face(solid)) return false;
  }
  return true;
}

// assimp trusts a PLY header: it looks for the end of one for ever, and makes up missing elements.
static bool is_whole_ply(const char *text, size_t size) {
  const char *body = strstr(text, "\nend_header"), *ascii = strstr(text, "format ascii");
  if (!body) return false;
  double promised = 0, room = 0;
  for (const char *at = text; (at = strstr(at + 1, "\nelement ")) && at < body;) {
    const char *name = at + strlen("\nelement ");
    promised += (double)strtoull(name + strcspn(name, SPACES), NULL, 10);
  }
  for (const char *at = body + 1; at + 1 < text + size; at++) room += !ascii || *at == '\n';
  return promised <= room;
}

static bool import(Solid *solid, char *text, size_t size, const char *format, Job *job) {
  // Materials are no use here, and assimp would open whichever files they name.
  for (char *at = text;
       strcmp(format, "OBJ") == 0 && (at = memmem(at, size - (size_t)(at - text), "mtllib", 6));)
    *at = '#';
  bool whole = strcmp(format, "PLY") != 0 || is_whole_ply(text, size);
  const struct aiScene *scene =
      whole ? aiImportFileFromMemory(text, (unsigned)size, 0, format) : NULL;
  if (!scene) return fail(job, "this is not a whole %s mesh", format);
  bool ok = true;
  for (unsigned i = 0; ok && i < scene->mNumMeshes; i++) ok = add_part(solid, scene->mMeshes[i]);
  aiReleaseImport(scene);
  return ok || fail_memory(job);
}

static bool parse(Solid *solid, Text *text, const char *format, Job *job) {
  size_t size = text->bytes.count;
  if (!size) return fail(job, "the file is empty");
  if (!list_push(&text->bytes, '\0')) return fail_memory(job);
  return strcmp(format, "OFF") == 0 ? read_off(solid, text->bytes.at, job)
                                    : import(solid, text->bytes.at, size, format, job);
}

bool mesh_read(Solid *solid, const char *path, Job *job) {
  Text text = {0};
  bool ok = file_read(path, LARGEST_MESH, &text, job) &&
            ((parse(solid, &text, format_of(path), job) && solid_finish(solid, job)) ||
             fail_at(job, "%s", path));
  text_free(&text);
  return ok;
}
