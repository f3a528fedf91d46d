// Walks a Chrome trace, a bare array or an object with traceEvents, holding one event at a time.
// It mends an interrupted trace: the text that it hands on is always whole JSON. That goes for
// NaN and bad escapes too. A second trace after the first is refused.
#pragma once

#include "base/input.h"
#include "syntax/json.h"

// One event, valid only during the call that receives it. From `name` on, each field is a raw JSON
// value, or is empty if the event lacks that member.
struct trace_event {
    struct str lead;     // The comma and white space that precede the event.
    struct str raw;      // Its whole text.
    uint64_t line;       // The number of the line where it starts.
    char phase;          // The letter in `ph`, or NUL.
    struct str name;     // Its `name`.
    struct str category; // Its `cat`.
    struct str time;     // Its `ts`, in microseconds.
    struct str duration; // Its `dur`, in microseconds.
    struct str pid;      // Its `pid`.
    struct str tid;      // Its `tid`.
    struct str id;       // Its `id` or `id2`.
    struct str args;     // Its `args`.
    struct str scope;    // Its `scope`, which sets its id apart from equal ones.
    struct str frame;    // Its `sf`, a key of the trace's stackFrames.
};

// What to do with the parts of a trace, in their order. Returning false fails the walk.
struct trace_visitor {
    // Receives each event.
    bool (*event)(void *context, const struct trace_event *event);
    // Receives the other members of the outer object. It may be NULL.
    bool (*member)(void *context, struct str key, struct str value);
    // Receives all text that is in no event or lead. It may be NULL.
    bool (*text)(void *context, struct str text);
};

// What a walk found out about the trace as a whole.
struct trace_summary {
    bool has_events; // There was an array of events, even if empty.
    bool repaired;   // The text that was handed on differs from the input.
};

// Reads a trace to its end, and passes `context` to the visitor. Repairs and failures are reported
// to the input's diag.
bool trace_walk(struct input *in, const struct trace_visitor *visitor, void *context,
                struct trace_summary *summary);
