// Turns the marks on one track of a trace, in any order, into stacks weighed by self time.
#pragma once

#include "collect/collector.h"

#define SPANS_METRIC "spans"

enum mark_kind { MARK_BEGIN, MARK_END, MARK_WHOLE };

// The most that a mark's `arg` holds.
enum { LARGEST_MARK_ARG = (1 << 30) - 1 };

struct mark {
    int64_t time, end;  // in ns; the end is known only for a whole span
    uint32_t name;      // NO_ID for an end that has none
    unsigned kind : 2;  // an enum mark_kind
    unsigned arg : 30;  // 1 more than its --span-arg's number in `arg_values`, or 0 without one
    const char *fields; // as for an event, or NULL
};

typedef VEC(struct mark) mark_vec;

// What all tracks of a trace share.
struct span_context {
    struct collector *collector;
    int64_t last_time;        // where unclosed spans end
    uint32_t metric;          // NO_ID until a track has been handed on
    struct intern names;      // of spans, processes and threads
    id_vec frames;            // by name: 1 more than the id of its frame, or 0 until that is needed
    VEC(bool) begun;          // by name: some span began with it
    struct intern arg_values; // the values that --span-arg has found
    int64_t children_first;   // the sum of spans_children_first over all tracks
    uint64_t unordered, unopened, unclosed, overlapping;
    uint64_t displaced; // unclosed spans that were ended by the start of another
};

// Tells how a track's whole spans were written. The result is positive if children mostly come
// before their parents, as when a span is written at its end, and negative if they come after.
int64_t spans_children_first(const mark_vec *marks);

// Hands on a track's spans as copies of `base`, whose stack becomes the root. Asynchronous spans
// may end in any order.
bool spans_emit(struct span_context *context, const mark_vec *marks, bool asynchronous,
                const struct event *base);
bool spans_report(const struct span_context *context);
