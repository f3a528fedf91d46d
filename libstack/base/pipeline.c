#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/str.h"

enum {
    USEFUL_THREADS = 4, // beyond this, the ordered steps are the limit
    SPINS = 400,        // a piece takes about as long as waking a sleeping thread
    // With spare workers a thread runs ahead, instead of waiting while another is held up.
    WORKERS_PER_THREAD = 3,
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
};

// The first is preferred, since its tables are in this processor's cache.
static struct worker *find_idle(struct worker *own) {
    for (int i = 0; i < WORKERS_PER_THREAD; i++)
        if (!own[i].busy)
            return &own[i];
    return NULL;
}

static struct worker *await_idle(struct run *run, struct worker *own) {
    struct worker *worker = find_idle(own);
    for (int spin = 0; !worker && spin < SPINS; spin++, worker = find_idle(own))
        sched_yield();
    if (worker)
        return worker;
    pthread_mutex_lock(&run->lock);
    while (!(worker = find_idle(own)))
        pthread_cond_wait(&run->freed, &run->lock);
    pthread_mutex_unlock(&run->lock);
    return worker;
}

static bool take_piece(struct run *run, struct worker *worker, size_t *number) {
    int spin = 0;
    while (spin < SPINS && pthread_mutex_trylock(&run->taking))
        spin++, sched_yield();
    if (spin == SPINS)
        pthread_mutex_lock(&run->taking);
    bool taken = !run->exhausted && !run->failed && run->pipeline->take(run->shared, worker->state);
    run->exhausted = !taken;
    worker->busy = taken;
    *number = run->taken++;
    pthread_mutex_unlock(&run->taking);
    return taken;
}

// Commits every piece whose turn has come, unless another thread is doing that.
static void finish_piece(struct run *run, struct worker *worker, size_t number) {
    pthread_mutex_lock(&run->lock);
    run->finished[number % MOST_WORKERS] = worker;
    while (!run->committing && (worker = run->finished[run->committed % MOST_WORKERS])) {
        run->committing = true;
        pthread_mutex_unlock(&run->lock);
        if (!run->failed && !(worker->worked && run->pipeline->commit(run->shared, worker->state)))
            run->failed = true;
        pthread_mutex_lock(&run->lock);
        run->finished[run->committed++ % MOST_WORKERS] = NULL;
        run->committing = false;
        worker->busy = false;
        pthread_cond_broadcast(&run->freed);
    }
    pthread_mutex_unlock(&run->lock);
}

static void *run_pieces(void *argument) {
    struct run *run = argument;
    struct worker *own = &run->workers[run->threads_started++ * WORKERS_PER_THREAD];
    for (size_t number;;) {
        struct worker *worker = await_idle(run, own);
        if (!worker->state && !(worker->state = calloc(1, run->pipeline->worker_size)))
            run->failed = true;
        if (!take_piece(run, worker, &number))
            return NULL;
        worker->worked = !run->pipeline->work || run->pipeline->work(run->shared, worker->state);
        finish_piece(run, worker, number);
    }
}

bool pipeline_run(const struct pipeline *pipeline, void *shared, int threads) {
    struct run run = {.pipeline = pipeline,
                      .shared = shared,
                      .taking = PTHREAD_MUTEX_INITIALIZER,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .freed = PTHREAD_COND_INITIALIZER};
    pthread_t helpers[MOST_THREADS];
    int started = 0; // a thread that cannot start costs only speed
    while (started < MIN(threads, MOST_THREADS) - 1 &&
           !pthread_create(&helpers[started], NULL, run_pieces, &run))
        started++;
    run_pieces(&run);
    while (started--)
        pthread_join(helpers[started], NULL);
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
