// Self and total weights, in which a stack counts once however often it passes a place.
#pragma once

#include "model/weight.h"

// The zero value has no weight.
struct tally {
    weight_t self, total;
    const void *latest; // the stack that `total` has counted last
};

// Counts one passage of a stack. All passages of a stack must come before those of the next.
static inline void tally_add(struct tally *tally, const void *stack, weight_t weight,
                             bool is_leaf) {
    if (is_leaf)
        tally->self += weight;
    if (tally->latest != stack)
        tally->total += weight;
    tally->latest = stack;
}
