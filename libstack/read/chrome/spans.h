// Turns the marks on one track of a trace into stacks weighed by self time.
#pragma once

#include "collect/collector.h"
#include "read/chrome/marks.h"

// What a mark adds to its span's frame when an option asks for it. It has no padding, because its
// bytes are a key.
struct span_detail {
    uint32_t arg;  // This is the value for --span-arg in `detail_texts`, or NO_ID.
    uint32_t file; // This is the source file in `detail_texts`, or NO_ID.
    uint64_t line; // This is the line in that file, or 0.
};

// What all tracks of a trace share.
struct span_context {
    struct collector *collector; // It takes the samples.
    struct pairing_hints hints;  // The reader fills them in before it hands on any track.
    uint32_t metric;             // This is NO_ID until a track has been handed on.
    struct intern names;         // It numbers the names of spans, processes and threads.
    id_vec frames;               // For each name, 1 more than its frame's id, or 0 until needed.
    struct intern details;       // Each key is a struct span_detail.
    struct intern detail_texts;  // It numbers their args and files.
    bool has_span_arg;           // Some mark has a value for --span-arg.
    uint64_t unordered;          // This sums the count in each track's span_list.
    uint64_t unopened;           // So does this.
    uint64_t unclosed;           // So does this.
    uint64_t displaced;          // So many unclosed spans were ended by the start of another.
    uint64_t overlapping;        // So many spans outlasted their parents.
};

// Makes an empty context.
void span_context_init(struct span_context *context, struct collector *collector);
// Frees what the context holds.
void span_context_free(struct span_context *context);

// Hands on a track's spans as copies of `base`, whose stack becomes the root. Asynchronous spans
// may end in any order.
bool spans_emit(struct span_context *context, const mark_vec *marks, bool asynchronous,
                const struct event *base);
// Warns of the spans that were mended or left out. Fails if the user allows no loss.
bool spans_report(const struct span_context *context);
