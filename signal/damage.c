#include "signal/damage.h"

#include <math.h>

#include "base/compiler.h"
#include "base/random.h"
#include "base/sort.h"

static bool lesion_takes(const Lesion *lesion, uint64_t id) {
  if (bits_to_unit(scramble_pair(lesion->seed, id)) >= lesion->fraction) return false;
  return lesion->extent != EXTENT_LISTED || find_key(lesion->ids.at, lesion->ids.count, id);
}

bool damage_takes(const Damage *damage, uint64_t id) {
  for (size_t i = 0; i < damage->count; i++)
    if (lesion_takes(&damage->at[i], id)) return true;
  return false;
}

static bool is_between(double value, double a, double b) {
  return value >= MIN(a, b) && value <= MAX(a, b);
}

static double lesion_spares(const Lesion *lesion, double x, double y, double cell) {
  const double *corners = lesion->corners;
  if (lesion->extent == EXTENT_GRADIENT) {
    double dx = corners[2] - corners[0], dy = corners[3] - corners[1];
    double along = ((x - corners[0]) * dx + (y - corners[1]) * dy) / (dx * dx + dy * dy);
    return 1 - lesion->fraction * (1 - CLAMP(along, 0, 1));
  }
  bool inside = lesion->extent != EXTENT_REGION ||
                (is_between(x, corners[0], corners[2]) && is_between(y, corners[1], corners[3]));
  return !(inside && lesion_takes(lesion, scramble_pair((uint64_t)llrint(x / cell),
                                                        (uint64_t)llrint(y / cell))));
}

double damage_spares(const Damage *damage, double x, double y, double cell) {
  double spared = 1;
  for (size_t i = 0; i < damage->count; i++) spared *= lesion_spares(&damage->at[i], x, y, cell);
  return spared;
}

void damage_free(Damage *damage) {
  for (size_t i = 0; i < damage->count; i++) free(damage->at[i].ids.at);
  free(damage->at);
  *damage = (Damage){0};
}
