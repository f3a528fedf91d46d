// --between: the time from an event to its partner, charged to the first one's stack.
// Nested pairs under one key close from the inside out.
#include "weigh/pairing.h"

// A start that waits for its end.
struct opening {
    weight_t time;
    uint32_t stack; // This is an id in the pairing's `stacks`.
    size_t size;    // This is the size of `fields`.
    char fields[];  // These are the start's fields, packed.
};

struct state {
    struct pairing pairing;
    int time; // This is the slot of that field.
    struct buf packed;
    uint64_t pairs;
};

static bool start(struct weigher *w) {
    struct state *s = w->state;
    if (!weigher_want(w, STR("time"), true, &s->time) || !weigher_offer_duration(w))
        return false;
    struct field_list *keys = &w->options->keys;
    if (keys->count)
        return true;
    keys->count = 1;
    return weigher_want(w, STR("tid"), true, &keys->slots[0]);
}

static bool open_pair(struct weigher *w, struct stack stack, weight_t time) {
    struct state *s = w->state;
    s->packed.len = 0;
    record_pack(&w->record, &s->packed);
    if (s->packed.failed)
        return false;
    uint32_t id = intern_add(&s->pairing.stacks, stack_key(stack));
    if (id == NO_ID)
        return false;
    struct opening *opening =
        map_push(&s->pairing.open, buf_str(&s->pairing.key), sizeof *opening + s->packed.len);
    if (!opening)
        return false;
    opening->time = time;
    opening->stack = id;
    opening->size = s->packed.len;
    memcpy(opening->fields, s->packed.ptr, s->packed.len);
    return true;
}

static bool close_pair(struct weigher *w, struct stack own_stack, weight_t time) {
    struct state *s = w->state;
    struct opening *opening = map_find(&s->pairing.open, buf_str(&s->pairing.key));
    if (!opening || time < opening->time) {
        s->pairing.unpaired++;
        return true;
    }
    s->pairs++;
    struct stack stack = stack_from_key(intern_key(&s->pairing.stacks, opening->stack));
    if (!stack.depth)
        stack = own_stack;
    record_unpack(&w->record, (struct str){opening->fields, opening->size});
    bool ok = weigher_add_pair(w, stack, opening->time, time - opening->time);
    map_remove(&s->pairing.open, opening);
    return ok;
}

static bool accept(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    enum role role;
    if (!pairing_classify(&s->pairing, w, &role))
        return false;
    if (role == ROLE_NONE)
        return true;
    weight_t time;
    if (!weigher_number(w, s->time, &time))
        return true;
    if (role == ROLE_OPENS)
        return open_pair(w, stack, time);
    return close_pair(w, stack, time);
}

static bool finish(struct weigher *w) {
    const struct state *s = w->state;
    if (!pairing_check(&s->pairing, w, true))
        return false;
    if (!s->pairs)
        return weigher_cannot_answer(
            w, "no start has an end with the same key",
            "if they happen on different threads, name a field that they share with --key");
    uint64_t starts = s->pairing.open.count;
    uint64_t ends = s->pairing.unpaired;
    if (!starts && !ends)
        return true;
    return diag_loss(w->diag,
                     "%s: left out %" PRIu64 " unpaired start%s and %" PRIu64
                     " unpaired end%s; a few are usual at a recording's edges",
                     w->input_name, starts, plural(starts), ends, plural(ends));
}

static void release(void *state) {
    struct state *s = state;
    pairing_free(&s->pairing);
    buf_free(&s->packed);
}

const struct mode between_mode = {"--between", "ns",   sizeof(struct state), start, accept,
                                  finish,      release};
