#include "symbol/arch.h"

#include "base/str.h"

static const struct arch arches[] = {
    {
        .name = "x86_64",
        .register_count = 17,
        // ax bx cx dx si di bp sp ip, flags and six segments, r8 to r15
        .from_perf = {0, 3,  2,  1,  4,  5,  6,  7,  16, -1, -1, -1, -1, -1, -1, -1, 8,
                      9, 10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1},
        .pc = 16,
        .sp = 7,
        .fp = 6,
        .lr = -1,
        .preserved = 1 << 3 | 1 << 6 | 0xf << 12, // rbx, rbp, and r12 to r15
        .address_mask = UINT64_MAX,
    },
    {
        .name = "aarch64",
        .register_count = 33,
        .from_perf = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
        .pc = 32,
        .sp = 31,
        .fp = 29,
        .lr = 30,
        .preserved = 0x7ff << 19, // x19 to x29
        .address_mask = ((uint64_t)1 << 48) - 1,
    },
};

const struct arch *arch_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(arches); i++)
        if (!strcmp(arches[i].name, name))
            return &arches[i];
    return NULL;
}
