// Says what --off-cpu and --wall could not know, and what a recording lacks that cannot answer.
#include "weigh/switches.h"

#define RECORD_CURE                                                                                \
    "record with `perf record -e context-switches -c 1 --switch-events --call-graph dwarf`, as "   \
    "root or with kernel.perf_event_paranoid at 1 or less, and print with "                        \
    "`perf script --show-switch-events`"

enum { MOST_NAMED_THREADS = 5 };

static bool has_unpaired(const struct thread *thread) {
    return thread->unpaired > 0;
}

static bool slept_at_start(const struct thread *thread) {
    return thread->slept_at_start;
}

// Lists the first few threads that pass a test, as in "thread 7 (app), thread 9".
static void name_threads(const thread_vec *threads, bool (*passes)(const struct thread *),
                         struct buf *out) {
    size_t count = 0;
    for (size_t i = 0; i < threads->len; i++) {
        const struct thread *thread = threads->at[i];
        if (!passes(thread))
            continue;
        count++;
        if (count > MOST_NAMED_THREADS)
            continue;
        buf_list_item(out, STR("thread "));
        weight_format(out, thread->id);
        if (thread->comm[0])
            buf_printf(out, " (%s)", thread->comm);
    }
    if (count > MOST_NAMED_THREADS)
        buf_printf(out, " and %zu more", count - MOST_NAMED_THREADS);
}

static bool report_threads(struct weigher *w, const thread_vec *threads, struct buf *names) {
    const struct switches *s = w->state;
    name_threads(threads, slept_at_start, names);
    if (names->len)
        diag_warn(w->diag,
                  "%s: a sleep that began before the recording has no stack, and is not counted, "
                  "in %s; stackrecord -p finds such sleeps",
                  w->input_name, buf_cstr(names));
    if (!s->unpaired)
        return true;
    names->len = 0;
    name_threads(threads, has_unpaired, names);
    return diag_loss(w->diag,
                     "%s: %" PRIu64 " unpaired switch%s amid the recording, so some time of %s is "
                     "missing; record with --switch-events and a larger buffer (-m)",
                     w->input_name, s->unpaired, s->unpaired == 1 ? "" : "es", buf_cstr(names));
}

static bool report_unknown_time(struct weigher *w) {
    thread_vec threads = {0};
    struct buf names = {0};
    bool ok = sleep_list_threads(w->state, &threads) && report_threads(w, &threads, &names);
    vec_free(&threads);
    buf_free(&names);
    return ok;
}

// Says what a recording lacks that has no sleeps. --wall can do without any, where the threads
// just never slept.
static bool check_without_sleeps(struct weigher *w) {
    const struct switches *s = w->state;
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
    if (s->has_switch_records && s->has_stacks)
        return weigher_cannot_answer(w, no_pairs,
                                     "if a sleep outlasts the last event, give the recording's end "
                                     "with --time ,SECONDS");
    return weigher_cannot_answer(w, no_pairs, RECORD_CURE);
}

static bool lacks_stacks(const struct switches *s) {
    if (s->pairs)
        return !s->has_stacks;
    // Of a thread that slept throughout, the recorder may have learnt only the name.
    return s->open_sleeps && !s->has_samples;
}

bool off_cpu_report(struct weigher *w) {
    const struct switches *s = w->state;
    bool has_sleeps = s->pairs || s->open_sleeps;
    if (!has_sleeps && !check_without_sleeps(w))
        return false;
    if (lacks_stacks(s))
        return weigher_cannot_answer(w, "the recording has switch records but no stacks for them",
                                     RECORD_CURE);
    if (s->stackless_intervals)
        diag_warn(w->diag,
                  "%s: %" PRIu64 " of %" PRIu64
                  " sleeps have no sample, and stand under " NO_STACK_NAME
                  "; sample every switch (-c 1), with a buffer that loses none (-m)",
                  w->input_name, s->stackless_intervals, s->intervals);
    if (s->bridging_sleeps)
        diag_warn(w->diag,
                  "%s: the time between inputs is counted for %" PRIu64
                  " sleep%s that began in an earlier one; unless they are parts of one recording, "
                  "weigh each by itself",
                  w->input_name, s->bridging_sleeps, plural(s->bridging_sleeps));
    if (is_wall(w) && s->pairs && !s->cpu_samples)
        diag_warn(w->diag,
                  "%s: there are no cpu-clock samples, so time on the CPU is missing; " WALL_CURE,
                  w->input_name);
    if (w->options->wakers && s->pairs)
        wakers_report(w, &s->wakers);
    return report_unknown_time(w);
}
