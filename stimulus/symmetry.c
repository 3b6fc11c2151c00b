// A turn is fixed by where it takes one edge. So each edge, each way round, is tried as the image
// of the first, and the turn is a symmetry if it takes every edge to an edge.
#include "stimulus/symmetry.h"

#include "base/sort.h"

static const double SAME_PLACE = 1e-3;  // in radii

typedef struct {
  Vector from, to;
} Wire;

static Wire wire_of(const Solid *solid, size_t directed, Vector centre) {
  Edge edge = solid->edges.at[directed / 2];
  Vector from = vector_minus(solid->points.at[edge.from], centre),
         to = vector_minus(solid->points.at[edge.to], centre);
  return directed % 2 ? (Wire){to, from} : (Wire){from, to};
}

static double sweep_of(Wire wire) { return vector_length(vector_cross(wire.from, wire.to)); }

static bool coincide(Vector a, Vector b) {
  Vector apart = vector_minus(a, b);
  return vector_dot(apart, apart) < SAME_PLACE * SAME_PLACE;
}

// A direction that is on no likely axis.
static const Vector SKEW = {0.3121, 0.5279, 0.7899};

// `order` has the wires in the order of their starts along SKEW.
static bool has_wire(const Solid *solid, Vector centre, const Keys *order, Wire wanted) {
  double along = vector_dot(wanted.from, SKEW);
  uint64_t low = sort_key((float)(along - SAME_PLACE), 0),
           high = sort_key((float)(along + SAME_PLACE), UINT32_MAX);
  size_t first = 0;
  for (size_t end = order->count; first < end;) {
    size_t middle = (first + end) / 2;
    if (order->at[middle] < low)
      first = middle + 1;
    else
      end = middle;
  }
  for (size_t i = first; i < order->count && order->at[i] <= high; i++) {
    Wire wire = wire_of(solid, (uint32_t)order->at[i], centre);
    if (coincide(wire.from, wanted.from) && coincide(wire.to, wanted.to)) return true;
  }
  return false;
}

static bool is_symmetry(const Solid *solid, Vector centre, const Keys *order, Axes turn) {
  for (size_t i = 0; i < solid->edges.count; i++) {
    Wire wire = wire_of(solid, 2 * i, centre);
    Wire turned = {axes_into(turn, wire.from), axes_into(turn, wire.to)};
    if (!has_wire(solid, centre, order, turned)) return false;
  }
  return true;
}

bool solid_symmetries(const Solid *solid, Symmetries *symmetries) {
  size_t count = 2 * solid->edges.count;
  Vector sum = {0};
  for (size_t i = 0; i < count; i++) sum = vector_plus(sum, wire_of(solid, i, (Vector){0}).from);
  Vector centre = vector_times(sum, 1 / (double)count);
  Wire first = wire_of(solid, 0, centre);
  for (size_t i = 1; i < count; i++)
    if (sweep_of(wire_of(solid, i, centre)) > sweep_of(first)) first = wire_of(solid, i, centre);
  Keys order = {0};
  bool ok = list_resize(&order, count);
  for (uint32_t i = 0; ok && i < count; i++)
    order.at[i] = sort_key((float)vector_dot(wire_of(solid, i, centre).from, SKEW), i);
  ok = ok && keys_sort(&order);
  symmetries->count = 0;
  for (size_t i = 0; ok && i < count; i++) {
    Wire image = wire_of(solid, i, centre);
    Axes turn = axes_onto(axes_along(first.from, first.to), axes_along(image.from, image.to));
    if (coincide(axes_into(turn, first.from), image.from) &&
        coincide(axes_into(turn, first.to), image.to) && is_symmetry(solid, centre, &order, turn))
      ok = list_push(symmetries, turn);
  }
  free(order.at);
  return ok;
}

// It is the one nearest to SKEW.
bool is_principal_sight(const Symmetries *symmetries, Vector sight) {
  for (size_t i = 0; i < symmetries->count; i++)
    if (vector_dot(axes_into(symmetries->at[i], sight), SKEW) >
        vector_dot(sight, SKEW) + SAME_PLACE)
      return false;
  return true;
}
