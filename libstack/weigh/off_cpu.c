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
    bool switched;     // It has been switched in or out before.
    bool is_out;       // It is off the CPU.
    bool preempted;    // It did not leave of its own accord.
    weight_t out_time; // It left at this time.
    bool has_sample;   // `frames` and `fields` are fresh, and belong to the next switch out.
    bool lacks_stack;  // That sample was lost, or had no stack.
    id_vec frames;     // This is the sample's stack.
    struct buf fields; // These are its fields, packed.
};

struct state {
    // These are the slots of the fields with the same names.
    int time;
    int tid;
    int comm;
    int preempt;
    int prev_pid;
    int prev_state;
    int next_pid;

    struct map threads;           // The key is a thread's id, as a weight_t.
    struct buf clock;             // This names the event that samples time on the CPU.
    bool has_switch_records;      // The recording was made with --switch-events.
    bool has_stacks;              // Some switch was sampled with more than the thread's name.
    uint64_t intervals;           // So many switches out have paired with a switch in.
    uint64_t stackless_intervals; // So many of them had no stack.
    uint64_t cpu_samples;         // There were so many samples of `clock`.
    uint64_t unpaired;            // So many switches amid a thread's life lack their partner.
    uint64_t first_ins;           // So many threads began with a switch in.
};

static bool is_wall(const struct weigher *w) {
    return w->options->mode == &wall_mode;
}

static bool start(struct weigher *w) {
    struct state *s = w->state;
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
    return weigher_offer_duration(w);
}

// Leaves `thread` NULL for an event without that field, and for the idle task.
static bool find_thread(struct weigher *w, int slot, struct thread **thread) {
    struct state *s = w->state;
    *thread = NULL;
    weight_t id;
    if (!weigher_number(w, slot, &id) || id <= 0)
        return true;
    *thread = map_ensure(&s->threads, STR_OBJECT(id), sizeof **thread);
    return *thread != NULL;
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
    const struct state *s = w->state;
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
    thread->switched = true;
    thread->out_time = time;
    thread->preempted = preempted;
    return true;
}

static bool switch_in(struct weigher *w, struct thread *thread, weight_t time) {
    struct state *s = w->state;
    bool paired = thread->is_out && time >= thread->out_time;
    if (!thread->switched)
        s->first_ins++;
    else if (!paired)
        s->unpaired++;
    thread->is_out = false;
    thread->has_sample = false;
    thread->switched = true;
    if (!paired)
        return true;
    s->intervals++;
    if (thread->lacks_stack)
        s->stackless_intervals++;
    record_unpack(&w->record, buf_str(&thread->fields));
    const char *leaf = NULL;
    if (thread->preempted)
        leaf = PREEMPTED_NAME;
    else if (is_wall(w))
        leaf = OFF_CPU_NAME;
    return weigher_add_pair(w, stack_of(&thread->frames), leaf, thread->out_time,
                            time - thread->out_time);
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
    if (thread->is_out && !thread->has_sample)
        s->unpaired++;
    return switch_out(w, thread, time, str_is(record_text(&w->record, s->preempt), "1"));
}

// Tells whether prev_state, as a letter or as a number, says that the thread could have run on.
static bool is_runnable(struct str state) {
    uint64_t bits;
    if (str_to_u64(state, &bits))
        return bits % TASK_REPORT_MAX == 0;
    return str_starts(state, "R");
}

// sched_switch tells of both threads, which is enough where there are no switch records.
static bool follow_scheduler(struct weigher *w, struct thread *previous, weight_t time) {
    struct state *s = w->state;
    if (previous) {
        struct str state = record_text(&w->record, s->prev_state);
        if (!switch_out(w, previous, time, is_runnable(state)))
            return false;
        previous->has_sample = true; // A switch record may yet follow.
        bool is_dead = is_one_of(str_at(state, 0), "XZ");
        previous->is_out = !is_dead;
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
    const struct state *s = w->state;
    if (stack.depth != 1)
        return stack.depth > 1;
    return !str_eq(profile_name(w->profile, stack.frames[0]), record_text(&w->record, s->comm));
}

static bool accept_switch_sample(struct weigher *w, struct stack stack, bool from_scheduler,
                                 weight_t time) {
    struct state *s = w->state;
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
        if (thread->is_out && is_new_switch) {
            s->unpaired++;
            thread->is_out = false;
        }
        if (!keep_sample(w, thread, stack))
            return false;
    }
    if (!from_scheduler || s->has_switch_records)
        return true;
    return follow_scheduler(w, thread, time);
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
    return weigher_add_duration(w, stack, NULL, period);
}

