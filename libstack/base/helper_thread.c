// Linux often queues a new thread on its creator's processor, even beside an idle one, and takes
// 10 ms or more to move it. Many of our jobs are over by then. So a helper is kept off that
// processor until it runs, and is then free to go anywhere.
#include "base/helper_thread.h"

static void *enter(void *argument) {
    struct helper_thread *helper = argument;
    if (helper->is_steered)
        sched_setaffinity(0, sizeof helper->allowed, &helper->allowed);
    helper->run(helper->state);
    return NULL;
}

// Finds the processors that are allowed, apart from the caller's. Returns whether there are any.
static bool find_others(cpu_set_t *allowed, cpu_set_t *others) {
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return false;
    *others = *allowed;
    CPU_CLR((size_t)own, others);
    return CPU_COUNT(others) > 0;
}

static bool start_steered(struct helper_thread *helper) {
    cpu_set_t others;
    pthread_attr_t attributes;
    if (!find_others(&helper->allowed, &others) || pthread_attr_init(&attributes) != 0)
        return false;
    helper->is_steered = true;
    bool has_started = pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                       pthread_create(&helper->thread, &attributes, enter, helper) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

bool helper_start(struct helper_thread *helper, void (*run)(void *state), void *state) {
    *helper = (struct helper_thread){.run = run, .state = state};
    if (start_steered(helper))
        return true;
    helper->is_steered = false;
    return pthread_create(&helper->thread, NULL, enter, helper) == 0;
}

void helper_join(struct helper_thread *helper) {
    pthread_join(helper->thread, NULL);
}
