// Random numbers keyed by what they are for, so that neither threads nor the order of calls can
// change them.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t key[2], counter[4], drawn[4];
  int left;
} Random;

// `major` and `minor` say which of a purpose's streams it is, such as a trial's or a unit's.
Random random_stream(uint64_t seed, uint64_t purpose, uint64_t major, uint64_t minor);

// A stream that is not thrown off by how much its siblings draw.
Random random_branch(Random *random);

uint64_t random_bits(Random *random);
uint64_t random_below(Random *random, uint64_t limit);
double random_unit(Random *random);  // from 0 up to 1
double random_between(Random *random, double low, double high);
double random_normal(Random *random);
void random_in_disc(Random *random, double radius, double *x, double *y);

// A bijection that spreads every bit over all the others.
static inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

static inline uint64_t scramble_pair(uint64_t first, uint64_t second) {
  return scramble(scramble(first + 0x9e3779b97f4a7c15) + second);
}

static inline double bits_to_unit(uint64_t bits) { return (double)(bits >> 11) * 0x1p-53; }

// The `number`-th of a sample of the numbers under `count`. A prime stride takes each of them once
// before any again.
static inline size_t in_strided_sample(uint64_t start, size_t count, size_t number) {
  static const uint64_t PRIME = 4294967311;
  return (start % count + number * (PRIME % count)) % count;
}
