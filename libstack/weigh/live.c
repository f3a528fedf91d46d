// --live: what was acquired and not released, at the end or at the peak.
#include "model/peak.h"
#include "weigh/held.h"
#include "weigh/pairing.h"

struct acquisition {
    weight_t weight;
    uint32_t stack;           // NO_ID if it was not taken, so that its release is no surprise
    struct held_event *event; // owned; NULL unless it was taken and events are written
};

struct state {
    struct pairing pairing;
    struct peak peak; // by stack
    uint64_t reacquired;

    // The rest is for writing events.
    weight_t now;          // the latest time
    uint64_t peak_event;   // the number of the event that brought the highest total
    held_vec held_at_peak; // what was held then, and has been released since
};

static bool start(struct weigher *w) {
    if (w->output && !weigher_want(w, STR("time"), false, &w->time))
        return false;
    if (w->options->keys.count)
        return true;
    return diag_fail(w->diag,
                     "--live needs --key, the field that says what is acquired, as in --key ptr");
}

static bool change_total(struct weigher *w, uint32_t stack, weight_t change) {
    struct state *s = w->state;
    uint64_t peaks = s->peak.peak_number;
    if (!peak_change(&s->peak, stack, change))
        return false;
    if (s->peak.peak_number != peaks) {
        s->peak_event = w->events;
        held_clear(&s->held_at_peak);
    }
    return true;
}

// Takes over an event that is held until now, and keeps it if it belongs to the result so far.
static bool retire(struct weigher *w, struct held_event *event, bool is_released) {
    struct state *s = w->state;
    bool counts = w->options->peak ? event->number <= s->peak_event : !is_released;
    event->released = s->now;
    if (counts && vec_push(&s->held_at_peak, event))
        return true;
    free(event);
    return !counts;
}

static bool release_one(struct weigher *w, struct acquisition *held) {
    struct state *s = w->state;
    struct acquisition released = *held;
    map_remove(&s->pairing.open, held);
    if (released.stack == NO_ID)
        return true;
    if (released.event && !retire(w, released.event, true))
        return false;
    return change_total(w, released.stack, -released.weight);
}

static bool acquire(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    struct acquisition *held = map_push(&s->pairing.open, buf_str(&s->pairing.key), sizeof *held);
    if (!held)
        return false;
    *held = (struct acquisition){.stack = NO_ID};
    if (!weigher_is_in_window(w))
        return true;
    enum assessment assessment = weigher_assess(w, stack, &held->weight);
    if (assessment != ASSESSED_TAKEN)
        return assessment == ASSESSED_LEFT_OUT;
    held->stack = intern_add(&s->pairing.stacks, stack_key(stack_of(&w->frames)));
    if (held->stack == NO_ID)
        return false;
    if (w->output) {
        held->event = held_event_new(w, held->stack, held->weight);
        if (!held->event)
            return false;
        held->event->has_time = record_number(&w->record, w->time, &held->event->acquired);
    }
    return change_total(w, held->stack, held->weight);
}

static bool accept(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    weight_t time;
    if (w->time != NO_SLOT && record_number(&w->record, w->time, &time)) {
        s->now = MIN(time, weigher_window_end(w));
        if (time > s->now) {
            w->outside_window++;
            return true;
        }
    }
    enum role role;
    if (!pairing_classify(&s->pairing, w, &role))
        return false;
    if (role == ROLE_NONE)
        return true;
    struct acquisition *held = map_find(&s->pairing.open, buf_str(&s->pairing.key));
    if (role == ROLE_CLOSES) {
        if (held)
            return release_one(w, held);
        if (!s->pairing.key_is_null) // free(NULL) releases nothing.
            s->pairing.unpaired++;
        return true;
    }
    if (held) {
        s->reacquired++; // Its release was missed.
        if (!release_one(w, held))
            return false;
    }
    return acquire(w, stack);
}

static weight_t held_by(const struct weigher *w, size_t stack) {
    struct state *s = w->state;
    if (w->options->peak)
        return peak_held_at_peak(&s->peak, stack);
    return peak_held_now(&s->peak, stack);
}

static bool write_events(struct weigher *w) {
    struct state *s = w->state;
    const struct map *open = &s->pairing.open;
    for (struct acquisition *held = map_next(open, NULL); held; held = map_next(open, held)) {
        struct held_event *event = held->event;
        held->event = NULL;
        if (event && !retire(w, event, false))
            return false;
    }
    return held_write(w, &s->held_at_peak, &s->pairing.stacks);
}

static bool finish(struct weigher *w) {
    struct state *s = w->state;
    bool ended_before_any = !s->pairing.opened && w->window.to.given && w->outside_window;
    if (ended_before_any)
        return true;
    if (!pairing_check(&s->pairing, w, false))
        return false;
    bool any_held = false;
    for (size_t id = 0; id < intern_count(&s->pairing.stacks); id++) {
        weight_t held = held_by(w, id);
        if (!held)
            continue;
        any_held = true;
        struct stack stack = stack_from_key(intern_key(&s->pairing.stacks, id));
        if (!w->output && !profile_queue(w->profile, stack, held))
            return false;
    }
    if (!any_held && s->peak.holdings.len)
        return diag_fail(
            w->diag,
            "%s: no stacks are left, since all that was acquired%s was released; --peak "
            "shows the most that was held",
            w->input_name, w->rejected ? " and passes --where" : "");
    if (w->output && !write_events(w))
        return false;
    if (!s->pairing.closed && !w->window.to.given)
        diag_warn(w->diag, "%s: no event is called %.*s, so nothing counts as released",
                  w->input_name, STR_ARG(w->options->second));
    if (!s->pairing.unpaired && !s->reacquired)
        return true;
    return diag_loss(
        w->diag,
        "%s: %" PRIu64 " unpaired release%s ignored, and %" PRIu64
        " key%s acquired again without one; record every event that acquires or releases",
        w->input_name, s->pairing.unpaired, plural(s->pairing.unpaired), s->reacquired,
        plural(s->reacquired));
}

static void release(void *state) {
    struct state *s = state;
    const struct map *open = &s->pairing.open;
    for (struct acquisition *held = map_next(open, NULL); held; held = map_next(open, held))
        free(held->event);
    held_clear(&s->held_at_peak);
    pairing_free(&s->pairing);
    peak_free(&s->peak);
}

const struct mode live_mode = {"--live", NULL,   sizeof(struct state), start, accept,
                               finish,   release};
