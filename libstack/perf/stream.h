// The records of one file, unpacked and put in time order.
#pragma once

#include <zstd.h>

#include "base/damage.h"
#include "base/sort.h"
#include "perf/file.h"

// Set the first five members, and leave the rest zero.
struct stream {
    struct input *in;
    struct perf_header *header; // takes perf's own records
    struct damage *damage;
    struct data_section data; // what is left of it
    size_t most_held;         // bytes in a round, beyond which one is made up

    bool failed, ended;
    ZSTD_DStream *zstd;
    struct buf packed,
        unpacked; // a compressed record, and records from it, the last perhaps in part
    size_t packed_at, unpacked_at;
    bool unpacking;

    // Neighbouring rounds overlap in time, but a round's end releases all of the one before.
    struct buf rounds[2];
    unsigned round;
    uint64_t newest, previous_newest;
    keyed_vec held;
    size_t next, released; // in `held`
};

// The record lasts until the next call. False at the end and on failure.
bool stream_next(struct stream *s, struct perf_record *record);
void stream_free(struct stream *s);
