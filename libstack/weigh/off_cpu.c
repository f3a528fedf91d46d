// --off-cpu and --wall: the time from a thread's switch out to its switch in, charged to the stack
// that was sampled as it left.
#include "base/map.h"
#include "model/metric.h"
#include "weigh/weigher.h"

#define RECORD_CURE                                                                                \
    "record with `perf record -e context-switches -c 1 --switch-events --call-graph dwarf`, as "   \
    "root or with "                                                                                \
    "kernel.perf_event_paranoid at 1 or less, and print with `perf script --show-switch-events`"
#define WALL_CURE                                                                                  \
    "record with `perf record -e cpu-clock/period=1000000/ -e context-switches/period=1/ "         \
    "--switch-events "                                                                             \
    "--call-graph dwarf`, and keep the period in `perf script -F`"

enum { TASK_REPORT_MAX = 256 }; // prev_state's mark of preemption, where it is a number

struct thread {
    bool has_sample, is_out, preempted, switched, lacks_stack;
    weight_t out_time;
    id_vec frames;
    struct buf fields; // packed
};

struct state {
    int time, tid, comm, preempt, prev_pid, prev_state, next_pid; // slots
    struct map threads;
    struct buf clock; // the name of the on-CPU event
    bool has_switch_records, has_stacks;
    uint64_t intervals, stackless_intervals, cpu_samples;
    uint64_t unpaired; // amid a thread's life, where records were lost or never made
    uint64_t first_ins;
};

static bool start(struct weigher *w) {
    struct state *s = w->state;
    const char *const names[] = {"time",     "tid",        "comm",    "preempt",
                                 "prev_pid", "prev_state", "next_pid"};
    int *slots[] = {&s->time,     &s->tid,        &s->comm,    &s->preempt,
                    &s->prev_pid, &s->prev_state, &s->next_pid},
        duration;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!weigher_want(w, str_of(names[i]), slots[i] == &s->time, slots[i]))
            return false;
    if (!weigher_want(w, STR("duration"), false, &duration))
        return false;
    w->slots.seen |= (uint64_t)1 << duration | 1 << SLOT_WEIGHT;
    return true;
}

// Leaves `thread` NULL for an event without that field, and for the idle task.
static bool find_thread(struct weigher *w, int slot, struct thread **thread) {
    struct state *s = w->state;
    weight_t id;
    bool found;
    *thread = NULL;
    if (!weigher_number(w, slot, &id, &found))
        return false;
    return !found || id <= 0 ||
           (*thread = map_ensure(&s->threads, STR_OBJECT(id), sizeof **thread));
}

static bool keep_sample(struct weigher *w, struct thread *thread, struct stack stack) {
    thread->has_sample = true;
    thread->lacks_stack = !stack.depth;
    thread->frames.len = thread->fields.len = 0;
    record_pack(&w->record, &thread->fields);
    return !thread->fields.failed && ids_append(&thread->frames, stack.frames, stack.depth);
}

// Keeps the time under the thread's name, where its sample was lost.
static bool keep_without_stack(struct weigher *w, struct thread *thread) {
    const struct state *s = w->state;
    struct str comm = record_text(&w->record, s->comm);
    return keep_sample(w, thread, (struct stack){0}) &&
           (!comm.len || name_push(&w->profile->names, &thread->frames, comm)) &&
           name_push(&w->profile->names, &thread->frames, STR(NO_STACK_NAME));
}

static bool switch_out(struct weigher *w, struct thread *thread, weight_t time, bool preempted) {
    if (!thread->has_sample && !keep_without_stack(w, thread))
        return false;
    thread->has_sample = false;
    thread->is_out = thread->switched = true;
    thread->out_time = time;
    thread->preempted = preempted;
    return true;
}

static bool switch_in(struct weigher *w, struct thread *thread, weight_t time) {
    struct state *s = w->state;
    bool paired = thread->is_out && time >= thread->out_time;
    s->first_ins += !thread->switched;
    s->unpaired += !paired && thread->switched;
    thread->is_out = thread->has_sample = false;
    thread->switched = true;
    if (!paired)
        return true;
    s->intervals++;
    s->stackless_intervals += thread->lacks_stack;
    record_unpack(&w->record, buf_str(&thread->fields));
    const char *leaf = thread->preempted                ? PREEMPTED_NAME
                       : w->options->mode == &wall_mode ? OFF_CPU_NAME
                                                        : NULL;
    return weigher_set_duration(w, time - thread->out_time) &&
           weigher_add(w, stack_of(&thread->frames), leaf);
}

static bool accept_switch_record(struct weigher *w, bool out, weight_t time) {
    struct state *s = w->state;
    struct thread *thread;
    s->has_switch_records = true;
    if (!find_thread(w, s->tid, &thread))
        return false;
    if (!thread)
        return true;
    if (!out)
        return switch_in(w, thread, time);
    s->unpaired += thread->is_out && !thread->has_sample;
    return switch_out(w, thread, time, str_is(record_text(&w->record, s->preempt), "1"));
}

// sched_switch tells of both threads, which is enough where there are no switch records.
static bool follow_scheduler(struct weigher *w, struct thread *previous, weight_t time) {
    struct state *s = w->state;
    struct str state = record_text(&w->record, s->prev_state);
    uint64_t bits;
    bool preempted =
        str_starts(state, "R") || (str_to_u64(state, &bits) && bits % TASK_REPORT_MAX == 0);
    if (previous) {
        if (!switch_out(w, previous, time, preempted))
            return false;
        previous->has_sample = true; // for a switch record that may yet follow
        previous->is_out = !is_one_of(str_at(state, 0), "XZ"); // dead
    }
    struct thread *next;
    if (!find_thread(w, s->next_pid, &next))
        return false;
    return !next || !next->switched || switch_in(w, next, time);
}

