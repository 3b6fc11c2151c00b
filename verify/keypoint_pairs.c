#include "verify/keypoint_pairs.h"

enum { MOST_MISMATCHES = 40, UNSEEN = -2 };
static const float SIZE_RATIO = 1.5f, DEGREES_APART = 25;

static int cell_at(const Pairing *pairing, double place) {
  return (int)CLAMP(place * pairing->per_cell, 0, GRID_SIDE - 1);
}

static int cell_of(const Pairing *pairing, const Feature *keypoint) {
  return cell_at(pairing, keypoint->y) * GRID_SIDE + cell_at(pairing, keypoint->x);
}

bool pairing_see(Pairing *pairing, const Percept *percept, Sight sight) {
  FeatureMap scene = pairing->scene = percept->features;
  size_t count = (size_t)scene.count;
  if (!list_resize(&pairing->codes, count) || !list_resize(&pairing->by_cell, count) ||
      !list_resize(&pairing->claims, count))
    return false;
  if (!pairing->wired) subunits_wire(&pairing->subunits);
  pairing->wired = true;
  pairing->pyramid = percept->pyramid;
  pairing->aside = sight.aside;
  pairing->pixel = INFINITY;
  pairing->right = pairing->bottom = 1;
  for (int i = 0; i < scene.count; i++) {
    pairing->codes.at[i] = scene.codes ? scene.codes[i] : (Code){0};
    pairing->claims.at[i] = sight.aside[i] ? UNSEEN : -1;
    pairing->pixel = MIN(pairing->pixel, scene.at[i].length / FIRST_SIGMA);
    pairing->right = MAX(pairing->right, scene.at[i].x);
    pairing->bottom = MAX(pairing->bottom, scene.at[i].y);
  }
  if (percept->pyramid) pairing->pixel = percept->pyramid->pixel;
  // A counting sort.
  pairing->per_cell = GRID_SIDE / MAX(pairing->right, pairing->bottom);
  uint16_t *starts = memset(pairing->starts, 0, sizeof pairing->starts);
  for (int i = 0; i < scene.count; i++) starts[cell_of(pairing, &scene.at[i]) + 2]++;
  for (size_t i = 1; i < LENGTH(pairing->starts); i++) starts[i] += starts[i - 1];
  for (int i = 0; i < scene.count; i++)
    pairing->by_cell.at[starts[cell_of(pairing, &scene.at[i]) + 1]++] = (uint16_t)i;
  return true;
}

bool pairing_open(Pairing *pairing, FeatureMap view) {
  pairing->view = view;
  pairing->pairs.count = 0;
  return list_reserve(&pairing->pairs, (size_t)view.count) &&
         list_reserve(&pairing->mismatches, (size_t)view.count);
}

Code pairing_code(Pairing *pairing, int keypoint) {
  Code *code = &pairing->codes.at[keypoint];
  if (!code->words[0] && !code->words[1] && pairing->pyramid)
    *code = patch_code(&pairing->subunits, pairing->pyramid, &pairing->scene.at[keypoint]);
  return *code;
}

// A gradient turns as the inverse transpose of the map does.
static float angle_mapped_by(const Mapped *by, float angle) {
  float x = cosf((float)radians(angle)), y = sinf((float)radians(angle));
  return 360 * direction_of((float)(by->yy * x - by->yx * y), (float)(by->xx * y - by->xy * x));
}

// The scene's keypoint, or -1.
static ALWAYS_INLINE int find_partner(Pairing *pairing, int own, const Mapped *at, float size,
                                      double within, int *least) {
  int left = cell_at(pairing, at->x - within), right = cell_at(pairing, at->x + within), best = -1;
  float angle = NAN;
  *least = MOST_MISMATCHES + 1;
  for (int row = cell_at(pairing, at->y - within); row <= cell_at(pairing, at->y + within); row++)
    for (int i = pairing->starts[row * GRID_SIDE + left];
         i < pairing->starts[row * GRID_SIDE + right + 1]; i++) {
      int other = pairing->by_cell.at[i];
      const Feature *keypoint = &pairing->scene.at[other];
      if (squared((float)(keypoint->x - at->x), (float)(keypoint->y - at->y)) > within * within ||
          keypoint->length > SIZE_RATIO * size || size > SIZE_RATIO * keypoint->length ||
          pairing->claims.at[other] == UNSEEN)
        continue;
      if (isnan(angle)) angle = angle_mapped_by(at, pairing->view.at[own].angle);
      float apart = fabsf(keypoint->angle - angle);
      if (MIN(apart, fabsf(360 - apart)) > DEGREES_APART) continue;
      int mismatches = code_mismatches(pairing_code(pairing, other), pairing->view.codes[own]);
      if (mismatches < *least) *least = mismatches, best = other;
    }
  return best;
}

VECTORISED void pairing_find(Pairing *pairing, const Homography *by, Trust trust) {
  size_t count = pairing->explained = 0;
  for (int own = 0; own < pairing->view.count; own++) {
    const Feature *keypoint = &pairing->view.at[own];
    double apart = sqrtf(squared((float)(keypoint->x - trust.x), (float)(keypoint->y - trust.y)));
    Mapped at;
    if (apart > trust.reach || !homography_map(by, keypoint->x, keypoint->y, &at)) continue;
    double zoom = mapped_zoom(&at), size = zoom * keypoint->length;
    double within =
        2.5 * pairing->pixel + size / 2 +
        zoom * (trust.near_error * apart + trust.far_error * fmax(apart - trust.radius, 0));
    if (!(at.x > -within && at.x < pairing->right + within && at.y > -within &&
          at.y < pairing->bottom + within))
      continue;
    int mismatches, other = find_partner(pairing, own, &at, (float)size, within, &mismatches);
    pairing->explained += other >= 0 && pairing->aside[other];
    if (other < 0 || pairing->aside[other]) continue;
    int32_t *claim = &pairing->claims.at[other];
    if (*claim >= 0 && pairing->mismatches.at[*claim] <= mismatches) continue;
    if (*claim < 0) *claim = (int32_t)count++;
    pairing->pairs.at[*claim] = (Correspondence){keypoint, &pairing->scene.at[other]};
    pairing->mismatches.at[*claim] = mismatches;
  }
  pairing->pairs.count = count;
  for (size_t i = 0; i < count; i++)
    pairing->claims.at[pairing->pairs.at[i].scene - pairing->scene.at] = -1;
}

void pairing_free(Pairing *pairing) {
  free(pairing->codes.at);
  free(pairing->by_cell.at);
  free(pairing->claims.at);
  free(pairing->pairs.at);
  free(pairing->mismatches.at);
}
