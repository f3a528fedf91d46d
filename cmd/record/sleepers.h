// The threads that are asleep when a recording begins. perf hears nothing of them until they wake,
// so their stacks are read from /proc, which does not disturb them.
#pragma once

#include <stdio.h>

#include "record/proc.h"

// One thread that was found asleep.
struct sleeper {
    pid_t pid, tid;           // Its process and itself.
    int64_t seen;             // When its stacks had been read.
    struct buf comm;          // Its name.
    struct buf comm_field;    // Its name as event text spells it; empty if that is unknown.
    struct buf user_frames;   // Its name and user frames, folded; empty if they are unknown.
    struct buf kernel_frames; // Its kernel frames, each after a semicolon.
    bool is_in_recording;     // Whether perf has a record of it.
    bool was_awake;           // Whether perf's first record shows that it was not asleep yet.
};

// All such threads. The zero value has none.
struct sleepers {
    VEC(struct sleeper) all; // The threads, in the order of their ids.
    struct buf snapshot;     // Their user stacks, as a perf.data file for stackcollapse to name.
};

// Finds the sleeping threads of these processes. Returns false if memory runs out.
bool sleepers_find(struct sleepers *sleepers, const pid_vec *pids);
// Takes the user frames from the events that stackcollapse has made of the snapshot.
void sleepers_take_names(struct sleepers *sleepers, FILE *events);
// Corrects the list by perf's events, as a thread may have run while the list was being made.
void sleepers_check(struct sleepers *sleepers, FILE *events);
// Appends the events that perf would have written, had each thread fallen asleep at this time.
void sleepers_write(const struct sleepers *sleepers, int64_t time, struct buf *events);
// Frees the list, and leaves it empty.
void sleepers_free(struct sleepers *sleepers);
