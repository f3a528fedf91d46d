// The weight of each interval of a recording, and the function that has most of it.
#pragma once

#include "compare/user_part.h"
#include "model/sample_log.h"

// The most intervals that a timeline can have.
enum { MAX_INTERVALS = 1000000 };

// One interval. It holds its start, but not its end.
struct interval {
    weight_t total; // The weight that falls in it.
    weight_t self;  // The part of that which belongs to `top`.
    uint32_t top;   // The name with the most self weight, or NO_ID if no sample is here.
};

// The intervals from the first sample to the end of the last. Set the first three fields, and leave
// the others zero.
struct timeline {
    const struct profile *profile;     // The borrowed profile that has the names and the unit.
    const struct user_part *user_part; // What cuts the stacks, or NULL to take them whole.
    int64_t step;                      // The length of an interval, in ns.
    weight_t total;                    // The weight of all samples, and so of all intervals.
    VEC(struct interval) intervals;    // In the order of time, empty ones included.
};

// Parses a length of time such as "100ms" or "1.5s". Returns false unless it is a whole number of
// nanoseconds above 0.
bool timeline_parse_step(struct str text, int64_t *step);

// Shares the samples, which may be in any order, among the intervals. One with a duration goes to
// those that it overlaps, in proportion. Fails if any weight has no time, if there would be too
// many intervals, or if a sum is out of range.
bool timeline_build(struct timeline *timeline, const struct sample_log *log, struct diag *diag);
