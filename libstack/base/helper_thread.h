// A thread that works beside its creator for a while.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

// It must stay in place from helper_start to helper_join.
struct helper_thread {
    pthread_t thread;         // This is the system's handle.
    void (*run)(void *state); // This is its work.
    void *state;              // This is passed to that.
    bool is_steered;          // It starts with fewer processors than it may use.
    cpu_set_t allowed;        // These are the ones that it may use.
};

// Starts a thread that calls `run`. Returns false if the system refuses, which costs only speed.
bool helper_start(struct helper_thread *helper, void (*run)(void *state), void *state);

// Waits for a started thread to end.
void helper_join(struct helper_thread *helper);
