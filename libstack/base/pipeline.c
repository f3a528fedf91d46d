#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/str.h"

enum {
    USEFUL_THREADS = 4, // beyond this, the ordered steps are the limit
    SPINS = 400,        // a piece takes about as long as waking a sleeping thread
};

// Lets tickets through one by one, in order.
struct turnstile {
    atomic_size_t serving;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

struct run {
    const struct pipeline *pipeline;
    void *shared;
    atomic_size_t tickets;
    struct turnstile taking, committing;
    bool exhausted; // guarded by `taking`
    atomic_bool failed;
};

static void enter(struct turnstile *gate, size_t ticket) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (gate->serving == ticket)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&gate->lock);
    while (gate->serving != ticket)
        pthread_cond_wait(&gate->moved, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
}

static void leave(struct turnstile *gate) {
    pthread_mutex_lock(&gate->lock);
    gate->serving++;
    pthread_cond_broadcast(&gate->moved);
    pthread_mutex_unlock(&gate->lock);
}

// False when this thread should stop.
static bool run_piece(struct run *run, void *worker) {
    size_t ticket = run->tickets++;
    enter(&run->taking, ticket);
    bool taken = !run->exhausted && !run->failed && run->pipeline->take(run->shared, worker);
    run->exhausted = !taken;
    leave(&run->taking);
    if (!taken)
        return false; // nor will any later ticket be, so none waits for this one

    bool worked = run->pipeline->work(run->shared, worker);
    enter(&run->committing, ticket);
    if (!run->failed && !(worked && run->pipeline->commit(run->shared, worker)))
        run->failed = true;
    leave(&run->committing);
    return true;
}

static void *run_pieces(void *argument) {
    struct run *run = argument;
    void *worker = calloc(1, run->pipeline->worker_size);
    if (!worker) {
        run->failed = true;
        return NULL;
    }
    while (run_piece(run, worker))
        continue;
    run->pipeline->release(worker);
    free(worker);
    return NULL;
}

bool pipeline_run(const struct pipeline *pipeline, void *shared, int threads) {
    struct run run = {
        .pipeline = pipeline,
        .shared = shared,
        .taking = {0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
        .committing = {0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
    };
    pthread_t helpers[MOST_THREADS];
    int started = 0; // a thread that cannot start costs only speed
    while (started < MIN(threads, MOST_THREADS) - 1 &&
           !pthread_create(&helpers[started], NULL, run_pieces, &run))
        started++;
    run_pieces(&run);
    while (started--)
        pthread_join(helpers[started], NULL);
    return !run.failed;
}

struct job {
    bool (*run)(void *);
    void *state;
    bool succeeded;
};

static void *run_job(void *argument) {
    struct job *job = argument;
    job->succeeded = job->run(job->state);
    return NULL;
}

bool run_both(bool (*first)(void *), void *first_state, bool (*second)(void *), void *second_state,
              int threads) {
    struct job job = {second, second_state, false};
    pthread_t helper;
    if (threads < 2 || pthread_create(&helper, NULL, run_job, &job))
        return first(first_state) && second(second_state);
    bool succeeded = first(first_state);
    pthread_join(helper, NULL);
    return succeeded && job.succeeded;
}

int default_threads(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed)
               ? 1
               : MIN(CPU_COUNT(&allowed), USEFUL_THREADS);
}
