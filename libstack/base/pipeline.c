#include "base/pipeline.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/helper_thread.h"
#include "base/str.h"

enum {
    USEFUL_THREADS = 4, // beyond this, the ordered steps are the limit
    SPINS = 400,        // a piece takes about as long as waking a sleeping thread
    // With spare workers a thread runs ahead, instead of waiting while another is held up.
    USUAL_WORKERS = 3,
    WORKERS_PER_THREAD = 16, // the rest serve only while a commit is put off
    MOST_WORKERS = MOST_THREADS * WORKERS_PER_THREAD,
};

struct worker {
    void *state;
    bool worked;
    atomic_bool busy; // from its taking to its commit
};

struct run {
    const struct pipeline *pipeline;
    void *shared;
    struct worker workers[MOST_WORKERS];
    atomic_size_t threads_started;
    atomic_bool failed;

    pthread_mutex_t taking;
    size_t taken;
    bool exhausted;

    pthread_mutex_t lock; // of the rest
    pthread_cond_t freed;
    struct worker *finished[MOST_WORKERS]; // by the number of their piece
    size_t committed;
    bool committing;
    atomic_bool is_put_off; // commits wait for a long work step; this is also read without the lock
};

// The first is preferred, since its tables are in this processor's cache.
static struct worker *find_idle(const struct run *run, struct worker *own) {
    int count = run->is_put_off ? WORKERS_PER_THREAD : USUAL_WORKERS;
    for (int i = 0; i < count; i++)
        if (!own[i].busy)
            return &own[i];
    return NULL;
}

static struct worker *await_idle(struct run *run, struct worker *own) {
    for (int spin = 0; spin < SPINS; spin++) {
        struct worker *worker = find_idle(run, own);
        if (worker)
            return worker;
        sched_yield();
    }
    pthread_mutex_lock(&run->lock);
    struct worker *worker = find_idle(run, own);
    while (!worker) {
        pthread_cond_wait(&run->freed, &run->lock);
        worker = find_idle(run, own);
    }
    pthread_mutex_unlock(&run->lock);
    return worker;
}

// Locks a mutex, and sleeps only if that takes long.
static void lock_eagerly(pthread_mutex_t *mutex) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
        sched_yield();
    }
    pthread_mutex_lock(mutex);
}

static bool take_piece(struct run *run, struct worker *worker, size_t *number) {
    lock_eagerly(&run->taking);
    bool taken = false;
    if (!run->exhausted && !run->failed)
        taken = run->pipeline->take(run->shared, worker->state);
    run->exhausted = !taken;
    worker->busy = taken;
    *number = run->taken++;
    pthread_mutex_unlock(&run->taking);
    return taken;
}

static void commit_piece(struct run *run, struct worker *worker) {
    if (run->failed)
        return;
    if (!worker->worked || !run->pipeline->commit(run->shared, worker->state))
        run->failed = true;
}

static bool would_wait(const struct run *run, const struct worker *worker) {
    return run->pipeline->would_wait && run->pipeline->would_wait(worker->state);
}

// Commits every piece whose turn has come, unless another thread is doing that. A commit that would
// wait for another thread's work is left to that thread, which comes here next.
static void finish_piece(struct run *run, struct worker *worker, size_t number) {
    pthread_mutex_lock(&run->lock);
    assert(!run->finished[number % MOST_WORKERS]);
    run->finished[number % MOST_WORKERS] = worker;
    while (!run->committing) {
        size_t turn = run->committed % MOST_WORKERS;
        struct worker *next = run->finished[turn];
        run->is_put_off = would_wait(run, worker);
        if (!next || run->is_put_off)
            break;
        run->committing = true;
        pthread_mutex_unlock(&run->lock);
        commit_piece(run, next);
        pthread_mutex_lock(&run->lock);
        run->finished[turn] = NULL;
        run->committed++;
        run->committing = false;
        next->busy = false;
        pthread_cond_broadcast(&run->freed);
    }
    pthread_mutex_unlock(&run->lock);
}

static void run_pieces(void *argument) {
    struct run *run = argument;
    size_t thread = atomic_fetch_add(&run->threads_started, 1);
    struct worker *own = &run->workers[thread * WORKERS_PER_THREAD];
    for (;;) {
        struct worker *worker = await_idle(run, own);
        if (!worker->state)
            worker->state = calloc(1, run->pipeline->worker_size);
        if (!worker->state)
            run->failed = true;
        size_t number;
        if (!take_piece(run, worker, &number))
            return;
        worker->worked = true;
        if (run->pipeline->work)
            worker->worked = run->pipeline->work(run->shared, worker->state);
        finish_piece(run, worker, number);
    }
}

bool pipeline_run(const struct pipeline *pipeline, void *shared, int threads) {
    struct run run = {.pipeline = pipeline,
                      .shared = shared,
                      .taking = PTHREAD_MUTEX_INITIALIZER,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .freed = PTHREAD_COND_INITIALIZER};
    struct helper_thread helpers[MOST_THREADS];
    int started = 0;
    while (started < MIN(threads, MOST_THREADS) - 1) {
        if (!helper_start(&helpers[started], run_pieces, &run))
            break;
        started++;
    }
    run_pieces(&run);
    for (int i = 0; i < started; i++)
        helper_join(&helpers[i]);
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        if (run.workers[i].state)
            pipeline->release(run.workers[i].state);
        free(run.workers[i].state);
    }
    return !run.failed;
}

struct job {
    bool (*run)(void *);
    void *state;
    bool succeeded;
};

static void run_job(void *argument) {
    struct job *job = argument;
    job->succeeded = job->run(job->state);
}

bool run_both(bool (*first)(void *), void *first_state, bool (*second)(void *), void *second_state,
              int threads) {
    struct job job = {second, second_state, false};
    struct helper_thread helper;
    bool has_helper = false;
    if (threads > 1)
        has_helper = helper_start(&helper, run_job, &job);
    if (!has_helper)
        return first(first_state) && second(second_state);
    bool succeeded = first(first_state);
    helper_join(&helper);
    return succeeded && job.succeeded;
}

int default_threads(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return MIN(CPU_COUNT(&allowed), USEFUL_THREADS);
}
