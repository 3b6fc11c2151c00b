#include "verify/tails.h"

// Tails of three lengths are fitted, each with so many matches for every strong decoy. The shortest
// gives the start, and the widest gives the scale. One length would not do, since evidence on a
// lattice comes in steps, and a short tail may see only one step. Among outlines the scale shrinks
// towards the best matches, so a long tail would overstate it.
static const double LENGTHS[] = {0.25, 1, 3};
enum { SHORTEST_TAIL = 8, LONGEST_TAIL = 32 };

// The rate is raised, since a tail comes from a small sample, and a match has several to choose
// from.
static const float MARGIN = 4;

// A decoy is strong if the law gives one of its matches under SHARE false alarms. If the law is
// right, at most that share of them are, and on average by a factor of e. This counts the strong
// decoys, but gives 0 unless the logarithms of their factors add up to clearly more than that.
static size_t strong_decoys(const Decoy *decoys, size_t count, int size_class) {
  static const double SHARE = 0.02, SLACK = 6;
  double shortfall = 0;
  size_t strong = 0;
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    double own = 0;
    for (const Rival *rival = decoy->rivals; rival < decoy->rivals + decoy->count; rival++)
      if (rival->size_class == size_class && !rival->is_near_copy)
        own = fmax(own, log(SHARE) - rival->log_false_alarms);
    shortfall += own;
    strong += own > 0;
  }
  return shortfall > SHARE * (double)count + SLACK ? strong : 0;
}

bool decoys_beat_the_law(const Decoy *decoys, size_t count) {
  for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
    if (strong_decoys(decoys, count, size_class)) return true;
  return false;
}

static int falling(const void *a, const void *b) {
  return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

static void rank_evidence(const Decoy *decoy, int resolution, float *ranked) {
  for (size_t i = 0; i < decoy->count; i++) ranked[i] = decoy->rivals[i].evidence[resolution];
  qsort(ranked, decoy->count, sizeof *ranked, falling);
}

// Under an exponential tail, n times the gap after the n-th rival is the scale, on average.
static double scale_of_gaps(const Decoy *decoys, size_t count, int resolution) {
  double sum = 0;
  size_t gaps = 0;
  float ranked[RIVALS];
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    rank_evidence(decoy, resolution, ranked);
    for (size_t n = 2; n < decoy->count; n++, gaps++)
      sum += (double)n * (ranked[n - 1] - ranked[n]);
  }
  return gaps ? sum / (double)gaps : INFINITY;
}

// The mirror image of a symmetric view is that view, and matches its near-copies for good reason.
// They are known by standing far above the other rivals, as the view itself does. If the symmetry
// is too rough for that, they must stand twice as far.
static void mark_near_copies(Decoy *decoys, size_t count, int resolution) {
  enum { MOST_COPIES = 3, FAR_ABOVE = 5 };
  double far = FAR_ABOVE * scale_of_gaps(decoys, count, resolution);
  float ranked[RIVALS];
  for (Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    rank_evidence(decoy, resolution, ranked);
    float own = decoy->own_evidence[resolution];
    for (size_t n = 1; n <= MOST_COPIES && n < decoy->count; n++) {
      double bar = ranked[n] + (own != 0 && own > ranked[n] + far ? far : 2 * far);
      for (Rival *rival = decoy->rivals; rival < decoy->rivals + decoy->count; rival++)
        rival->is_near_copy |= ranked[n - 1] > bar && rival->evidence[resolution] > ranked[n];
    }
  }
}

// Among scattered patterns, a few that match one another nearly whole are variants of one object.
// They say nothing of what chance does to the rest.
static void leave_out_variants(Decoy *decoys, size_t count) {
  size_t strong = 0;
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++)
    strong += decoy->count && decoy->rivals->log_false_alarms < 0;
  for (Decoy *decoy = decoys; 2 * strong < count && decoy < decoys + count; decoy++)
    if (decoy->count && decoy->rivals->is_nearly_whole) decoy->count = 0;
}

static Tail fit_tail(const Decoy *decoys, size_t count, PatternKind kind, int size_class,
                     int resolution, size_t strong) {
  float ranked[MOST_DECOYS * RIVALS];
  size_t matches = 0;
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++)
    for (const Rival *rival = decoy->rivals; rival < decoy->rivals + decoy->count; rival++)
      if (rival->size_class == size_class && !rival->is_near_copy && rival->evidence[0] > 0 &&
          rival->evidence[resolution] != 0)
        ranked[matches++] = rival->evidence[resolution];
  if (matches <= SHORTEST_TAIL) return (Tail){0};
  qsort(ranked, matches, sizeof *ranked, falling);
  Tail tail = {.scale = 1};
  for (size_t i = LENGTH(LENGTHS); i-- > 0;) {
    size_t length = CLAMP((size_t)(LENGTHS[i] * (double)strong), SHORTEST_TAIL, matches - 1);
    if (i == 0 || kind == PATTERN_OUTLINE) length = MIN(length, LONGEST_TAIL);
    float excess = 0;
    for (size_t at = 0; at < length; at++) excess += ranked[at] - ranked[length];
    tail = (Tail){MARGIN * (float)length / (float)count, ranked[length],
                  fmaxf(excess / (float)length, tail.scale)};
  }
  return tail;
}

void tails_fit(Decoy *decoys, size_t count, PatternKind kind,
               Tail tails[SIZE_CLASSES][RESOLUTIONS]) {
  // Outlines all match at a coarse resolution.
  int resolutions = kind == PATTERN_OUTLINE ? 1 : RESOLUTIONS;
  for (int resolution = 0; count && decoys->keeps_shape && resolution < resolutions; resolution++)
    mark_near_copies(decoys, count, resolution);
  if (kind == PATTERN_SCATTERED) leave_out_variants(decoys, count);
  for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
    size_t strong = strong_decoys(decoys, count, size_class);
    for (int resolution = 0; strong && resolution < resolutions; resolution++)
      tails[size_class][resolution] = fit_tail(decoys, count, kind, size_class, resolution, strong);
  }
}
