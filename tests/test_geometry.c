#include "signal/purposes.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(geometry);

Test(geometry, directions_agree_with_atan2) {
  double worst = 0;
  for (int i = 0; i < 80000; i++) {
    double angle = 2 * M_PI * i / 80000, length = pow(10, i % 13 - 6);
    float x = (float)(length * cos(angle)), y = (float)(length * sin(angle));
    double error = remainder(direction_of(x, y) - atan2((double)y, (double)x) / (2 * M_PI), 1);
    if (!(fabs(error) <= worst)) worst = isnan(error) ? INFINITY : fabs(error);
  }
  cr_assert(worst < 2e-6, "off by %g of a turn", worst);
  cr_assert(isfinite(direction_of(0, 0)));
}

Test(geometry, a_spread_far_from_the_origin_keeps_its_precision) {
  Feature corners[] = {feature_at(1e9, 5), feature_at(1e9 + 6, 5), feature_at(1e9, 13),
                       feature_at(1e9 + 6, 13)};
  Spread spread = spread_of((FeatureMap){corners, 4});
  must_be_near(spread.x, 1e9 + 3, 1e-6);
  must_be_near(spread.y, 9, 1e-6);
  must_be_near(spread.xy, 0, 1e-6);
  must_be_near(spread_radius(spread), 5, 1e-6);
}

Test(geometry, a_few_wild_features_leave_a_spread_as_it_is_without_them) {
  enum { MOST = 100 };
  for (int count = 5; count <= MOST; count++) {
    Random random = random_stream(1, FOR_TRIAL, (uint64_t)count, 0);
    Feature all[MOST], tame[MOST];
    int kept = 0, first_wild = (int)random_below(&random, (uint64_t)count);
    for (int i = 0; i < count; i++) {
      double turn = 2.4 * i, radius = random_between(&random, 0.5, 1);
      all[i] = feature_at(500 + radius * cos(turn), radius * sin(turn));
      if ((i + first_wild) % count < 1 + count / 10)
        all[i].x = -pow(10, random_between(&random, 0, 15));
      else
        tame[kept++] = all[i];
    }
    Spread with = spread_of((FeatureMap){all, count}),
           without = spread_of((FeatureMap){tame, kept});
    must_be_near(with.x, without.x, 1e-9);
    must_be_near(spread_radius(with), spread_radius(without), 1e-9);
    for (int i = 0; i < count; i++) cr_assert(is_wild(with, &all[i]) == (all[i].x < 0));
    cr_assert(isinf(without.reach));
  }
}
