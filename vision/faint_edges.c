#include "vision/faint_edges.h"

// As shares of an image's typical edge: a strong one, and the least that is not the paper's grain.
static const double STRONG = 0.5, FAINT = 0.3;

// The gradient's size where it peaks across an edge, and elsewhere 0.
static double edge_at(const Octave *octave, int x, int y) {
  int width = octave->width;
  const float *at = octave->levels[0] + (ptrdiff_t)y * width + x;
  int across = fabsf(at[1] - at[-1]) > fabsf(at[width] - at[-width]) ? 1 : width;
  float own = gradient_at(at, width);
  return own >= gradient_at(at + across, width) && own > gradient_at(at - across, width) ? own : 0;
}

// Weighing each edge by its energy keeps the grain out of the mean.
static double typical_edge(const Octave *octave) {
  double sum = 0, energy = 0;
  for (int y = 2; y < octave->height - 2; y++)
    for (int x = 2; x < octave->width - 2; x++) {
      double edge = edge_at(octave, x, y);
      sum += edge * edge * edge, energy += edge * edge;
    }
  return energy > 0 ? sum / energy : 0;
}

double faint_edges_per_strong(const Octave *octave) {
  double typical = typical_edge(octave);
  int strong = 0, seen = 0;
  for (int y = 2; y < octave->height - 2; y++)
    for (int x = 2; x < octave->width - 2; x++) {
      double edge = edge_at(octave, x, y);
      strong += edge > STRONG * typical, seen += edge > FAINT * typical;
    }
  return (double)(seen - strong) / MAX(strong, 1);
}
