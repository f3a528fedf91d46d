// What the user asked of stackcollapse.
#pragma once

#include "model/folded.h"
#include "symbol/locate.h"

enum inlining { INLINE_DEFAULT, INLINE_YES, INLINE_NO };

// How native frames and the threads under them are named.
struct naming {
    bool pid, tid, no_comm;
    bool kernel, jit; // add _[k] and _[j]
    bool addrs;       // unknown frames show their address
    bool srcline;     // add :file:line
    bool context;     // the same, and for text too, from the binaries
    enum inlining inlining;
    bool merge_tiers, jit_ir;
};

struct time_bound {
    bool given;
    bool relative; // to the input's first sample
    int64_t ns;
};

struct read_options {
    const char *format;   // NULL to detect it
    const char *metric;   // NULL for the input's default
    const char *unit;     // NULL for the input's own
    const char *span_arg; // the arg whose value is added to a span's name; may be NULL
    bool list;            // only count what each metric has
    bool count;           // each sample weighs one
    struct time_bound from, to;
    enum diff_mode diff;
    int threads;
    struct naming naming;
    struct search_options search;
    const char *jit_directory; // may be NULL
    const char *binary;        // the program that a pprof file is of; may be NULL
};
