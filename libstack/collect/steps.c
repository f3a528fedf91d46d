// Runs a reader's steps in order, while another thread merges the stacks that they add.
#include "base/pipeline.h"
#include "collect/state.h"

enum { FRAMES_PER_PIECE = 64 << 10 };

struct stepping {
    struct profile *profile;
    bool (*step)(void *state, bool *ended);
    void *state;
    bool ended;  // the reader has no more steps
    bool failed; // a step has failed
};

static bool take_stacks(void *shared, void *worker) {
    struct stepping *s = shared;
    struct row_queue *queue = &s->profile->queue;
    while (!s->ended && !s->failed && queue->frames.len < FRAMES_PER_PIECE)
        s->failed = !s->step(s->state, &s->ended);

    // The worker takes the full queue, and leaves its empty one to be filled.
    struct row_queue *taken = worker;
    struct row_queue emptied = *taken;
    *taken = *queue;
    *queue = emptied;
    return taken->rows.len && !s->failed;
}

static bool merge_stacks(void *shared, void *worker) {
    const struct stepping *s = shared;
    return profile_add_queue(s->profile, worker);
}

static void release_stacks(void *worker) {
    row_queue_free(worker);
}

bool collector_run_steps(struct collector *c, bool (*step)(void *state, bool *ended), void *state,
                         int threads) {
    static const struct pipeline pipeline = {.worker_size = sizeof(struct row_queue),
                                             .take = take_stacks,
                                             .commit = merge_stacks,
                                             .release = release_stacks};
    struct stepping stepping = {.profile = c->profile, .step = step, .state = state};
    c->profile->keeps_queue = true;
    bool ok = pipeline_run(&pipeline, &stepping, MIN(threads, 2));
    c->profile->keeps_queue = false;
    return ok && !stepping.failed;
}
