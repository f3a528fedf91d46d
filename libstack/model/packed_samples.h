// Reads the sections of an SVG's profile that hold its samples.
#pragma once

#include "model/packed_source.h"

// One of the rows to which samples refer.
struct packed_row {
    weight_t weight; // what its samples must add up to
    weight_t before; // in a diff
    size_t start;    // where its frames start among those of all rows
    size_t depth;    // how many it has
};

// The rows, in their order.
typedef VEC(struct packed_row) packed_row_vec;

// One sample.
struct packed_sample {
    weight_t weight;  // exactly
    int64_t time;     // in ns
    int64_t duration; // in ns, or -1 if it has none
    uint32_t row;     // an index into the rows
    uint32_t thread;  // an index into the threads
    uint32_t comm;    // the id of its thread's name at that time, or NO_ID
};

// One thread.
struct packed_thread {
    unsigned has;  // which of HAS_PID and HAS_TID apply
    int64_t pid;   // the id of its process
    int64_t tid;   // its own id
    uint32_t comm; // the id of its last name, or NO_ID
};

// The samples of one profile. The zero value has none.
struct packed_samples {
    struct buf event_name;             // their kind
    VEC(struct packed_sample) samples; // by time
    VEC(struct packed_thread) threads; // by index
    struct intern comms;               // the threads' names
};

// Takes the section of samples, and checks it against the rows, whose weights are multiples of
// `step`.
bool packed_samples_take(struct packed_samples *s, struct packed_source *source,
                         const packed_row_vec *rows, weight_t step);
// Takes the section of thread names, which follows that.
bool packed_samples_take_names(struct packed_samples *s, struct packed_source *source);

// Hands the samples to a sink. `frames` has those of all rows.
bool packed_samples_deliver(const struct packed_samples *s, const packed_row_vec *rows,
                            const uint32_t *frames, const struct packed_sink *sink,
                            enum packed_order order);

// Frees what the samples hold.
void packed_samples_free(struct packed_samples *s);
