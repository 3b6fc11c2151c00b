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
