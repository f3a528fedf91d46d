// Weighs one record. Reading and reporting are in weigher_input.c.
#include "weigh/weigher.h"

bool weigher_want(struct weigher *w, struct str name, bool required, int *slot) {
    *slot = slots_add(&w->slots, name, required);
    if (*slot == NO_SLOT)
        return diag_fail(w->diag, "the options name more than %d different fields", MOST_SLOTS);
    return true;
}

bool weigher_offer_duration(struct weigher *w) {
    if (!weigher_want(w, STR("duration"), false, &w->duration))
        return false;
    w->slots.seen |= slot_bit(w->duration) | slot_bit(SLOT_WEIGHT);
    return true;
}

static bool want_all(struct weigher *w, struct field_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!weigher_want(w, list->names[i], true, &list->slots[i]))
            return false;
    return true;
}

bool weigher_start(struct weigher *w, struct weigh_options *o, struct profile *profile,
                   struct diag *diag) {
    *w = (struct weigher){.options = o,
                          .diag = diag,
                          .profile = profile,
                          .duration = NO_SLOT,
                          .time = NO_SLOT,
                          .window = o->window};
    slots_add(&w->slots, STR("event"), false);
    slots_add(&w->slots, STR("weight"), false);
    w->output = o->events;
    // No field can have this name. As a slot, the text goes wherever a mode keeps the record.
    if (w->output)
        w->all_fields = slots_add(&w->slots, STR("all fields"), false);
    if (window_is_given(&w->window))
        w->time = slots_add(&w->slots, STR("time"), true);
    if (window_is_given(&w->window) && !o->mode)
        w->duration = slots_add(&w->slots, STR("duration"), false);
    if (o->by && !expr_compile(&w->by, o->by, "--by", &w->slots, diag))
        return false;
    if (o->where && !expr_compile(&w->where, o->where, "--where", &w->slots, diag))
        return false;
    if (!want_all(w, &o->roots) || !want_all(w, &o->leaves) || !want_all(w, &o->keys))
        return false;
    if (!o->mode)
        return true;
    w->state = calloc(1, o->mode->state_size);
    if (!w->state)
        return false;
    return o->mode->start(w);
}

static void count_left_out(struct weigher *w, enum outcome outcome, int slot) {
    assert(outcome < COUNT_OF(w->left_out));
    struct left_out *left_out = &w->left_out[outcome];
    if (!left_out->count)
        *left_out = (struct left_out){.input_name = w->input_name, .line = w->line, .slot = slot};
    left_out->count++;
}

// Deals with an event for which an expression has no value.
static enum assessment leave_out(struct weigher *w, struct value value) {
    if (value.outcome == OUTCOME_FAILED)
        return ASSESSED_FAILED;
    if (value.outcome == OUTCOME_OVERFLOW) {
        diag_describe(w->diag,
                      "%s:%" PRIu64 ": a value overflows " WEIGHT_LIMIT_TEXT
                      "; divide before you multiply",
                      w->input_name, w->line);
        return ASSESSED_FAILED;
    }
    count_left_out(w, value.outcome, value.slot);
    return ASSESSED_LEFT_OUT;
}

void weigher_lacks(struct weigher *w, int slot) {
    count_left_out(w, OUTCOME_LACKS_FIELD, slot);
}

bool weigher_number(struct weigher *w, int slot, weight_t *number) {
    if (record_number(&w->record, slot, number))
        return true;
    if (record_has(&w->record, slot))
        count_left_out(w, OUTCOME_NOT_A_NUMBER, slot);
    else
        weigher_lacks(w, slot);
    return false;
}

// An event without the field keeps its weight, under a frame that says so.
static bool add_field_frames(struct weigher *w, const struct field_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        struct str name = record_text(&w->record, list->slots[i]);
        if (!name.len) {
            w->scratch.len = 0;
            buf_printf(&w->scratch, "[no %.*s]", STR_ARG(list->names[i]));
            if (w->scratch.failed)
                return false;
            name = buf_str(&w->scratch);
        }
        if (!name_push(&w->profile->names, &w->frames, name))
            return false;
    }
    return true;
}

