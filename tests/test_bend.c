// Standard figures, warped copies, and bending, which is held to a plain one in double precision.
#include "stimulus/warp.h"
#include "tests/glyphs.h"
#include "tests/support.h"
#include "verify/bend.h"

SUITE(bend);

static void must_be_alike(const Pattern *a, const Pattern *b) {
  for (int i = 0; i < a->count; i++) {
    must_be_near(hypot(a->at[i].x - b->at[i].x, a->at[i].y - b->at[i].y), 0, 1e-6);
    must_be_near(remainderf(a->at[i].angle - b->at[i].angle, 360), 0, 0.01);
  }
}

Test(bend, a_standard_figure_has_lost_its_place_and_size) {
  for (uint64_t seed = 0; seed < 20; seed++) {
    Random random = seeded(seed);
    Pattern glyph = glyph_new(&random), moved = glyph;
    double squaring = random_unit(&random);
    pattern_move(&moved, (DendexPose){-300, 5000, 0, 70});
    Feature first = moved.at[0];
    figure_standardize(glyph.at, (size_t)glyph.count, squaring);
    Framing framing = figure_standardize(moved.at, (size_t)moved.count, squaring);
    must_be_alike(&glyph, &moved);
    Spread spread = spread_of(pattern_map(&glyph));
    must_be_near(hypot(spread.x, spread.y), 0, 1e-9);
    must_be_near(spread_radius(spread), 1, 1e-9);
    must_be_near(framing.x + framing.width * moved.at[0].x, first.x, 1e-9);
    must_be_near(framing.y + framing.height * moved.at[0].y, first.y, 1e-9);
  }
}

// Each feature is followed by one a little way along its line.
Test(bend, angles_follow_the_lines_through_warps_and_squaring) {
  const Warping warping = {1, 0.15, 0.14};
  for (size_t copy = 1; copy < 20; copy++) {
    Random random = seeded(copy);
    Pattern glyph = glyph_new(&random);
    for (int i = 1; i < glyph.count; i += 2) {
      double angle = radians(glyph.at[i - 1].angle);
      glyph.at[i].x = glyph.at[i - 1].x + 1e-5 * cos(angle);
      glyph.at[i].y = glyph.at[i - 1].y + 1e-5 * sin(angle);
    }
    warp_features(&warping, 1, copy, glyph.at, (size_t)glyph.count);
    figure_standardize(glyph.at, (size_t)glyph.count, 1);
    for (const Feature *at = glyph.at; at + 1 < glyph.at + glyph.count; at += 2)
      must_be_near(remainder(degrees(atan2(at[1].y - at->y, at[1].x - at->x)) - at->angle, 360), 0,
                   0.1);
  }
}

// Over a figure of radius r, each axis moves by stretch^2 r^2 + bend^2 r^2 in the mean square.
Test(bend, warps_are_as_large_as_their_parameters_say) {
  enum { COPIES = 1000 };
  const Warping warpings[] = {{1, 0, 0}, {1, 0.2, 0}, {1, 0, 0.2}};
  Random random = seeded(1);
  Pattern glyph = glyph_new(&random);
  pattern_move(&glyph, (DendexPose){100, 50, 0, 30});
  double radius = spread_radius(spread_of(pattern_map(&glyph)));
  for (const Warping *warping = warpings; warping < warpings + LENGTH(warpings); warping++) {
    double sum = 0;
    for (size_t copy = 1; copy <= COPIES; copy++) {
      Pattern warped = glyph;
      warp_features(warping, 1, copy, warped.at, (size_t)warped.count);
      for (int i = 0; i < glyph.count; i++)
        sum += pow(warped.at[i].x - glyph.at[i].x, 2) + pow(warped.at[i].y - glyph.at[i].y, 2);
    }
    must_be_near(sqrt(sum / 2 / COPIES / glyph.count) / radius, warping->stretch + warping->bend,
                 0.01);
  }
}

// ---- The plain bend, from the formulas in verify/bend.c

typedef struct {
  double x, y, angle, surround[4];
  uint32_t type;
} Point;

