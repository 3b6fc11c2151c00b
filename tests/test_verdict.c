// The parts of the verdict: kinds of pattern, decoys, and the fit of their tails.
#include "stimulus/decoys.h"
#include "stimulus/polar.h"
#include "stimulus/reshape.h"
#include "tests/patterns.h"
#include "tests/support.h"
#include "verify/outline_error.h"
#include "verify/tails.h"

SUITE(verdict);

// Ten cells of an oblique lattice.
static Pattern on_a_lattice(Random *random) {
  Pattern pattern = {0};
  for (int cell = 0; cell < 64; cell++) {
    int column = cell % 8, row = cell / 8;
    if (random_below(random, (uint64_t)(64 - cell)) < (uint64_t)(10 - pattern.count))
      pattern.at[pattern.count++] = feature_at(column + 0.37 * row, 0.9 * row);
  }
  return pattern;
}

Test(verdict, patterns_are_sorted_by_their_geometry_at_any_pose) {
  Random random = seeded(1);
  int right[PATTERN_KINDS] = {0};
  for (int trial = 0; trial < 100; trial++) {
    Pattern patterns[PATTERN_KINDS] = {0}, *symmetric = &patterns[PATTERN_SYMMETRIC];
    pattern_scatter(&patterns[PATTERN_SCATTERED], 10, 1, 0, &random);
    patterns[PATTERN_LATTICE] = on_a_lattice(&random);
    pattern_scatter(symmetric, 5, 1, 0, &random);
    for (int i = 0; i < 5; i++)
      symmetric->at[symmetric->count++] = feature_at(-symmetric->at[i].x, symmetric->at[i].y);
    for (int i = 0; i < 24; i++) {
      double turn = i * M_PI / 12, radius = 1 + 0.2 * sin(3 * turn + trial);
      patterns[PATTERN_OUTLINE].at[patterns[PATTERN_OUTLINE].count++] =
          feature_at(radius * cos(turn), radius * sin(turn));
    }
    for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++) {
      pattern_move(&patterns[kind], (DendexPose){5, -3, 7.0 * trial, 1 + trial});
      pattern_shuffle(&patterns[kind], &random);
      right[kind] += pattern_kind_of(pattern_map(&patterns[kind])) == kind;
    }
  }
  for (PatternKind kind = 0; kind < PATTERN_KINDS; kind++)
    cr_expect(right[kind] >= 90, "%d of kind %d", right[kind], kind);
}

Test(verdict, a_recombined_decoy_is_on_the_lattice_and_off_the_view) {
  Random random = seeded(2);
  Features decoy = {0};
  int made = 0;
  for (int trial = 0; trial < 50; trial++) {
    Pattern view = on_a_lattice(&random);
    must(decoy_recombine(pattern_map(&view), 0.1, &random, &decoy));
    cr_assert(decoy.count == 0 || decoy.count == 10);
    made += decoy.count > 0;
    for (const Feature *at = decoy.at; at < decoy.at + decoy.count; at++) {
      must_be_near(remainder(at->y / 0.9, 1), 0, 1e-9);
      must_be_near(remainder(at->x - 0.37 * at->y / 0.9, 1), 0, 1e-9);
      for (int i = 0; i < view.count; i++)
        cr_assert(hypot(at->x - view.at[i].x, at->y - view.at[i].y) > 0.5);
    }
  }
  cr_assert(made >= 45, "%d", made);
  free(decoy.at);
}

Test(verdict, a_polar_decoy_is_on_the_polar_grid_and_scattered_points_give_none) {
  Random random = seeded(5);
  Features decoy = {0};
  int made = 0, mistaken = 0;
  for (int trial = 0; trial < 50; trial++) {
    Pattern view = {0}, dots = {0};
    for (int spoke = 0; spoke < 12; spoke++) {
      double radius = 1 + (double)random_below(&random, 4), turn = spoke * M_PI / 6;
      view.at[view.count++] = feature_at(7 + radius * cos(turn), radius * sin(turn) - 2);
    }
    pattern_shuffle(&view, &random);
    must(decoy_polar(pattern_map(&view), 0.1, &random, &decoy));
    made += decoy.count == 12;
    for (const Feature *at = decoy.at; at < decoy.at + decoy.count; at++) {
      must_be_near(remainder(hypot(at->x - 7, at->y + 2), 1), 0, 0.02);
      must_be_near(remainder(atan2(at->y + 2, at->x - 7), M_PI / 6), 0, 0.02);
    }
    pattern_scatter(&dots, 12, 1, 0, &random);
    must(decoy_polar(pattern_map(&dots), 0.01, &random, &decoy));
    mistaken += decoy.count > 0;
  }
  cr_assert(made >= 45 && mistaken <= 2, "%d and %d", made, mistaken);
  free(decoy.at);
}

