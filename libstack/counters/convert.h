// Copies a trace, turning metric events into counter events.
#pragma once

#include "base/output.h"

// What to convert, and what came of it.
struct conversion {
    const char *prefix; // The args of instant events whose keys start with this are counters.
    bool keep;          // The original events stay as they are.
    uint64_t added;     // As a result, the copy has so many more counter events.
    bool changed;       // As a result, the copy differs from the input.
};

// Writes the converted trace, and sets the results. Fails if the input is no trace or the output
// cannot be written; part of the copy may have been written by then.
bool counters_convert(struct input *in, struct output *out, struct conversion *conversion);
