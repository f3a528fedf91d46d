// What each holder holds now, and held at the moment of the highest total, in one pass.
#pragma once

#include "base/vec.h"
#include "model/weight.h"

// One holder's share. A new peak does not visit every holder, so `at_peak` may be out of date.
struct holding {
    weight_t now;         // the sum of its changes
    weight_t at_peak;     // what it held at the peak that has this number
    uint64_t peak_number; // if a later peak has come, then what it held there is `now`
};

// The zero value holds nothing.
struct peak {
    VEC(struct holding) holdings; // by holder
    weight_t total;               // what all hold now
    weight_t highest;             // the most that they have held together
    uint64_t peak_number;         // how often that has risen
};

// Changes what a holder holds. Holders are small numbers. Returns false if memory runs out.
bool peak_change(struct peak *peak, size_t holder, weight_t change);

// Returns what a holder holds after all changes so far.
weight_t peak_held_now(const struct peak *peak, size_t holder);

// Returns what a holder held when the total first reached its highest.
weight_t peak_held_at_peak(const struct peak *peak, size_t holder);

// Frees the holdings.
void peak_free(struct peak *peak);