typedef struct {
  int count;
  Point at[MOST_FIGURE_POINTS];
} Plain;

static double plain_bell(double x) { return pow(fmax(1 - x / 16, 0), 16); }

static Plain plain_of(const StandardFigure *figure) {
  Plain plain = {figure->count};
  for (int i = 0; i < plain.count; i++) {
    double sums[4] = {0}, total = 0;
    for (int j = 0; j < plain.count; j++) {
      double x = (figure->x[j] - figure->x[i]) / 0.3, y = (figure->y[j] - figure->y[i]) / 0.3;
      double weight = plain_bell((x * x + y * y) / 2),
             moments[] = {x, y, (x * x - y * y) / 2, x * y};
      for (int k = 0; k < 4; k++) sums[k] += weight * moments[k];
      total += weight;
    }
    plain.at[i] = (Point){figure->x[i], figure->y[i],
                          atan2f(figure->along_y[i], figure->along_x[i]), .type = figure->type[i]};
    for (int k = 0; k < 4; k++) plain.at[i].surround[k] = sums[k] / total;
  }
  return plain;
}

static double plain_distance(const Point *a, const Point *b) {
  return pow(a->x - b->x, 2) + pow(a->y - b->y, 2) + 0.12 * pow(sin(a->angle - b->angle), 2) +
         (a->type != b->type);
}

static double plain_affinity(const Point *a, const Point *b, double sigma) {
  double apart = plain_distance(a, b);
  for (int k = 0; k < 4; k++) apart += 0.25 * pow(a->surround[k] - b->surround[k], 2);
  return plain_bell(apart / (2 * sigma * sigma));
}

static double plain_basis(int k, double x, double y) {
  if (k < 3) return (double[]){1, x, y}[k];
  int column = (k - 3) % 4, row = (k - 3) / 4;
  return plain_bell((pow(x + 1.2 - 0.8 * column, 2) + pow(y + 1.2 - 0.8 * row, 2)) /
                    (2 * 0.55 * 0.55));
}

// The last two columns are the sides, and become the solutions.
typedef double Equations[BEND_BASES][BEND_BASES + 2];

static void eliminate(Equations rows) {
  for (int pivot = 0; pivot < BEND_BASES; pivot++)
    for (int row = 0; row < BEND_BASES; row++) {
      double factor = (rows[row][pivot] - (row == pivot)) / rows[pivot][pivot];
      for (int k = 0; k < BEND_BASES + 2; k++) rows[row][k] -= factor * rows[pivot][k];
    }
}

static void add_vote(Equations rows, const Point *from, const Point *to, double vote) {
  double terms[BEND_BASES + 2] = {[BEND_BASES] = to->x - from->x, to->y - from->y};
  for (int k = 0; k < BEND_BASES; k++) terms[k] = plain_basis(k, from->x, from->y);
  for (int row = 0; row < BEND_BASES; row++)
    for (int k = 0; k < BEND_BASES + 2; k++) rows[row][k] += vote * terms[row] * terms[k];
}

static void plain_fit(const Plain *own, const Plain *bent, const Plain *target, double sigma,
                      Equations rows) {
  double mine[MOST_FIGURE_POINTS] = {0}, theirs[MOST_FIGURE_POINTS] = {0};
  for (int i = 0; i < own->count; i++)
    for (int j = 0; j < target->count; j++) {
      mine[i] += plain_affinity(&bent->at[i], &target->at[j], sigma);
      theirs[j] += plain_affinity(&bent->at[i], &target->at[j], sigma);
    }
  for (int i = 0; i < own->count; i++)
    for (int j = 0; j < target->count; j++) {
      double share = 1 / (mine[i] + 0.01) / own->count + 1 / (theirs[j] + 0.01) / target->count;
      add_vote(rows, &own->at[i], &target->at[j],
               plain_affinity(&bent->at[i], &target->at[j], sigma) * share / 2);
    }
  for (int k = 0; k < BEND_BASES; k++) rows[k][k] += 0.02 * (k == 0 ? 0.05 : k < 3 ? 2.5 : 1);
  eliminate(rows);
}

