// Threads without nondeterminism. Work is cut into pieces; each is taken in order, worked on in
// parallel, and committed in order. Whatever depends on order belongs in `commit`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_THREADS = 64 };

struct pipeline {
    size_t worker_size; // a worker holds one piece at a time, and starts as zeros
    // Claims the next piece, one thread at a time. False when there is none.
    bool (*take)(void *shared, void *worker);
    // May read only those parts of `shared` that the other two never write. May be NULL.
    bool (*work)(const void *shared, void *worker);
    // One thread at a time, in the order of taking, and possibly beside a `take`.
    bool (*commit)(void *shared, void *worker);
    void (*release)(void *worker);
};

// False if any `work` or `commit` failed. The caller is one of the threads.
bool pipeline_run(const struct pipeline *pipeline, void *shared, int threads);

// Runs two independent jobs, at once if `threads` allows. False if either failed.
bool run_both(bool (*first)(void *), void *first_state, bool (*second)(void *), void *second_state,
              int threads);

// The number of threads worth using on this machine.
int default_threads(void);
