// The records of one file, unpacked and put in time order.
#pragma once

#include <zstd.h>

#include "base/damage.h"
#include "base/mapped_file.h"
#include "base/sort.h"
#include "perf/file.h"

// The state of reading one file. perf writes records in rounds. Neighbouring rounds overlap in
// time, so records are held back until the end of the next round releases them.
struct stream {
    struct input *in;           // The records come from here.
    struct mapped_file file;    // Or from here, which spares copying them, if it is mapped.
    struct perf_header *header; // This takes perf's own records.
    struct damage *damage;      // This counts the damaged records.
    struct data_section data;   // This is the part of the input that is still to be read.
    size_t most_held;           // A round is ended by force when it has this many bytes.
    bool ended;                 // No more will be read, though records may still be held.
    bool failed;                // It ended in a failure.

    ZSTD_DStream *zstd;  // This is NULL until the first compressed record.
    struct buf packed;   // This is the latest compressed record.
    size_t packed_at;    // This many of its bytes have been unpacked.
    struct buf unpacked; // These records came from it, the last perhaps in part.
    size_t unpacked_at;  // This many of their bytes have been read.
    bool unpacking;      // More may come from `packed`.

    struct buf rounds[2];     // These hold the records of the last two rounds, unless mapped.
    unsigned round;           // This is the index of the one that is being filled.
    size_t round_size;        // The current round has this many bytes.
    uint64_t newest;          // This is the latest time so far.
    uint64_t previous_newest; // This is what `newest` was when the previous round ended.
    keyed_vec held;           // This has each held record's time, and where it lies.
    size_t released;          // This many at the start of `held` may be handed on.
    size_t next;              // This many of those have been handed on.
};

// Prepares to read all of `in` as records; set `data` afterwards to read less. What the pointers
// point at must outlive the stream.
void stream_init(struct stream *s, struct input *in, struct perf_header *header,
                 struct damage *damage, size_t most_held);

// What came of asking for a record.
enum stream_result {
    STREAM_RECORD, // There is one.
    STREAM_END,    // There are no more.
    STREAM_FAILED, // The input's diag says why, unless memory ran out.
};

// Sets `record` to the next in time. Its body lasts until the next call.
enum stream_result stream_next(struct stream *s, struct perf_record *record);

// Frees what the stream holds. The input stays open.
void stream_free(struct stream *s);
