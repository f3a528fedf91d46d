// --off-cpu and --wall: the time from a thread's switch out to its switch in, charged to the stack
// that was sampled as it left.
#include "model/metric.h"
#include "weigh/switches.h"

// The bits of prev_state, where it is a number.
enum { TASK_DEAD = 16, TASK_ZOMBIE = 32, TASK_PREEMPTED = 256 };

// The most frames that the scheduler and its tracing add to a stack.
enum { SCHEDULER_FRAMES = 4 };

static bool start(struct weigher *w) {
    struct switches *s = w->state;
    const struct {
        const char *name;
        bool required;
        int *slot;
    } fields[] = {
        {"time", true, &s->time},          {"tid", false, &s->tid},
        {"comm", false, &s->comm},         {"preempt", false, &s->preempt},
        {"prev_pid", false, &s->prev_pid}, {"prev_state", false, &s->prev_state},
        {"next_pid", false, &s->next_pid},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!weigher_want(w, str_of(fields[i].name), fields[i].required, fields[i].slot))
            return false;
    if (w->options->wakers && !wakers_start(w, &s->wakers))
        return false;
    return weigher_offer_duration(w);
}

// Leaves `thread` NULL for an event without that field, and for the idle task.
static bool find_thread(struct weigher *w, int slot, struct thread **thread) {
    struct switches *s = w->state;
    *thread = NULL;
    weight_t id;
    if (!weigher_number(w, slot, &id) || id <= 0)
        return true;
    *thread = map_ensure(&s->threads, STR_OBJECT(id), sizeof **thread);
    if (!*thread)
        return false;
    (*thread)->id = id;
    return true;
}

// Returns the thread in which the current event happened, or NULL if it is not known.
static struct thread *running_thread(const struct weigher *w) {
    const struct switches *s = w->state;
    weight_t id;
    if (!record_number(&w->record, s->tid, &id))
        return NULL;
    return map_find(&s->threads, STR_OBJECT(id));
}

// Notes that a thread has run, and so may have started others.
static void note_alive(struct switches *s, const struct thread *thread) {
    if (!s->lowest_tid || thread->id < s->lowest_tid)
        s->lowest_tid = thread->id;
}

static void keep_name(const struct weigher *w, struct thread *thread) {
    const struct switches *s = w->state;
    struct str comm = str_upto(record_text(&w->record, s->comm), COMM_SIZE - 1);
    memcpy(thread->comm, comm.ptr, comm.len);
    thread->comm[comm.len] = '\0';
}

static bool keep_sample(struct weigher *w, struct thread *thread, struct stack stack) {
    thread->has_sample = true;
    thread->lacks_stack = !stack.depth;
    thread->frames.len = 0;
    thread->fields.len = 0;
    record_pack(&w->record, &thread->fields);
    if (thread->fields.failed)
        return false;
    return ids_append(&thread->frames, stack.frames, stack.depth);
}

// Keeps the time under the thread's name, where its sample was lost.
static bool keep_without_stack(struct weigher *w, struct thread *thread) {
    const struct switches *s = w->state;
    if (!keep_sample(w, thread, (struct stack){0}))
        return false;
    struct str comm = record_text(&w->record, s->comm);
    if (comm.len && !name_push(&w->profile->names, &thread->frames, comm))
        return false;
    return name_push(&w->profile->names, &thread->frames, STR(NO_STACK_NAME));
}

static bool switch_out(struct weigher *w, struct thread *thread, weight_t time, bool preempted) {
    if (!thread->has_sample && !keep_without_stack(w, thread))
        return false;
    thread->has_sample = false;
    thread->is_out = true;
    thread->has_input_end = false;
    thread->ran_unseen = false;
    thread->switched = true;
    note_alive(w->state, thread);
    thread->out_time = time;
    thread->preempted = preempted;
    return true;
}

// A thread's first switch in is either its birth, or the end of a sleep from before the recording.
// Ids grow, so it is no birth if the thread is older than all that have run.
static void note_first_in(struct weigher *w, struct thread *thread, weight_t time) {
    struct switches *s = w->state;
    s->first_ins++;
    bool may_be_new = s->lowest_tid && thread->id > s->lowest_tid;
    if (!may_be_new && time > s->first_time)
        thread->slept_at_start = weigher_overlaps(w, s->first_time, time);
}

static bool switch_in(struct weigher *w, struct thread *thread, weight_t time) {
    bool paired = thread->is_out && time >= thread->out_time;
    bool ok = true;
    if (paired)
        ok = sleep_end(w, thread, time);
    else if (thread->switched)
        sleep_lose(w, thread, thread->out_time, time);
    else
        note_first_in(w, thread, time);
    thread->is_out = false;
    thread->has_sample = false;
    waker_forget(&thread->waker);
    thread->switched = true;
    note_alive(w->state, thread);
    return ok;
}