Test(verdict, a_reshaped_square_has_straight_sides_and_a_row_gives_no_decoy) {
  Random random = seeded(6);
  Features decoy = {0};
  Pattern square = {0}, row = {0};
  for (int i = 0; i < 8; i++) {
    const Feature sides[] = {feature_at(i, 0), feature_at(8, i), feature_at(8 - i, 8),
                             feature_at(0, 8 - i)};
    for (size_t side = 0; side < LENGTH(sides); side++) square.at[square.count++] = sides[side];
    row.at[row.count++] = feature_at(i * i, 0), row.at[row.count++] = feature_at(-1 - i, 0);
  }
  must(decoy_reshape(pattern_map(&square), &random, &decoy));
  cr_assert(decoy.count == 32);
  int straight = 0;
  for (const Feature *at = decoy.at + 1; at + 1 < decoy.at + decoy.count; at++)
    straight += fabs((at->x - at[-1].x) * (at[1].y - at->y) -
                     (at->y - at[-1].y) * (at[1].x - at->x)) < 1e-6;
  // Each corner bends the path at one feature or two.
  cr_assert(straight >= 22 && straight <= 27, "%d", straight);
  must(decoy_reshape(pattern_map(&row), &random, &decoy));
  cr_assert(decoy.count == 0);
  free(decoy.at);
}

// Each decoy's matches fall as a Poisson process with exp(-(evidence - 30) / 5) above any evidence.
static void draw_decoys(Decoy *decoys, size_t count, Random *random) {
  for (Decoy *decoy = decoys; decoy < decoys + count; decoy++) {
    *decoy = (Decoy){RIVALS, .keeps_shape = true};
    double expected = 0;
    for (int i = 0; i < RIVALS; i++) {
      expected -= log(1 - random_unit(random));
      float evidence = (float)(30 - 5 * log(expected));
      decoy->rivals[i] = (Rival){1, false, -evidence, {evidence}};
    }
  }
}

Test(verdict, a_tail_recovers_its_law_and_ignores_near_copies) {
  static Decoy decoys[MOST_DECOYS];
  for (int copies = 0; copies < 2; copies++) {
    Random random = seeded(3);
    draw_decoys(decoys, MOST_DECOYS, &random);
    for (int i = 0; copies && i < MOST_DECOYS; i += 3)
      decoys[i].own_evidence[0] = decoys[i].rivals->evidence[0] = 120;
    Tail tails[SIZE_CLASSES][RESOLUTIONS] = {0};
    tails_fit(decoys, MOST_DECOYS, PATTERN_LATTICE, tails);
    Tail tail = tails[1][0];
    cr_assert(tails[0][0].rate == 0 && tails[1][1].rate == 0);
    must_be_near(tail.scale, 5.5, 1);
    // At 50 the law gives 0.018, and the fit has a margin of 4.
    must_be_near(logf(tail.rate) - (50 - tail.start) / tail.scale, log(4 * 0.018), 0.9);
  }
}

Test(verdict, rough_outlines_may_be_outlines_and_scattered_patterns_seldom) {
  Random random = seeded(4);
  int rough = 0, suspected = 0, scattered = 0;
  for (int trial = 0; trial < 300; trial++) {
    Pattern view = {0}, dots = {0};
    for (int i = 0; i < 20; i++) {
      double turn = i * M_PI / 10, radius = 1 + 0.45 * random_unit(&random);
      view.at[view.count++] = feature_at(radius * cos(turn), radius * sin(turn));
    }
    bool missed = !pattern_is_outline(pattern_map(&view));
    rough += missed;
    suspected += missed && pattern_may_be_outline(pattern_map(&view));
    pattern_scatter(&dots, 20, 1, 0, &random);
    scattered += pattern_may_be_outline(pattern_map(&dots));
  }
  cr_assert(rough >= 10 && 2 * suspected > rough, "%d of %d", suspected, rough);
  cr_assert(scattered <= 30, "%d", scattered);
}

// The scene is a unit circle whose features are moved outwards and along it, turned a quarter
// round.
static OutlineError error_on_a_circle(float outwards, float along, bool alternating) {
  enum { COUNT = 100 };
  float xs[2][COUNT], ys[2][COUNT];
  DendexPair pairs[COUNT];
  for (int i = 0; i < COUNT; i++) {
    float x = xs[0][i] = cosf((float)(2 * M_PI * i / COUNT)),
          y = ys[0][i] = sinf((float)(2 * M_PI * i / COUNT));
    float radius = 1 + (alternating && i % 2 ? -outwards : outwards);
    xs[1][i] = -(radius * y + along * x);
    ys[1][i] = radius * x - along * y;
    pairs[i] = (DendexPair){i, i};
  }
  Aligner aligner = {
      .model = {.x = xs[0], .y = ys[0]}, .scene = {.x = xs[1], .y = ys[1]}, .pairs = pairs};
  return outline_error(&aligner, COUNT, (Placement){0, 1});
}

Test(verdict, an_outline_s_error_is_taken_across_it_and_smoothed) {
  OutlineError steady = error_on_a_circle(0.3f, 0.4f, false),
               jagged = error_on_a_circle(0.3f, 0, true);
  must_be_near(steady.whole, 0.25, 1e-4);
  must_be_near(steady.across, 0.09, 1e-4);
  must_be_near(steady.smoothed, 0.09, 1e-3);
  must_be_near(jagged.across, 0.09, 1e-4);
  must_be_near(jagged.smoothed, 0, 1e-4);
}
