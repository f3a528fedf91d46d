// The policy for damaged records: skip them, count them, and report them once.
#pragma once

#include "base/input.h"

// The tally of one input's records. Set `in`, and leave the rest zero.
struct damage {
    // The input, which gives its name and its diag.
    struct input *in;
    // Whether places are byte offsets, not line numbers.
    bool binary;
    // The number of sound records, which the reader counts itself.
    uint64_t good;
    // The number of damaged records.
    uint64_t bad;
    // Where the first damaged record is.
    uint64_t first_place;
    // What is wrong with it.
    const char *first_fault;
};

// Counts a damaged record. `fault` is a static string. Fails if the diag is strict.
bool damage_note(struct damage *damage, uint64_t place, const char *fault);

// Warns of the damage. Fails, with `cure`, if nine tenths of the records were damaged. Where the
// format was a guess, far less damage is enough to withdraw it.
bool damage_report(const struct damage *damage, const char *cure);
