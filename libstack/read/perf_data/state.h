// What the three stages of the perf.data reader share. The recording is cut into pieces:
//
// 1. order.c follows the records in time order, and fills a piece with samples. Each holds a
//    snapshot of its process's mappings.
// 2. On every thread, perf/chain.c unwinds a piece's samples into places, and new places are looked
//    up in the binaries.
// 3. hand_on.c names the places and gives the samples to the collector, in order again.
//
// Names are given only in the third stage, so the output does not depend on the threads.
#pragma once

#include "collect/health.h"
#include "perf/chain.h"
#include "perf/machine.h"
#include "perf/recording.h"
#include "perf/tracepoint.h"

// One event of the recording. It is a copy, because a pipe's table of attrs may grow and move.
struct sampled_event {
    struct perf_attr attr; // for a member of a sampled group, the leader's under the member's name
    uint32_t metric;
    bool needs_stack; // the collector will use its samples' stacks
};

// A sample, or a context switch, on its way through the stages.
struct job {
    const struct sampled_event *event; // NULL for a context switch
    struct chain_source source;        // it has snapshots only if its stack is needed
    char comm[COMM_SIZE];              // the thread's name at that moment
    struct chain_result chain;         // set by the second stage
};

// What one thread works on at a time. It starts as zeros.
struct piece {
    VEC(struct job) jobs;
    VEC(struct space *) spaces; // the snapshots that the piece holds for its jobs
    struct arena records;       // copies of those records that the recording does not keep in place
    id_vec places;              // of all jobs, back to back, each leaf first
    struct places *known_places; // the reader's, as they were when the piece was filled
};

// What belongs to the first stage alone.
struct ordering {
    struct recording recording;
    struct machine machine;
    bool ended, failed;
    struct map events;  // struct sampled_event, by the indexes of its attr and its member's attr
    struct map waiting; // samples whose user stacks are still to come, by tid
    VEC(uint64_t) readings; // the last value of a counter that threads share, by its id's number
    struct cycle_conversion cycles;
    uint64_t lost_events, lost_samples;
};

// The frames that stand for a place.
struct named_place {
    uint32_t frame; // the only one's id, or the index of the first in `expansions`
    uint16_t count; // 0 until the place has been named
    uint8_t class;  // an enum frame_class
};

// What belongs to the third stage alone.
struct naming {
    VEC(struct named_place) places; // by number
    id_vec expansions;              // the frames of places that have several, outermost first
    id_vec frames;                  // the current sample's
    source_vec scratch;
    struct buf fields;
    struct tracepoints *tracepoints; // NULL until one is printed
    struct health health;
    uint64_t unprinted; // tracepoint samples whose format is missing
};

struct perf_reader {
    struct input *in;
    struct collector *collector;
    // The third stage holds this while it runs. The first takes it to declare a new event.
    pthread_mutex_t collector_lock;

    // The first stage sets these at the first sample, and they do not change afterwards.
    struct places *places;
    struct str tracing_data;

    struct ordering ordering;
    struct resolvers *resolvers; // the second stage's
    struct naming naming;
};

// The first stage. Empties a piece and fills it again. Sets `ended` or `failed` when it is so.
void order_fill_piece(struct perf_reader *reader, struct piece *piece);
// Gives up a piece's snapshots and copies. Only the first stage may call it while threads run.
void order_empty_piece(struct piece *piece);
// Frees what the first stage holds.
void ordering_free(struct ordering *ordering);

// The third stage. Gives a piece's samples to the collector.
bool hand_on_piece(struct perf_reader *reader, const struct piece *piece);
// Frees what the third stage holds.
void naming_free(struct naming *naming);
