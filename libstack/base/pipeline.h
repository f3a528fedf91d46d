// Threads without nondeterminism. Work is cut into pieces; each is taken in order, worked on in
// parallel, and committed in order. Whatever depends on order belongs in `commit`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// No run uses more threads than this.
enum { MOST_THREADS = 64 };

// The steps of a job.
struct pipeline {
    // The size of a worker, which holds one piece at a time, and starts as zeros.
    size_t worker_size;
    // Claims the next piece, one thread at a time. False when there is none.
    bool (*take)(void *shared, void *worker);
    // Works on the piece. It may read only those parts of `shared` that `take` and `commit` never
    // write. It may be NULL.
    bool (*work)(const void *shared, void *worker);
    // Uses the result: one thread at a time, in the order of taking, and possibly beside a `take`.
    bool (*commit)(void *shared, void *worker);
    // Frees what a worker holds, but not the worker itself, when the run is over.
    void (*release)(void *worker);
    // Returns whether commits may have to wait for a long `work` that is running now. The thread
    // then takes more pieces instead. It gets that thread's latest worker, whose commit may be
    // over. It must not block, and may be NULL.
    bool (*would_wait)(const void *worker);
};

// Runs until no piece is left, with the caller as one of the threads. Returns false if any `work`
// or `commit` failed, or memory ran out.
bool pipeline_run(const struct pipeline *pipeline, void *shared, int threads);

// Runs two independent jobs, at once if `threads` allows. False if either failed.
bool run_both(bool (*first)(void *), void *first_state, bool (*second)(void *), void *second_state,
              int threads);

// Returns the number of threads that are worth using on this machine.
int default_threads(void);
