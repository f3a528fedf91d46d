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
    return w->options->keys.count ||
           diag_fail(w->diag,
                     "--live needs --key, the field that says what is acquired, as in --key ptr");
}

static bool release_one(struct state *s, struct acquisition *held) {
    bool ok = held->stack == NO_ID || peak_change(&s->peak, held->stack, -held->weight);
    map_remove(&s->pairing.open, held);
    return ok;
}

static bool acquire(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    struct acquisition *held = map_push(&s->pairing.open, buf_str(&s->pairing.key), sizeof *held);
    bool taken;
    if (!held || !weigher_assess(w, stack, NULL, &held->weight, &taken))
        return false;
    held->stack = taken ? intern_add(&s->pairing.stacks, stack_key(stack_of(&w->frames))) : NO_ID;
    return !taken || (held->stack != NO_ID && peak_change(&s->peak, held->stack, held->weight));
}

static bool accept(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    enum role role;
    if (!pairing_classify(&s->pairing, w, &role))
        return false;
    if (!role)
        return true;
    struct acquisition *held = map_find(&s->pairing.open, buf_str(&s->pairing.key));
    s->reacquired += held && role == ROLE_OPENS; // so its release was missed
    s->pairing.unpaired +=
        !held && role == ROLE_CLOSES && !s->pairing.key_is_null; // free(NULL) is none
    return (!held || release_one(s, held)) && (role == ROLE_CLOSES || acquire(w, stack));
}

static bool finish(struct weigher *w) {
    struct state *s = w->state;
    if (!pairing_check(&s->pairing, w, false))
        return false;
    bool any = false;
    for (size_t id = 0; id < intern_count(&s->pairing.stacks); id++) {
        weight_t held = (w->options->peak ? peak_held_at_peak : peak_held_now)(&s->peak, id);
        if (held &&
            !profile_queue(w->profile, stack_from_key(intern_key(&s->pairing.stacks, id)), held))
            return false;
        any |= held != 0;
    }
    if (!any && s->peak.holdings.len)
        return diag_fail(
            w->diag,
            "%s: no stacks are left, since all that was acquired%s was released; --peak "
            "shows the most that was held",
            w->input_name, w->rejected ? " and passes --where" : "");
    if (!s->pairing.closed)
        diag_warn(w->diag, "%s: no event is called %.*s, so nothing counts as released",
                  w->input_name, STR_ARG(w->options->second));
    return !(s->pairing.unpaired + s->reacquired) ||
           diag_loss(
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
