// The policy for damaged records: skip them, count them, and report them once.
#pragma once

#include "base/input.h"

struct damage {
    struct input *in;
    bool binary; // places are byte offsets, not line numbers
    uint64_t good, bad;
    uint64_t first_place;
    const char *first_fault;
};

// Counts a damaged record. `fault` is a static string. Fails if the diag is strict.
bool damage_note(struct damage *damage, uint64_t place, const char *fault);

// Warns of the damage. Fails, with `cure`, if nine tenths of the records were damaged.
bool damage_report(const struct damage *damage, const char *cure);
