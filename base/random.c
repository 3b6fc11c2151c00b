#include "base/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

Random random_stream(uint64_t seed, uint64_t purpose, uint64_t major, uint64_t minor) {
  return (Random){.key = {seed, purpose}, .counter = {0, major, minor}};
}

uint64_t random_bits(Random *random) {
  if (random->left == 0) {
    philox4x64_ctr_t counter;
    memcpy(counter.v, random->counter, sizeof counter.v);
    philox4x64_ctr_t block =
        philox4x64(counter, ((philox4x64_key_t){{random->key[0], random->key[1]}}));
    memcpy(random->drawn, block.v, sizeof block.v);
    random->counter[0]++;
    random->left = 4;
  }
  return random->drawn[--random->left];
}

uint64_t random_below(Random *random, uint64_t limit) {
  return (uint64_t)((__uint128_t)random_bits(random) * limit >> 64);
}

double random_unit(Random *random) { return bits_to_unit(random_bits(random)); }

double random_between(Random *random, double low, double high) {
  return low + (high - low) * random_unit(random);
}

double random_normal(Random *random) {
  double radius = sqrt(-2 * log(1 - random_unit(random)));
  return radius * cos(2 * M_PI * random_unit(random));
}

void random_in_disc(Random *random, double radius, double *x, double *y) {
  do {
    *x = random_between(random, -radius, radius);
    *y = random_between(random, -radius, radius);
  } while (*x * *x + *y * *y > radius * radius);
}

Random random_branch(Random *random) {
  uint64_t major = random_bits(random);
  return random_stream(random->key[0], random->key[1], major, UINT64_MAX);
}
