// A whole recording: one file or pipe, or the directory of `perf record --threads`.
#pragma once

#include "perf/stream.h"

// One file of a recording.
struct recording_part {
    struct input input;        // This is unused if the part reads the caller's input.
    char *path;                // This is the name of `input`, and is owned.
    struct stream stream;      // This gives the part's records in time order.
    struct perf_record record; // This is its next record, if it has one.
    bool has_record;           // This is false once the part has ended.
};

// A recording that is being read. It must not move, since its parts point into it.
struct recording {
    struct perf_header header;          // This is what the recording says about itself.
    struct damage damage;               // This counts the sound and the damaged records.
    struct timespec modified;           // The file was last written then. It is zero for a pipe.
    VEC(struct recording_part *) parts; // These are owned. The first has the header.
    struct recording_part *taken;       // This part's record was handed on last.
    bool failed;                        // Reading has stopped at a failure.
};

// Reads the header from `in`, which may be a directory, and describes any failure to its diag. Call
// recording_close whether or not this succeeds.
bool recording_open(struct recording *r, struct input *in);

// Sets `record` to the next in time, whose body lasts until the next call.
enum stream_result recording_next(struct recording *r, struct perf_record *record);

// Returns whether a part of the latest record stays in place until the recording is closed.
bool recording_keeps(const struct recording *r, struct str bytes);

// Returns whether the next call of recording_next may have to wait for a live producer.
bool recording_may_wait(const struct recording *r);

// Frees what the recording holds. The caller's input stays open.
void recording_close(struct recording *r);
