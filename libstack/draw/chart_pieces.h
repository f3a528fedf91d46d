// Where on the axis of time each sample of a flame chart lies. The viewer follows the same rules.
#pragma once

#include "model/sample_log.h"

// One sample in a chart. Its times are in ns since the first sample.
struct piece {
    weight_t weight;    // never negative
    struct stack stack; // owned by the log
    double start;       // when it begins
    double end;         // when it ends
    double reach;       // a frame goes on into any sample that has it and begins by then
};

// The samples of one thread.
struct lane {
    uint32_t thread; // an index into the log's threads
    size_t start;    // the first of its pieces
    size_t end;      // the piece after its last
};

// All the samples of a chart. The zero value is ready for pieces_build.
struct pieces {
    VEC(struct piece) all;  // lane by lane, and then by time
    VEC(struct lane) lanes; // the earliest first
    double extent;          // the latest end; above 0
    weight_t total;         // the sum of the weights
    size_t negative;        // how many samples were left out for their negative weight
};

// Places samples that all have times. `unit`, which may be NULL, is that of their weights. Fails
// only for lack of memory.
bool pieces_build(struct pieces *pieces, const struct sample_log *log, const char *unit);
// Frees what the pieces hold, even after a failure to build them.
void pieces_free(struct pieces *pieces);
