#include "weigh/waker.h"

#include "weigh/interrupt.h"

// A wake-up can overtake a thread that is on its way to sleep. The thread then leaves the CPU at
// once, and waits only for its next turn. These limits, in milliseconds, tell that from a wake-up
// that kept the thread from sleeping at all.
enum { LONGEST_LEAD_MS = 1, LONGEST_TURN_MS = 100 };

#define MILLISECOND (1000000 * WEIGHT_ONE)

bool wakers_start(struct weigher *w, struct wakers *wakers) {
    return weigher_want(w, STR("arg_pid"), false, &wakers->target) &&
           weigher_want(w, STR("context"), false, &wakers->context);
}

// Decides whether an interrupt sent the wake-up, and returns the frames that are to blame.
static struct stack find_blame(const struct weigher *w, struct str context,
                               const struct wake_up *wake_up, struct waker *waker) {
    struct stack stack = wake_up->stack;
    waker->is_interrupt = false;
    waker->is_doubtful = false;
    if (str_is(context, "task") && !wake_up->has_no_sender)
        return stack;

    size_t handler;
    enum stack_context shown = interrupt_find(w->profile, stack, &handler);
    if (shown == CONTEXT_INTERRUPT) {
        waker->is_interrupt = true;
        return (struct stack){.frames = stack.frames + handler, .depth = stack.depth - handler};
    }
    bool is_own_softirq = shown == CONTEXT_OWN_SOFTIRQ && str_is(context, "softirq");
    bool is_flagged = str_ends(context, "irq") && !is_own_softirq;
    if (is_flagged || wake_up->has_no_sender) {
        waker->is_interrupt = true;
        return (struct stack){0};
    }
    waker->is_doubtful = shown == CONTEXT_UNKNOWN;
    return stack;
}

bool waker_note(struct weigher *w, const struct wakers *wakers, struct waker *waker,
                const struct wake_up *wake_up) {
    if (wake_up->is_completion && !wake_up->target_is_out) {
        waker_forget(waker); // It is over, and the thread has not slept.
        return true;
    }
    if (wake_up->is_completion && waker->is_known) {
        // This may run on the sleeper's CPU, so the sched_waking has the better stack.
        waker->is_early = false;
        return true;
    }
    if (waker->is_known && !waker->is_early)
        return true;

    waker->is_known = true;
    waker->is_early = !wake_up->target_is_out;
    waker->time = wake_up->time;
    struct str context = record_text(&w->record, wakers->context);
    struct stack blamed = find_blame(w, context, wake_up, waker);
    waker->frames.len = 0;
    return ids_append(&waker->frames, blamed.frames, blamed.depth);
}

void waker_settle(struct waker *waker, weight_t start, weight_t end) {
    if (!waker->is_known || !waker->is_early)
        return;
    bool is_stale = start - waker->time > LONGEST_LEAD_MS * MILLISECOND;
    bool really_slept = end - start > LONGEST_TURN_MS * MILLISECOND;
    if (is_stale || really_slept)
        waker_forget(waker);
}

// Returns the id of a name with _[w] in place of any other mark, or NO_ID if memory ran out.
static uint32_t mark(struct weigher *w, struct wakers *wakers, uint32_t name) {
    while (wakers->marked.len <= name)
        if (!vec_push(&wakers->marked, NO_ID))
            return NO_ID;
    if (wakers->marked.at[name] != NO_ID)
        return wakers->marked.at[name];
    buf_set(&w->scratch, name_without_mark(profile_name(w->profile, name)));
    buf_text(&w->scratch, "_[w]");
    if (w->scratch.failed)
        return NO_ID;
    wakers->marked.at[name] = intern_add(&w->profile->names, buf_str(&w->scratch));
    return wakers->marked.at[name];
}

bool waker_append(struct weigher *w, struct wakers *wakers, const struct waker *waker, bool is_open,
                  id_vec *frames) {
    struct intern *names = &w->profile->names;
    if (!name_push(names, frames, STR("--")))
        return false;
    if (!waker->is_known && is_open)
        return name_push(names, frames, STR("[still asleep]_[w]"));
    if (!waker->is_known)
        return name_push(names, frames, STR("[outside the recording]_[w]"));

    for (size_t i = waker->frames.len; i-- > 0;) {
        uint32_t marked = mark(w, wakers, waker->frames.at[i]);
        if (marked == NO_ID || !vec_push(frames, marked))
            return false;
    }
    if (waker->is_interrupt)
        return name_push(names, frames, STR("[interrupt]_[w]"));
    if (!waker->frames.len)
        return name_push(names, frames, STR(NO_STACK_NAME "_[w]"));
    if (waker->is_doubtful)
        wakers->doubtful++;
    return true;
}

void wakers_report(struct weigher *w, const struct wakers *wakers) {
    if (!wakers->wake_ups)
        diag_warn(w->diag,
                  "%s: no wake-up was recorded; either all came from other processes and timers, "
                  "or perf record lacked -e sched:sched_waking",
                  w->input_name);
    if (wakers->doubtful)
        diag_warn(w->diag,
                  "%s: without kernel frames, the waker of %" PRIu64
                  " sleep%s may be code that an interrupt stopped; give stackcollapse the "
                  "perf.data itself, which tells",
                  w->input_name, wakers->doubtful, plural(wakers->doubtful));
}
