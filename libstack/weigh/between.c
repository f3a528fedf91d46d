// --between: the time from an event to its partner, charged to the first one's stack.
// Nested pairs under one key close from the inside out.
#include "weigh/pairing.h"

struct opening {
    weight_t time;
    uint32_t stack;
    size_t size;
    char fields[]; // packed
};

struct state {
    struct pairing pairing;
    int time;
    struct buf packed;
    uint64_t pairs;
};

static bool start(struct weigher *w) {
    struct state *s = w->state;
    struct field_list *keys = &w->options->keys;
    int duration;
    if (!weigher_want(w, STR("time"), true, &s->time) ||
        !weigher_want(w, STR("duration"), false, &duration))
        return false;
    w->slots.seen |= (uint64_t)1 << duration | 1 << SLOT_WEIGHT;
    return keys->count || weigher_want(w, STR("tid"), true, &keys->slots[keys->count++]);
}

static bool open_pair(struct weigher *w, struct stack stack, weight_t time) {
    struct state *s = w->state;
    s->packed.len = 0;
    record_pack(&w->record, &s->packed);
    uint32_t id = intern_add(&s->pairing.stacks, stack_key(stack));
    struct opening *opening =
        map_push(&s->pairing.open, buf_str(&s->pairing.key), sizeof *opening + s->packed.len);
    if (id == NO_ID || !opening || s->packed.failed)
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
    record_unpack(&w->record, (struct str){opening->fields, opening->size});
    bool ok = weigher_set_duration(w, time - opening->time) &&
              weigher_add(w, stack.depth ? stack : own_stack, NULL);
    map_remove(&s->pairing.open, opening);
    return ok;
}

static bool accept(struct weigher *w, struct stack stack) {
    struct state *s = w->state;
    enum role role;
    weight_t time;
    bool timed = false;
    if (!pairing_classify(&s->pairing, w, &role) ||
        (role && !weigher_number(w, s->time, &time, &timed)))
        return false;
    return !timed || (role == ROLE_OPENS ? open_pair : close_pair)(w, stack, time);
}

static bool finish(struct weigher *w) {
    const struct state *s = w->state;
    if (!pairing_check(&s->pairing, w, true))
        return false;
    if (!s->pairs)
        return weigher_cannot_answer(
            w, "no start has an end with the same key",
            "if they happen on different threads, name a field that they share with --key");
    uint64_t starts = s->pairing.open.count, ends = s->pairing.unpaired;
    return !(starts + ends) || diag_loss(w->diag,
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
