// Two loops that mix numbers alike. `roomy` has 3 values, which fit in registers. `crowded` has 40,
// which fit in those of no processor. Build it with -O2 -fno-tree-vectorize.
#include <stdint.h>
#include <stdio.h>

#define TEN(step, n)                                                                               \
    step(n##0) step(n##1) step(n##2) step(n##3) step(n##4) step(n##5) step(n##6) step(n##7)        \
        step(n##8) step(n##9)
#define FORTY(step) TEN(step, 1) TEN(step, 2) TEN(step, 3) TEN(step, 4)
#define THREE(step) step(1) step(2) step(3)

#define DECLARE(n) uint64_t value##n = seed * (n);
#define ADVANCE(n) value##n ^= seed;
#define COLLECT(n) seed = mix(seed, value##n);

// They are not static, so that the compiler makes no copies under other names.
uint64_t crowded(uint64_t seed, uint64_t rounds);
uint64_t roomy(uint64_t seed, uint64_t rounds);

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ value) * 0x9e3779b97f4a7c15;
}

__attribute__((noinline)) uint64_t crowded(uint64_t seed, uint64_t rounds) {
    FORTY(DECLARE)
    for (uint64_t round = 0; round < rounds; round++) {
        seed = mix(seed, round);
        FORTY(ADVANCE)
    }
    FORTY(COLLECT)
    return seed;
}

__attribute__((noinline)) uint64_t roomy(uint64_t seed, uint64_t rounds) {
    THREE(DECLARE)
    for (uint64_t round = 0; round < rounds; round++) {
        seed = mix(seed, round);
        THREE(ADVANCE)
    }
    THREE(COLLECT)
    return seed;
}

int main(void) {
    uint64_t seed = crowded(1, 20000000);
    seed = roomy(seed, 100000000);
    printf("%llu\n", (unsigned long long)seed);
    return 0;
}
