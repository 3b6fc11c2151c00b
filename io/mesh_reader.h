// What the mesh formats share: a file being used up, a line and then a word at a time.
#pragma once

#include "signal/solid.h"

typedef struct {
  const char *format;
  char *rest, *end;  // a zero byte follows the file
  char *line;        // what is left of the present one
  size_t line_number;
  const char *start;
  size_t reported;  // bytes, when progress was last reported
} MeshReader;

// Passes over blank lines and `#` comments. The text ends at a zero byte.
bool mesh_next_line(MeshReader *reader);
// Empty at the end of the line.
char *mesh_next_word(MeshReader *reader);
bool mesh_next_number(MeshReader *reader, double *value);
bool mesh_next_count(MeshReader *reader, uint32_t *count);
// Adds the point that the next three numbers give.
bool mesh_next_point(MeshReader *reader, Solid *solid, Job *job);
// The next `width` bytes as a whole number. Fails if the file ends first.
bool mesh_next_bits(MeshReader *reader, size_t width, bool big_endian, uint64_t *bits, Job *job);
// Reports progress now and then, and fails if the user asks to stop.
bool mesh_progress(MeshReader *reader, Job *job);
// Says that the file holds more than it declares, which would be lost, and is false.
bool mesh_surplus(const MeshReader *reader, Job *job);
// Says what is missing, and is false.
bool mesh_expected(const MeshReader *reader, const char *what, Job *job);

// Whether a number is whole, and fits a count.
bool number_to_count(double number, uint32_t *count);

// Each reads a whole file, and finishes the solid.
bool off_read(MeshReader *reader, Solid *solid, Job *job);
bool obj_read(MeshReader *reader, Solid *solid, Job *job);
bool ply_read(MeshReader *reader, Solid *solid, Job *job);
bool stl_read(MeshReader *reader, Solid *solid, Job *job);