static Feature plain_move(Equations rows, double x, double y) {
  Feature moved = feature_at(x, y);
  for (int k = 0; k < BEND_BASES; k++) {
    moved.x += rows[k][BEND_BASES] * plain_basis(k, x, y);
    moved.y += rows[k][BEND_BASES + 1] * plain_basis(k, x, y);
  }
  return moved;
}

static Plain plain_bend(const Plain *own, const Plain *target) {
  Plain bent = *own;
  for (int round = 0; round < 8; round++) {
    Equations rows = {0};
    plain_fit(own, &bent, target, 0.3 - 0.15 * round / 7, rows);
    for (int i = 0; i < own->count; i++) {
      Point from = own->at[i];
      Feature to = plain_move(rows, from.x, from.y);
      Feature ahead =
          plain_move(rows, from.x + 1e-6 * cos(from.angle), from.y + 1e-6 * sin(from.angle));
      bent.at[i].x = to.x;
      bent.at[i].y = to.y;
      bent.at[i].angle = atan2(ahead.y - to.y, ahead.x - to.x);
    }
  }
  return bent;
}

static double plain_mean_distance(const Plain *from, const Plain *to) {
  double sum = 0;
  for (int i = 0; i < from->count; i++) {
    double least = INFINITY;
    for (int j = 0; j < to->count; j++)
      least = fmin(least, plain_distance(&from->at[i], &to->at[j]));
    sum += least;
  }
  return sum / from->count;
}

static StandardFigure sketch_of(const Pattern *pattern) {
  StandardFigure figure;
  figure_take(&figure, pattern_map(pattern), NULL, pattern->count);
  figure_describe_surrounds(&figure);
  return figure;
}

// The counts fall on both sides of each multiple of the vector's width.
Test(bend, the_kernels_agree_with_the_plain_bend) {
  static BendScratch scratch;
  for (int count = 1; count <= 45; count++) {
    Random random = seeded((uint64_t)count);
    Pattern glyph = glyph_new(&random), other = glyph_rewritten(&glyph, &random);
    glyph.count = count;
    other.count = count % 2 ? count : 48 - count - count % 4;
    for (int i = 0; count % 3 == 0 && i < 10; i++) glyph.at[i].type = other.at[i].type = 7;
    StandardFigure own = sketch_of(&glyph), target = sketch_of(&other), bent;
    bend_onto(&scratch, &own, &target, 0.02, &bent);
    Plain plain_own = plain_of(&own), plain_target = plain_of(&target);
    Plain wanted = plain_bend(&plain_own, &plain_target);
    for (int i = 0; i < count; i++) {
      must_be_near(hypot(bent.x[i] - wanted.at[i].x, bent.y[i] - wanted.at[i].y), 0, 1e-3);
      must_be_near(bent.along_x[i], cos(wanted.at[i].angle), 2e-3);
    }
    double both =
        plain_mean_distance(&wanted, &plain_target) + plain_mean_distance(&plain_target, &wanted);
    must_be_near(figures_misfit(&bent, &target), both / 2, 2e-3 * both + 1e-6);
  }
}

Test(bend, bending_undoes_another_hand_but_not_another_glyph) {
  enum { GLYPHS = 30 };
  static BendScratch scratch;
  double before = 0, after = 0, unrelated = 0;
  for (uint64_t seed = 0; seed < GLYPHS; seed++) {
    Random random = seeded(seed);
    Pattern glyph = glyph_new(&random), rewritten = glyph_rewritten(&glyph, &random),
            other = glyph_new(&random);
    StandardFigure own = sketch_of(&glyph), same = sketch_of(&rewritten),
                   different = sketch_of(&other), bent;
    before += figures_misfit(&own, &same);
    bend_onto(&scratch, &own, &same, 0.02, &bent);
    after += figures_misfit(&bent, &same);
    bend_onto(&scratch, &own, &different, 0.02, &bent);
    unrelated += figures_misfit(&bent, &different);
  }
  cr_assert(after < before / 3 && unrelated > 10 * after, "%g, %g, %g", before, after, unrelated);
}
