// --live: what was acquired and not released, at the end or at the peak.
#include "model/peak.h"
#include "weigh/pairing.h"

struct acquisition {
    weight_t weight;
    uint32_t stack; // NO_ID if it was not taken, so that its release is no surprise
};

struct state {
    struct pairing pairing;
    struct peak peak; // by stack
    uint64_t reacquired;
};

static bool start(struct weigher *w) {
    if (w->options->keys.count)
        return true;
    return diag_fail(w->diag,
                     "--live needs --key, the field that says what is acquired, as in --key ptr");
}

static bool release_one(struct state *s, struct acquisition *held) {
    struct acquisition released = *held;
    map_remove(&s->pairing.open, held);
    if (released.stack == NO_ID)
        return true;
    return peak_change(&s->peak, released.stack, -released.weight);
}

static bool acquire(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    struct acquisition *held = map_push(&s->pairing.open, buf_str(&s->pairing.key), sizeof *held);
    if (!held)
        return false;
    held->stack = NO_ID;
    enum assessment assessment = weigher_assess(w, stack, NULL, &held->weight);
    if (assessment != ASSESSED_TAKEN)
        return assessment == ASSESSED_LEFT_OUT;
    held->stack = intern_add(&s->pairing.stacks, stack_key(stack_of(&w->frames)));
    if (held->stack == NO_ID)
        return false;
    return peak_change(&s->peak, held->stack, held->weight);
}

static bool accept(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    enum role role;
    if (!pairing_classify(&s->pairing, w, &role))
        return false;
    if (role == ROLE_NONE)
        return true;
    struct acquisition *held = map_find(&s->pairing.open, buf_str(&s->pairing.key));
    if (role == ROLE_CLOSES) {
        if (held)
            return release_one(s, held);
        if (!s->pairing.key_is_null) // free(NULL) releases nothing.
            s->pairing.unpaired++;
        return true;
    }
    if (held) {
        s->reacquired++; // Its release was missed.
        if (!release_one(s, held))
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

static bool finish(struct weigher *w) {
    struct state *s = w->state;
    if (!pairing_check(&s->pairing, w, false))
        return false;
    bool any_held = false;
    for (size_t id = 0; id < intern_count(&s->pairing.stacks); id++) {
        weight_t held = held_by(w, id);
        if (!held)
            continue;
        any_held = true;
        struct stack stack = stack_from_key(intern_key(&s->pairing.stacks, id));
        if (!profile_queue(w->profile, stack, held))
            return false;
    }
    if (!any_held && s->peak.holdings.len)
        return diag_fail(
            w->diag,
            "%s: no stacks are left, since all that was acquired%s was released; --peak "
            "shows the most that was held",
            w->input_name, w->rejected ? " and passes --where" : "");
    if (!s->pairing.closed)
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
    pairing_free(&s->pairing);
    peak_free(&s->peak);
}

const struct mode live_mode = {"--live", NULL,   sizeof(struct state), start, accept,
                               finish,   release};
