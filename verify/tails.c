#include "verify/tails.h"

// The lengths of tails, in matches for every strong decoy. Evidence on a lattice comes in steps,
// and a short tail may see only one step. So the shortest gives the start, and whichever is widest
// gives the scale. Among outlines one scale holds far down, and the longest tail gives it with less
// than half the error of the shortest.
static const double SHORT = 0.25, MEDIUM = 1, LONG = 3;
enum { SHORTEST_TAIL = 8, LONGEST_SHORT_TAIL = 32 };

// The rate is raised, since a tail comes from a small sample, and a match has several to choose
// from. Among outlines the scale is raised too, by so many of its standard errors, so that a small
// library is more cautious.
static const float MARGIN = 4, OUTLINE_MARGIN = 2.5f, OUTLINE_ERRORS = 3;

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

// Gives the number of rivals that have evidence at this resolution.
static size_t rank_evidence(const Decoy *decoy, int resolution, float *ranked) {
  size_t count = 0;
  for (const Rival *rival = decoy->rivals; rival < decoy->rivals + decoy->count; rival++)
    if (rival->evidence[resolution] != 0) ranked[count++] = rival->evidence[resolution];
  qsort(ranked, count, sizeof *ranked, falling);
  return count;
}

// Under an exponential tail, n times the gap after the n-th rival is the scale, on average.
static double scale_of_gaps(const Decoy *decoys, size_t count, int resolution) {
  double sum = 0;
  size_t gaps = 0;
  float ranked[RIVALS];
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++)
    for (size_t n = 2, rivals = rank_evidence(decoy, resolution, ranked); n < rivals; n++, gaps++)
      sum += (double)n * (ranked[n - 1] - ranked[n]);
  return gaps ? sum / (double)gaps : INFINITY;
}

// In scales.
static const double FAR_ABOVE = 5, WELL_ABOVE = 2.5;

// Whether the decoy's own object stands far above a rival, as it does if the view is symmetric.
static bool is_symmetric(const Decoy *decoy, int resolution, float rival, double scale) {
  float own = decoy->own_evidence[resolution];
  return own != 0 && own > rival + FAR_ABOVE * scale;
}

// Whether most decoys are symmetric, and clearly more have a best rival well above the next than
// chance allows. The rest count too, since a rough copy of a symmetric view is not itself
// symmetric.
static bool has_many_leaders(const Decoy *decoys, size_t count, int resolution, double scale) {
  double rivalled = 0, symmetric = 0, leaders = 0;
  float ranked[RIVALS];
  for (const Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    if (rank_evidence(decoy, resolution, ranked) < 2) continue;
    rivalled++;
    symmetric += is_symmetric(decoy, resolution, ranked[1], scale);
    leaders += ranked[0] > ranked[1] + WELL_ABOVE * scale;
  }
  double expected = rivalled * exp(-WELL_ABOVE);
  return 2 * symmetric > rivalled && leaders > expected + 2 * sqrt(expected);
}

// The mirror image of a symmetric view is that view, and matches its near-copies for good reason.
// They are known by standing far above the other rivals, as the view itself does. If the symmetry
// is too rough for that, they must stand twice as far. Outlines, smooth or spiky, are all so
// alike that a near-copy may stand only well above, which is enough where that is common.
static void mark_near_copies(Decoy *decoys, size_t count, PatternKind kind, int resolution) {
  enum { MOST_COPIES = 3 };
  double scale = scale_of_gaps(decoys, count, resolution);
  bool common = (kind == PATTERN_OUTLINE || kind == PATTERN_SYMMETRIC) &&
                has_many_leaders(decoys, count, resolution, scale);
  float ranked[RIVALS];
  for (Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    size_t rivals = rank_evidence(decoy, resolution, ranked);
    for (size_t n = 1; n <= MOST_COPIES && n < rivals; n++) {
      double lead = common && n == 1                                    ? WELL_ABOVE
                    : is_symmetric(decoy, resolution, ranked[n], scale) ? FAR_ABOVE
                                                                        : 2 * FAR_ABOVE;
      if (!(ranked[n - 1] > ranked[n] + lead * scale)) continue;
      for (Rival *rival = decoy->rivals; rival < decoy->rivals + decoy->count; rival++)
        rival->is_near_copy |=
            rival->evidence[resolution] != 0 && rival->evidence[resolution] > ranked[n];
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

static size_t length_of(double length, size_t strong, size_t matches) {
  return CLAMP((size_t)(length * (double)strong), SHORTEST_TAIL, matches - 1);
}

// Of the best so many over the next. It is never under 1, which is the law's own scale.
static float mean_excess(const float *ranked, size_t length) {
  float excess = 0;
  for (size_t at = 0; at < length; at++) excess += ranked[at] - ranked[length];
  return fmaxf(excess / (float)length, 1);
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
  size_t longest = length_of(LONG, strong, matches), medium = length_of(MEDIUM, strong, matches),
         shortest = MIN(length_of(SHORT, strong, matches), LONGEST_SHORT_TAIL);
  float scale = mean_excess(ranked, longest);
  if (kind == PATTERN_OUTLINE)
    return (Tail){OUTLINE_MARGIN * (float)medium / (float)count, ranked[medium],
                  scale * (1 + OUTLINE_ERRORS / sqrtf((float)longest))};
  return (Tail){MARGIN * (float)shortest / (float)count, ranked[shortest],
                fmaxf(scale, fmaxf(mean_excess(ranked, medium), mean_excess(ranked, shortest)))};
}

void tails_fit(Decoy *decoys, size_t count, PatternKind kind,
               Tail tails[SIZE_CLASSES][RESOLUTIONS]) {
  for (int resolution = 0; count && decoys->keeps_shape && resolution < RESOLUTIONS; resolution++)
    mark_near_copies(decoys, count, kind, resolution);
  if (kind == PATTERN_SCATTERED) leave_out_variants(decoys, count);
  for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
    size_t strong = strong_decoys(decoys, count, size_class);
    for (int resolution = 0; strong && resolution < RESOLUTIONS; resolution++)
      tails[size_class][resolution] = fit_tail(decoys, count, kind, size_class, resolution, strong);
  }
}
