// Code for AVX2 is compiled beside the portable code, and chosen at run time.
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) && !defined(PORTABLE_SCAN)
#define HAVE_AVX2_PATH
#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

static inline bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}
#endif
