// Each thread's samples as a track, and as nested spans along it.
#pragma once

#include "write/export.h"

// The samples of one thread.
struct track {
    uint32_t thread;             // An index into the log's threads.
    const struct keyed *samples; // Their indices in the log are the values, in the order of time.
    size_t count;                // How many there are, which is at least 1.
};

// All tracks of a profile. The zero value has none.
struct tracks {
    VEC(struct track) list; // The earliest thread first.
    keyed_vec order;        // What the tracks point into.
};

// Fills an empty `tracks`. Fails only for lack of memory.
bool tracks_find(struct tracks *tracks, const struct sample_log *log);
// Frees the tracks, and leaves none.
void tracks_free(struct tracks *tracks);

// Returns a track's sample.
static inline const struct sample *track_sample(const struct track *track,
                                                const struct sample_log *log, size_t index) {
    return &log->samples.at[track->samples[index].value];
}

// The latest time, in ns, at which a span may end. The readers of traces go no further.
#define LAST_SPAN_TIME (INT64_MAX / 2)

// Returns whether every sample has a time, and a weight that can be the length of a span from then.
bool samples_are_spans(const struct export_job *job, const struct weight_survey *survey);

// Where a frame's span begins or ends.
struct span_edge {
    uint32_t name; // The frame's name.
    int64_t time;  // The moment, in ns.
    bool begins;   // Whether this is its beginning.
};

// How samples become spans. Each lasts exactly as long as it weighs, so that weights are kept.
struct span_walk {
    const struct export_job *job; // The samples.
    int64_t factor;       // How many ns a weight of 1 lasts. All lengths must come out whole.
    bool uses_times;      // Whether samples start at their times, or else end to end from 0.
    int64_t origin;       // What is taken from all those times.
    uint32_t hidden_root; // A name that gets no span as the root of a deeper stack, or NO_ID.
    // Takes each edge, in order. Returning false stops with a failure.
    bool (*visit)(void *context, const struct span_edge *edge);
    void *context; // For that function.

    int64_t end;           // Set by the walk: when the latest track's last span ended.
    int64_t longest_delay; // Raised by the walk: the most that overlaps made a sample late.
};

// Visits the edges of a track's spans. Frames that neighbouring samples share become one span.
bool span_walk_track(struct span_walk *walk, const struct track *track);
// Warns if the walks had to move samples far from their times.
void span_walk_report(const struct span_walk *walk);
