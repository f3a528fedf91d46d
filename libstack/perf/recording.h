// A whole recording: one file or pipe, or the directory of `perf record --threads`.
#pragma once

#include "perf/stream.h"

struct recording_part {
    struct input input; // unused where the caller's is the only one
    char *path;
    struct stream stream;
    struct perf_record record; // its next
    bool has_record;
};

struct recording {
    struct perf_header header;
    struct damage damage;
    struct timespec modified; // zero for a pipe
    VEC(struct recording_part *) parts;
    struct recording_part *taken; // whose record was handed on last
    bool failed;
};

// Call recording_close whether or not this succeeds.
bool recording_open(struct recording *r, struct input *in);
// The kernel's records, in time order. False at the end and on failure.
bool recording_next(struct recording *r, struct perf_record *record);
void recording_close(struct recording *r);
