// The parts of the hashes that sample a few words of a text, where a collision costs only time.
#pragma once

#include <stdint.h>
#include <string.h>

// Odd numbers with well-mixed bits: a product's high bits depend on all bits of the other factor.
#define FIRST_MIXER 0xff51afd7ed558ccdu
#define MIDDLE_MIXER 0xc4ceb9fe1a85ec53u
#define LAST_MIXER 0x9e3779b97f4a7c15u

// Returns eight bytes as a number. They may lie at any alignment.
static inline uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}
