// Facts about Unicode that several encodings share.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd, // It stands for what cannot be decoded or shown.
    FIRST_HIGH_SURROGATE = 0xd800,  // UTF-16 writes a large code point as a high surrogate...
    FIRST_LOW_SURROGATE = 0xdc00,   // ...and then a low one.
    SURROGATE_BITS = 10,            // Each of the two carries so many bits.
    FIRST_PAIRED_CODE = 0x10000,    // Code points from here on need such a pair.
    LAST_CODE_POINT = 0x10ffff,     // Unicode ends here.
};

enum {
    UTF8_TRAIL_BITS = 6,    // In UTF-8, each byte after a character's first carries so many bits.
    UTF8_TRAIL_MASK = 0x3f, // This selects them.
    UTF8_TRAIL_MARK = 0x80, // Its other bits are these.
};

// Returns whether a UTF-16 unit is the first half of a pair.
static inline bool is_high_surrogate(uint32_t unit) {
    return unit >> SURROGATE_BITS == FIRST_HIGH_SURROGATE >> SURROGATE_BITS;
}

// Returns whether a UTF-16 unit is the second half of a pair.
static inline bool is_low_surrogate(uint32_t unit) {
    return unit >> SURROGATE_BITS == FIRST_LOW_SURROGATE >> SURROGATE_BITS;
}

// Returns whether a UTF-16 unit is either half, and so no character by itself.
static inline bool is_surrogate(uint32_t unit) {
    return is_high_surrogate(unit) || is_low_surrogate(unit);
}

// Returns the code point that a pair stands for.
static inline uint32_t join_surrogates(uint32_t high, uint32_t low) {
    uint32_t upper_bits = (high - FIRST_HIGH_SURROGATE) << SURROGATE_BITS;
    return FIRST_PAIRED_CODE + upper_bits + (low - FIRST_LOW_SURROGATE);
}