static bool build_stack(struct weigher *w, struct stack stack) {
    w->frames.len = 0;
    if (!add_field_frames(w, &w->options->roots))
        return false;
    if (!ids_append(&w->frames, stack.frames, stack.depth))
        return false;
    return add_field_frames(w, &w->options->leaves);
}

static enum assessment find_weight(struct weigher *w, weight_t *weight) {
    if (w->where.nodes.len) {
        struct value passes = expr_evaluate(&w->where, &w->record, w->diag);
        if (passes.outcome != OUTCOME_OK)
            return leave_out(w, passes);
        if (!passes.number) {
            w->rejected++;
            return ASSESSED_LEFT_OUT;
        }
    }
    if (w->by.nodes.len) {
        struct value value = expr_evaluate(&w->by, &w->record, w->diag);
        if (value.outcome != OUTCOME_OK)
            return leave_out(w, value);
        *weight = value.number;
    } else if (!record_has(&w->record, SLOT_WEIGHT)) {
        *weight = WEIGHT_ONE;
    } else if (!weigher_number(w, SLOT_WEIGHT, weight)) {
        return ASSESSED_LEFT_OUT;
    }
    return ASSESSED_TAKEN;
}

enum assessment weigher_assess(struct weigher *w, struct stack stack, weight_t *weight) {
    enum assessment assessment = find_weight(w, weight);
    if (assessment != ASSESSED_TAKEN)
        return assessment;
    if (!build_stack(w, stack))
        return ASSESSED_FAILED;
    return ASSESSED_TAKEN;
}

// `event` has all but the stack, the weight and the fields. If `whole` is not 0, the event lasted
// so long before it was clipped, and keeps that share of its weight.
static bool add_event(struct weigher *w, struct stack stack, struct weighed_event *event,
                      weight_t whole) {
    enum assessment assessment = weigher_assess(w, stack, &event->weight);
    if (assessment != ASSESSED_TAKEN)
        return assessment == ASSESSED_LEFT_OUT;
    if (whole) // A share is no larger than the weight, so this cannot fail.
        weight_scale(event->weight, event->duration, whole, &event->weight);
    event->stack = stack_of(&w->frames);
    if (!w->output)
        return profile_queue(w->profile, event->stack, event->weight);
    event->fields = record_text(&w->record, w->all_fields);
    return weigher_write_event(w, event);
}

bool weigher_add(struct weigher *w, struct stack stack) {
    if (!weigher_is_in_window(w))
        return true;
    return add_event(w, stack, &(struct weighed_event){0}, 0);
}

bool weigher_add_clipped(struct weigher *w, struct stack stack) {
    weight_t start;
    weight_t whole;
    bool has_length = window_is_given(&w->window) && record_number(&w->record, w->time, &start) &&
                      record_number(&w->record, w->duration, &whole) && whole > 0;
    if (!has_length)
        return weigher_add(w, stack);
    weight_t end = start + whole;
    if (!weigher_overlaps(w, start, end))
        return true;
    weigher_clip(w, &start, &end);
    struct weighed_event event = {.has_duration = true, .start = start, .duration = end - start};
    return add_event(w, stack, &event, whole);
}

static bool set_duration(struct weigher *w, weight_t ns) {
    return record_set_number(&w->record, SLOT_WEIGHT, ns) &&
           record_set_number(&w->record, w->duration, ns);
}

bool weigher_add_duration(struct weigher *w, struct stack stack, weight_t ns) {
    return set_duration(w, ns) && weigher_add(w, stack);
}

bool weigher_add_pair(struct weigher *w, struct stack stack, weight_t start, weight_t ns) {
    weight_t end = start + ns;
    if (!weigher_overlaps(w, start, end))
        return true;
    weigher_clip(w, &start, &end);
    struct weighed_event event = {.has_duration = true, .start = start, .duration = end - start};
    return set_duration(w, event.duration) && add_event(w, stack, &event, 0);
}

void weigher_free(struct weigher *w) {
    if (w->state)
        w->options->mode->release(w->state);
    free(w->state);
    expr_free(&w->by);
    expr_free(&w->where);
    record_free(&w->record);
    vec_free(&w->frames);
    buf_free(&w->scratch);
    buf_free(&w->first_event);
    buf_free(&w->other_event);
    census_free(&w->census);
}
