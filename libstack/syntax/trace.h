// Walks a Chrome trace, a bare array or an object with traceEvents, holding one event at a time.
// It mends an interrupted trace: the text that it hands on is always whole JSON. That goes for
// NaN and bad escapes too. A second trace after the first is refused.
#pragma once

#include "base/input.h"
#include "syntax/json.h"

// Each member is a raw value, or empty.
struct trace_event {
    struct str lead; // the comma and white space before it
    struct str raw;
    uint64_t line;
    char phase; // or NUL
    struct str name, category, time, duration, pid, tid, id, args;
    struct str scope; // sets its id apart from equal ones
    struct str frame; // its `sf`, a key of the trace's stackFrames
};

struct trace_visitor {
    bool (*event)(void *context, const struct trace_event *event);
    // The other members of the outer object. May be NULL.
    bool (*member)(void *context, struct str key, struct str value);
    // All text that is in no event or lead. May be NULL.
    bool (*text)(void *context, struct str text);
};

struct trace_summary {
    bool has_events; // there was an array of events, even if empty
    bool repaired;
};

bool trace_walk(struct input *in, const struct trace_visitor *visitor, void *context,
                struct trace_summary *summary);
