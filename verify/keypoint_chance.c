#include "verify/keypoint_chance.h"

enum { MOST_COUNTED = 100, IN_A_STRIP = 3 };
enum { ALIKE = 40 };  // codes with fewer mismatches
static const double ANGLES_ALLOWED = 0.14, SIZES_ALLOWED = 0.4;
// A strip is narrow if four fifths of its pairs lie within this share of the view's side.
static const double NARROW = 0.15;

typedef struct {
  double left, top, right, bottom;
} Bounds;

static Bounds box_around(FeatureMap view) {
  Bounds box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
  for (const Feature *at = view.at; at < view.at + view.count; at++)
    box = (Bounds){MIN(box.left, at->x - at->length), MIN(box.top, at->y - at->length),
                   MAX(box.right, at->x + at->length), MAX(box.bottom, at->y + at->length)};
  return box;
}

static int count_inside(FeatureMap scene, const Homography *by, Bounds box) {
  Mapped corners[5];
  for (int i = 0; i < 5; i++)
    if (!homography_map(by, (i + 1) & 2 ? box.right : box.left, i & 2 ? box.bottom : box.top,
                        &corners[i]))
      return scene.count;
  int count = 0;
  for (const Feature *at = scene.at; at < scene.at + scene.count; at++) {
    bool inside = true;
    for (const Mapped *from = corners; from < corners + 4; from++)
      inside &=
          (from[1].x - from->x) * (at->y - from->y) >= (from[1].y - from->y) * (at->x - from->x);
    count += inside;
  }
  return count;
}

VECTORISED static float chance_of_pair(Pairing *pairing, size_t pair, const Homography *by,
                                       double area) {
  Correspondence own = pairing->pairs.at[pair];
  Code code = pairing_code(pairing, (int)(own.scene - pairing->scene.at));
  int rank = 0, mismatches = pairing->mismatches.at[pair];
  for (int i = 0; i < pairing->view.count; i++)
    rank += code_mismatches(code, pairing->view.codes[i]) <= mismatches;
  Mapped at;
  homography_map(by, own.view->x, own.view->y, &at);
  double apart = fmax(hypot(at.x - own.scene->x, at.y - own.scene->y),
                      pairing->pixel + own.scene->length / 4) /
                 mapped_zoom(&at);
  return (float)fmin(rank * M_PI * apart * apart / area * ANGLES_ALLOWED * SIZES_ALLOWED, 1);
}

static ALWAYS_INLINE bool count_as_one(const Pairing *pairing, Correspondence a, Correspondence b) {
  const Code *codes = pairing->view.codes;
  float near = 2 * MIN(a.scene->length, b.scene->length);
  return squared((float)(a.scene->x - b.scene->x), (float)(a.scene->y - b.scene->y)) <
             near * near ||
         code_mismatches(codes[a.view - pairing->view.at], codes[b.view - pairing->view.at]) <
             ALIKE;
}

// Keeps the keys of the pairs that count, and gives their number.
VECTORISED static size_t keep_distinct(const Pairing *pairing, uint64_t *keys) {
  const Correspondence *pairs = pairing->pairs.at;
  size_t kept = 0;
  for (size_t i = 0; i < pairing->pairs.count && kept < MOST_COUNTED; i++) {
    size_t at = 0;
    while (at < kept && !count_as_one(pairing, pairs[(uint32_t)keys[at]], pairs[(uint32_t)keys[i]]))
      at++;
    if (at == kept) keys[kept++] = keys[i];
  }
  return kept;
}

// The width is a quantile, so that a few chance pairs do not widen it.
static bool lie_in_a_strip(const Pairing *pairing, const uint64_t *keys, size_t count,
                           double area) {
  Feature places[MOST_COUNTED];
  double across[MOST_COUNTED];
  for (size_t i = 0; i < count; i++) places[i] = *pairing->pairs.at[(uint32_t)keys[i]].view;
  Similarity axes = spread_to_axes(spread_of((FeatureMap){places, (int)count}));
  for (size_t i = 0; i < count; i++) across[i] = similarity_move(axes, places[i]).y;
  return quantile(across, (int)count, 0.9) - quantile(across, (int)count, 0.1) <
         NARROW * sqrt(area);
}

double chance_of_keypoints(Pairing *pairing, const Homography *by, uint64_t *keys) {
  Bounds box = box_around(pairing->view);
  double area = (box.right - box.left) * (box.bottom - box.top);
  size_t count = pairing->pairs.count;
  for (uint32_t i = 0; i < count; i++)
    keys[i] = (uint64_t)float_bits(chance_of_pair(pairing, i, by, area)) << 32 | i;
  sort_keys(keys, count, keys + count);
  double inside = fmax(count_inside(pairing->scene, by, box), (double)count);
  count = keep_distinct(pairing, keys);
  if (lie_in_a_strip(pairing, keys, count, area)) count = MIN(count, IN_A_STRIP);
  double best = INFINITY, log_choices = log(pairing->scene.count / inside);
  for (size_t k = 1; k <= count; k++) {
    float chance;
    memcpy(&chance, &(uint32_t){(uint32_t)(keys[k - 1] >> 32)}, sizeof chance);
    log_choices += log((inside + 1 - (double)k) / (double)k);
    if (k > 2)
      best =
          fmin(best, log_choices + log((double)(k * (k - 1)) / 2) + (double)(k - 2) * logf(chance));
  }
  return best;
}
