// The grammar of single lines of `perf script` text, in all its -F layouts. All results borrow
// their text from the line.
#pragma once

#include "collect/native.h"

// The kernel's limit on a thread's name.
enum { LONGEST_COMM = 15 };

// The line that begins a sample:
// [comm] [pid/tid] [[cpu]] [misc] [time:] [period] [event:] [payload] [frame]
struct sample_header {
    struct event event; // This holds the columns up to the event. The period is its weight.
    bool is_side;       // It is a PERF_RECORD_* line, which `event.name` names, and no sample.
    bool is_deferred;   // It begins no sample, but the user stack of earlier ones.
    uint64_t cookie;    // If so, their call chains end in this number.
    struct str line;    // This is the whole line.
    struct str time;    // This is the time as it is printed, and may be empty.
    struct str payload; // This is what a tracepoint or probe printed, and may be empty.
    struct str frame;   // A sample without a call chain may have its one frame here.
};

// The kinds of line.
enum perf_line {
    PERF_BLANK,       // It is empty, or is whatever -F prints in place of the empty line.
    PERF_IGNORED,     // It says nothing about samples, like a comment.
    PERF_HEADER,      // Any unindented text passes for a header, as -F comm prints just a name.
    PERF_FRAME,       // It is a frame of a call chain.
    PERF_LOOSE_FRAME, // It is a frame that lost its tab, or a whole sample of -F ip,sym.
    PERF_SRCLINE,     // It gives the source line of the frame above.
    PERF_FIELD,       // It is a tracepoint's field, which simpleperf prints below the frames.
    PERF_BAD_FRAME,   // It is indented like a frame, but does not start with an address.
};

// Returns the kind of a line. `header` is meaningful afterwards only if that is PERF_HEADER.
enum perf_line perf_classify(struct str line, struct sample_header *header);

// Tells whether the line is an earlier header's but for the time, and if so fills `header`. That
// is much faster than perf_classify. The result borrows its text from the earlier line.
bool perf_repeat_header(const struct sample_header *earlier, struct str line,
                        struct sample_header *header);

// Tells whether a header has fields that stray text would not.
bool sample_header_is_sure(const struct sample_header *header);

// Splits a PERF_FIELD line, and returns false for any other.
bool perf_parse_field(struct str line, struct str *key, struct str *value);

// Takes a frame's text apart. The symbol of the result is never empty.
struct native_frame perf_parse_frame(struct str line);

// Tells whether a frame's object is one that perf prints, and not some other text in parentheses.
bool perf_frame_is_whole(const struct native_frame *frame);

// Tells whether a frame's address is really the cookie of a deferred call chain.
bool perf_frame_is_cookie(struct str line);

// Returns the "file:line" of a source line, which is empty if perf did not know it.
struct str perf_parse_srcline(struct str line);
