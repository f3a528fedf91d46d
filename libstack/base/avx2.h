// Code for AVX2 is compiled beside the portable code, and chosen at run time.
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) && !defined(PORTABLE_SCAN)
#define HAVE_AVX2_PATH
// Marks a function that may use these instructions.
#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

// Returns whether this processor can run the functions that are marked AVX2.
static inline bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}
#endif