// Forgets a thread that has left for good, since a new one may get its id.
static void bury(struct thread *thread) {
    thread->is_out = false;
    thread->is_exiting = false;
    thread->is_dead = false;
    thread->switched = false;
}

static bool accept_switch_record(struct weigher *w, bool out, weight_t time) {
    struct switches *s = w->state;
    struct thread *thread;
    s->has_switch_records = true;
    if (!find_thread(w, s->tid, &thread))
        return false;
    if (!thread)
        return true;
    keep_name(w, thread);
    if (!out)
        return switch_in(w, thread, time);
    if (thread->is_dead) {
        bury(thread);
        return true;
    }
    if (thread->is_out && !thread->has_sample)
        sleep_lose(w, thread, thread->out_time, time);
    return switch_out(w, thread, time, str_is(record_text(&w->record, s->preempt), "1"));
}

// Tells whether prev_state, as a letter or as a number, says that the thread could have run on.
static bool is_runnable(struct str state) {
    uint64_t bits;
    if (str_to_u64(state, &bits))
        return bits % TASK_PREEMPTED == 0;
    return str_starts(state, "R");
}

// Tells whether a sample is of a thread's last switch, by its prev_state or its stack.
static bool is_last_switch(const struct weigher *w, struct stack stack) {
    const struct switches *s = w->state;
    struct str state = record_text(&w->record, s->prev_state);
    uint64_t bits;
    if (str_to_u64(state, &bits))
        return (bits & (TASK_DEAD | TASK_ZOMBIE)) != 0;
    if (state.len)
        return is_one_of(state.ptr[0], "XZx");
    // Only the scheduler's own frames stand after this one.
    for (size_t i = stack.depth - MIN(stack.depth, SCHEDULER_FRAMES); i < stack.depth; i++)
        if (str_starts(profile_name(w->profile, stack.frames[i]), "do_task_dead"))
            return true;
    return false;
}

// sched_switch tells of both threads, which is enough where there are no switch records.
static bool follow_scheduler(struct weigher *w, struct thread *previous, weight_t time) {
    struct switches *s = w->state;
    if (previous) {
        struct str state = record_text(&w->record, s->prev_state);
        if (!switch_out(w, previous, time, is_runnable(state)))
            return false;
        previous->has_sample = true; // A switch record may yet follow.
        if (previous->is_dead)
            bury(previous);
    }
    struct thread *next;
    if (!find_thread(w, s->next_pid, &next))
        return false;
    if (!next || !next->switched)
        return true;
    return switch_in(w, next, time);
}

// Tells whether a stack has more than the name of its thread.
static bool has_call_chain(const struct weigher *w, struct stack stack) {
    const struct switches *s = w->state;
    if (stack.depth != 1)
        return stack.depth > 1;
    return !str_eq(profile_name(w->profile, stack.frames[0]), record_text(&w->record, s->comm));
}

static bool accept_switch_sample(struct weigher *w, struct stack stack, bool from_scheduler,
                                 weight_t time) {
    struct switches *s = w->state;
    s->has_samples = true;
    if (has_call_chain(w, stack))
        s->has_stacks = true;
    int id_slot = s->tid;
    if (from_scheduler && record_has(&w->record, s->prev_pid))
        id_slot = s->prev_pid;
    struct thread *thread;
    if (!find_thread(w, id_slot, &thread))
        return false;
    if (thread) {
        // A thread that leaves twice has lost a switch in, unless two events sample one switch.
        bool is_new_switch = from_scheduler || !thread->has_sample;
        if (thread->is_out && is_new_switch)
            sleep_lose(w, thread, thread->out_time, time);
        keep_name(w, thread);
        note_alive(s, thread);
        if (is_last_switch(w, stack))
            thread->is_dead = true;
        if (!keep_sample(w, thread, stack))
            return false;
    }
    if (!from_scheduler || s->has_switch_records)
        return true;
    return follow_scheduler(w, thread, time);
}

static bool accept_cpu_sample(struct weigher *w, struct stack stack, struct str event) {
    struct switches *s = w->state;
    weight_t period;
    if (!s->clock.len)
        buf_set(&s->clock, event);
    if (!str_eq(event, buf_str(&s->clock)))
        return !s->clock.failed;
    if (!record_number(&w->record, SLOT_WEIGHT, &period) || period <= WEIGHT_ONE)
        return weigher_cannot_answer(w, "the CPU samples have no period", WALL_CURE);
    s->cpu_samples++;
    return weigher_add_duration(w, stack, period);
}

