// The few compiler extensions that dendex leans on.
#pragma once

// A leaf kernel is compiled once for each vector width, and the loader picks the widest that the
// processor has.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

// Helpers of a leaf kernel must be inlined to share its instructions.
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define SWAP(a, b)             \
  do {                         \
    __auto_type swapped = (a); \
    (a) = (b);                 \
    (b) = swapped;             \
  } while (0)

// Floats in the widest vector. Arrays that kernels scan are padded to a multiple of this.
enum { LANES = 16 };
