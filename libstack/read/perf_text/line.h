// The grammar of single lines of `perf script` text, in all its -F layouts.
#pragma once

#include "collect/native.h"

// The kernel's limit on a thread's name.
enum { LONGEST_COMM = 15 };

// [comm] [pid/tid] [[cpu]] [misc] [time:] [period] [event:] [payload] [frame]
struct sample_header {
    struct event event;    // the period is its weight
    bool is_side;          // a PERF_RECORD_* line, which `event.name` names
    struct str line, time; // as printed
    struct str payload;
    struct str frame; // where a sample has no call chain
};

enum perf_line {
    PERF_BLANK,       // or whatever -F prints in its place
    PERF_IGNORED,     // a comment, say
    PERF_HEADER,      // any unindented text passes for one, as -F comm prints just a name
    PERF_FRAME,       // of a call chain
    PERF_LOOSE_FRAME, // of a chain that lost its tabs, or a whole sample of -F ip,sym
    PERF_SRCLINE,
    PERF_FIELD, // of a tracepoint, which simpleperf prints below the frames
    PERF_BAD_FRAME,
};

// Fills `header` for a header.
enum perf_line perf_classify(struct str line, struct sample_header *header);

// Fills `header` if the line is an earlier header's but for the time.
bool perf_repeat_header(const struct sample_header *earlier, struct str line,
                        struct sample_header *header);

// Whether a header has fields that stray text would not.
bool sample_header_is_sure(const struct sample_header *header);

// Splits a PERF_FIELD line, and returns false for any other.
bool perf_parse_field(struct str line, struct str *key, struct str *value);

struct native_frame perf_parse_frame(struct str line);
// Tells whether a frame's object is one that perf prints, and not some other text in parentheses.
bool perf_frame_is_whole(const struct native_frame *frame);
// The "file:line" of a source line.
struct str perf_parse_srcline(struct str line);
