// What each holder holds now, and held at the moment of the highest total, in one pass.
#pragma once

#include "base/vec.h"
#include "model/weight.h"

struct holding {
    weight_t now, at_peak;
    uint64_t peak_number; // `at_peak` is stale, and equal to `now`, unless this is the latest
};

// The zero value holds nothing.
struct peak {
    VEC(struct holding) holdings; // by holder
    weight_t total, highest;
    uint64_t peak_number;
};

bool peak_change(struct peak *peak, size_t holder, weight_t change);
weight_t peak_held_now(const struct peak *peak, size_t holder);
weight_t peak_held_at_peak(const struct peak *peak, size_t holder);
void peak_free(struct peak *peak);