static bool accept_switch_sample(struct weigher *w, struct stack stack, bool from_scheduler,
                                 weight_t time) {
    struct state *s = w->state;
    struct thread *thread;
    bool only_comm = stack.depth == 1 && str_eq(profile_name(w->profile, stack.frames[0]),
                                                record_text(&w->record, s->comm));
    s->has_stacks |= stack.depth && !only_comm;
    if (!find_thread(w,
                     from_scheduler && record_has(&w->record, s->prev_pid) ? s->prev_pid : s->tid,
                     &thread))
        return false;
    if (thread) {
        s->unpaired += thread->is_out && (from_scheduler || !thread->has_sample);
        thread->is_out &= !from_scheduler && thread->has_sample;
        if (!keep_sample(w, thread, stack))
            return false;
    }
    return !from_scheduler || s->has_switch_records || follow_scheduler(w, thread, time);
}

static bool accept_cpu_sample(struct weigher *w, struct stack stack, struct str event) {
    struct state *s = w->state;
    weight_t period;
    if (!s->clock.len)
        buf_set(&s->clock, event);
    if (!str_eq(event, buf_str(&s->clock)))
        return !s->clock.failed;
    if (!record_number(&w->record, SLOT_WEIGHT, &period) || period <= WEIGHT_ONE)
        return weigher_cannot_answer(w, "the CPU samples have no period", WALL_CURE);
    s->cpu_samples++;
    return weigher_set_duration(w, period) && weigher_add(w, stack, NULL);
}

static bool accept(struct weigher *w, struct stack stack) {
    const struct state *s = w->state;
    struct str event = record_text(&w->record, SLOT_EVENT), base = metric_base(event);
    if (str_is(base, "cpu-clock") || str_is(base, "task-clock"))
        return w->options->mode != &wall_mode || accept_cpu_sample(w, stack, event);
    bool out = str_is(event, "switch-out"), is_record = out || str_is(event, "switch-in"),
         from_scheduler = str_is(base, "sched:sched_switch");
    if (!is_record && !from_scheduler && !str_is(base, "context-switches") && !str_is(base, "cs"))
        return true;
    weight_t time;
    bool timed;
    if (!weigher_number(w, s->time, &time, &timed))
        return false;
    return !timed || (is_record ? accept_switch_record(w, out, time)
                                : accept_switch_sample(w, stack, from_scheduler, time));
}

static bool report_unpaired(struct weigher *w) {
    const struct state *s = w->state;
    uint64_t edges = s->first_ins;
    for (const struct thread *thread = NULL; (thread = map_next(&s->threads, thread));)
        edges += thread->is_out;
    if (edges)
        diag_warn(w->diag,
                  "%s: %" PRIu64 " unpaired switch%s, where a thread or the recording starts or "
                  "ends; that time is not counted",
                  w->input_name, edges, edges == 1 ? "" : "es");
    return !s->unpaired ||
           diag_loss(w->diag,
                     "%s: %" PRIu64 " unpaired switch%s amid the recording, so some time is "
                     "missing; record with --switch-events and a larger buffer (-m)",
                     w->input_name, s->unpaired, s->unpaired == 1 ? "" : "es");
}

static bool finish(struct weigher *w) {
    const struct state *s = w->state;
    bool wall = w->options->mode == &wall_mode;
    if (wall && !s->cpu_samples && !s->intervals)
        return weigher_cannot_answer(
            w, "the recording has no cpu-clock samples and no switch records", WALL_CURE);
    if (!s->intervals && !wall && s->has_switch_records && s->first_ins && !s->has_stacks)
        return weigher_cannot_answer(w, "no sleep with a stack began within the recording",
                                     "a thread that was asleep already has no stack here; start "
                                     "before it blocks, and " RECORD_CURE);
    if (!s->intervals && !(wall && s->has_switch_records))
        return weigher_cannot_answer(w, "the recording has no switch records that pair up",
                                     wall ? WALL_CURE : RECORD_CURE);
    if (s->intervals && !s->has_stacks)
        return weigher_cannot_answer(w, "the recording has switch records but no stacks for them",
                                     RECORD_CURE);
    if (s->stackless_intervals)
        diag_warn(w->diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " sleeps have no sample, and stand under " NO_STACK_NAME
                  "; sample every switch (-c 1), with a buffer that loses none (-m)",
                  w->input_name, s->stackless_intervals, s->intervals);
    if (wall && !s->cpu_samples)
        diag_warn(w->diag,
                  "%s: there are no cpu-clock samples, so time on the CPU is missing; " WALL_CURE,
                  w->input_name);
    return report_unpaired(w);
}

static void release(void *state) {
    struct state *s = state;
    for (struct thread *thread = NULL; (thread = map_next(&s->threads, thread));) {
        vec_free(&thread->frames);
        buf_free(&thread->fields);
    }
    map_free(&s->threads);
    buf_free(&s->clock);
}

const struct mode off_cpu_mode = {"--off-cpu", "ns",   sizeof(struct state), start, accept,
                                  finish,      release};
const struct mode wall_mode = {"--wall", "ns",   sizeof(struct state), start, accept,
                               finish,   release};
