// Copies a trace, turning metric events into counter events.
#pragma once

#include "base/output.h"

struct conversion {
    const char *prefix;
    bool keep; // the original events stay as they are
    // Results:
    uint64_t added;
    bool changed;
};

bool counters_convert(struct input *in, struct output *out, struct conversion *conversion);
