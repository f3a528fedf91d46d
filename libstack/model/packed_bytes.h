// The numbers and texts of which the profile inside an SVG is written.
#pragma once

#include <assert.h>

#include "model/packed.h"

// Appends a number that is not negative.
static inline void pack_number(struct buf *out, uweight_t value) {
    for (; value >= PACKED_MORE; value >>= PACKED_DIGIT_BITS)
        buf_char(out, (char)(value | PACKED_MORE));
    buf_char(out, (char)value);
}

// Appends a text after its length.
static inline void pack_text(struct buf *out, struct str text) {
    pack_number(out, text.len);
    buf_add(out, text);
}

// Returns a / b. 64-bit division is several times faster, and nearly always enough.
static inline uweight_t packed_quotient(uweight_t a, uweight_t b) {
    if (a <= UINT64_MAX && b <= UINT64_MAX)
        return (uint64_t)a / (uint64_t)b;
    return a / b;
}

// Appends a multiple of `step` as a number of steps, with its sign in the lowest bit.
static inline void pack_signed(struct buf *out, weight_t value, weight_t step) {
    assert(step > 0);
    uweight_t stored = packed_quotient((uweight_t)weight_abs(value), (uweight_t)step) << 1;
    if (value < 0)
        stored |= 1;
    pack_number(out, stored);
}

// Returns the largest step that divides both `value` and `step`. A step of 0 stands for none yet.
static inline weight_t packed_common_step(weight_t step, weight_t value) {
    weight_t a = weight_abs(value);
    weight_t b = step;
    while (b) {
        weight_t rest = a - b * (weight_t)packed_quotient((uweight_t)a, (uweight_t)b);
        a = b;
        b = rest;
    }
    return a;
}