static bool accept_wake_up(struct weigher *w, struct stack stack, bool is_completion,
                           weight_t time) {
    struct switches *s = w->state;
    s->wakers.wake_ups++;
    struct thread *target;
    if (!find_thread(w, s->wakers.target, &target))
        return false;
    if (!target)
        return true;
    struct wake_up wake_up = {.stack = stack,
                              .time = time,
                              .is_completion = is_completion,
                              .target_is_out = target->is_out};
    weight_t sender;
    if (record_number(&w->record, s->tid, &sender))
        wake_up.has_no_sender = sender == 0 || sender == target->id;
    return waker_note(w, &s->wakers, &target->waker, &wake_up);
}

// What an event means to these modes.
enum kind {
    KIND_OTHER,
    KIND_CLOCK,
    KIND_EXIT,
    KIND_OUT, // From here on, an event is of no use without its time.
    KIND_IN,
    KIND_SAMPLE,
    KIND_SCHEDULER,
    KIND_WAKING,
    KIND_WAKEUP,
};

static enum kind kind_of(const struct weigher *w, struct str event) {
    if (str_is(event, "switch-out"))
        return KIND_OUT;
    if (str_is(event, "switch-in"))
        return KIND_IN;
    struct str base = metric_base(event);
    if (str_is(base, "context-switches") || str_is(base, "cs"))
        return KIND_SAMPLE;
    if (str_is(base, "cpu-clock") || str_is(base, "task-clock"))
        return KIND_CLOCK;
    if (str_is(base, "sched:sched_switch"))
        return KIND_SCHEDULER;
    if (str_is(base, "sched:sched_process_exit"))
        return KIND_EXIT;
    if (w->options->wakers && str_is(base, "sched:sched_waking"))
        return KIND_WAKING;
    if (w->options->wakers && str_is(base, "sched:sched_wakeup"))
        return KIND_WAKEUP;
    return KIND_OTHER;
}

// Follows the extent of the recording, to which events of every kind belong.
static void note_time(struct weigher *w, weight_t time) {
    struct switches *s = w->state;
    if (s->input_name != w->input_name) {
        sleep_end_input(s);
        s->input_name = w->input_name;
        s->first_time = time;
        s->last_time = time;
        s->clock.len = 0;
    }
    s->last_time = MAX(s->last_time, time);
}

static bool accept_exit(struct weigher *w) {
    const struct switches *s = w->state;
    struct thread *thread;
    if (!find_thread(w, s->tid, &thread))
        return false;
    if (thread)
        thread->is_exiting = true;
    return true;
}

// A thread that is sampled on the CPU is awake, even if the record of its return was lost.
static void note_running(struct weigher *w, weight_t time) {
    const struct switches *s = w->state;
    struct thread *thread = running_thread(w);
    if (thread && thread->is_out && s->has_switch_records && time > thread->out_time)
        thread->ran_unseen = true;
}

static bool accept(struct weigher *w, struct stack stack) {
    const struct switches *s = w->state;
    struct str event = record_text(&w->record, SLOT_EVENT);
    enum kind kind = kind_of(w, event);
    weight_t time = 0;
    if (kind >= KIND_OUT && !weigher_number(w, s->time, &time))
        return true;
    if (kind >= KIND_OUT || record_number(&w->record, s->time, &time))
        note_time(w, time);

    switch (kind) {
    case KIND_OUT:
    case KIND_IN:
        return accept_switch_record(w, kind == KIND_OUT, time);
    case KIND_SAMPLE:
    case KIND_SCHEDULER:
        return accept_switch_sample(w, stack, kind == KIND_SCHEDULER, time);
    case KIND_WAKING:
    case KIND_WAKEUP:
        return accept_wake_up(w, stack, kind == KIND_WAKEUP, time);
    case KIND_EXIT:
        return accept_exit(w);
    case KIND_CLOCK:
        note_running(w, time);
        return !is_wall(w) || accept_cpu_sample(w, stack, event);
    case KIND_OTHER:
        break;
    }
    return true;
}

static bool finish(struct weigher *w) {
    return sleep_end_all(w) && off_cpu_report(w);
}

static void release(void *state) {
    struct switches *s = state;
    for (struct thread *thread = map_next(&s->threads, NULL); thread;
         thread = map_next(&s->threads, thread)) {
        vec_free(&thread->frames);
        buf_free(&thread->fields);
        vec_free(&thread->waker.frames);
    }
    map_free(&s->threads);
    buf_free(&s->clock);
    vec_free(&s->frames);
    vec_free(&s->wakers.marked);
}

const struct mode off_cpu_mode = {"--off-cpu", "ns",   sizeof(struct switches), start, accept,
                                  finish,      release};
const struct mode wall_mode = {"--wall", "ns",   sizeof(struct switches), start, accept,
                               finish,   release};