static bool accept(struct weigher *w, struct stack stack) {
    const struct state *s = w->state;
    struct str event = record_text(&w->record, SLOT_EVENT);
    struct str base = metric_base(event);
    if (str_is(base, "cpu-clock") || str_is(base, "task-clock")) {
        if (!is_wall(w))
            return true;
        return accept_cpu_sample(w, stack, event);
    }
    bool out = str_is(event, "switch-out");
    bool is_record = out || str_is(event, "switch-in");
    bool from_scheduler = str_is(base, "sched:sched_switch");
    bool is_sample = from_scheduler || str_is(base, "context-switches") || str_is(base, "cs");
    if (!is_record && !is_sample)
        return true;
    weight_t time;
    if (!weigher_number(w, s->time, &time))
        return true;
    if (is_record)
        return accept_switch_record(w, out, time);
    return accept_switch_sample(w, stack, from_scheduler, time);
}

static bool report_unpaired(struct weigher *w) {
    const struct state *s = w->state;
    uint64_t edges = s->first_ins;
    for (const struct thread *thread = map_next(&s->threads, NULL); thread;
         thread = map_next(&s->threads, thread))
        if (thread->is_out)
            edges++;
    if (edges)
        diag_warn(w->diag,
                  "%s: %" PRIu64 " unpaired switch%s, where a thread or the recording starts or "
                  "ends; that time is not counted",
                  w->input_name, edges, edges == 1 ? "" : "es");
    if (!s->unpaired)
        return true;
    return diag_loss(w->diag,
                     "%s: %" PRIu64 " unpaired switch%s amid the recording, so some time is "
                     "missing; record with --switch-events and a larger buffer (-m)",
                     w->input_name, s->unpaired, s->unpaired == 1 ? "" : "es");
}

// Says what a recording lacks in which no switches paired up. --wall can do without any, where
// the threads just never slept.
static bool check_without_intervals(struct weigher *w) {
    const struct state *s = w->state;
    const char *no_pairs = "the recording has no switch records that pair up";
    if (is_wall(w)) {
        if (!s->cpu_samples)
            return weigher_cannot_answer(
                w, "the recording has no cpu-clock samples and no switch records", WALL_CURE);
        if (!s->has_switch_records)
            return weigher_cannot_answer(w, no_pairs, WALL_CURE);
        return true;
    }
    if (s->has_switch_records && s->first_ins && !s->has_stacks)
        return weigher_cannot_answer(w, "no sleep with a stack began within the recording",
                                     "a thread that was asleep already has no stack here; start "
                                     "before it blocks, and " RECORD_CURE);
    return weigher_cannot_answer(w, no_pairs, RECORD_CURE);
}

static bool finish(struct weigher *w) {
    const struct state *s = w->state;
    if (!s->intervals && !check_without_intervals(w))
        return false;
    if (s->intervals && !s->has_stacks)
        return weigher_cannot_answer(w, "the recording has switch records but no stacks for them",
                                     RECORD_CURE);
    if (s->stackless_intervals)
        diag_warn(w->diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " sleeps have no sample, and stand under " NO_STACK_NAME
                  "; sample every switch (-c 1), with a buffer that loses none (-m)",
                  w->input_name, s->stackless_intervals, s->intervals);
    if (is_wall(w) && !s->cpu_samples)
        diag_warn(w->diag,
                  "%s: there are no cpu-clock samples, so time on the CPU is missing; " WALL_CURE,
                  w->input_name);
    return report_unpaired(w);
}

static void release(void *state) {
    struct state *s = state;
    for (struct thread *thread = map_next(&s->threads, NULL); thread;
         thread = map_next(&s->threads, thread)) {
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
