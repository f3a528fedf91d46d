// Weighs one record. Reading and reporting are in weigher_input.c.
#include "weigh/weigher.h"

bool weigher_want(struct weigher *w, struct str name, bool required, int *slot) {
    *slot = slots_add(&w->slots, name, required);
    return *slot >= 0 ||
           diag_fail(w->diag, "the options name more than %d different fields", MOST_SLOTS);
}

static bool want_all(struct weigher *w, struct field_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!weigher_want(w, list->names[i], true, &list->slots[i]))
            return false;
    return true;
}

bool weigher_start(struct weigher *w, struct weigh_options *o, struct profile *profile,
                   struct diag *diag) {
    *w = (struct weigher){.options = o, .diag = diag, .profile = profile};
    slots_add(&w->slots, STR("event"), false);
    slots_add(&w->slots, STR("weight"), false);
    if ((o->by && !expr_compile(&w->by, o->by, "--by", &w->slots, diag)) ||
        (o->where && !expr_compile(&w->where, o->where, "--where", &w->slots, diag)) ||
        !want_all(w, &o->roots) || !want_all(w, &o->leaves) || !want_all(w, &o->keys))
        return false;
    return !o->mode || ((w->state = calloc(1, o->mode->state_size)) && o->mode->start(w));
}

static bool leave_out(struct weigher *w, struct value value) {
    if (value.outcome == OUTCOME_FAILED)
        return false;
    if (value.outcome == OUTCOME_OVERFLOW)
        return diag_fail(w->diag,
                         "%s:%" PRIu64 ": a value overflows " WEIGHT_LIMIT_TEXT
                         "; divide before you multiply",
                         w->input_name, w->line);
    struct left_out *left_out = &w->left_out[value.outcome];
    if (!left_out->count++)
        *left_out = (struct left_out){1, w->line, w->input_name, value.slot};
    return true;
}

bool weigher_lacks(struct weigher *w, int slot) {
    return leave_out(w, (struct value){.outcome = OUTCOME_LACKS_FIELD, .slot = slot});
}

bool weigher_number(struct weigher *w, int slot, weight_t *number, bool *found) {
    *found = record_number(&w->record, slot, number);
    return *found || leave_out(w, (struct value){.outcome = record_has(&w->record, slot)
                                                                ? OUTCOME_NOT_A_NUMBER
                                                                : OUTCOME_LACKS_FIELD,
                                                 .slot = slot});
}

bool weigher_set_duration(struct weigher *w, weight_t ns) {
    int duration;
    if (!weigher_want(w, STR("duration"), false, &duration))
        return false;
    return record_set_number(&w->record, SLOT_WEIGHT, ns) &&
           record_set_number(&w->record, duration, ns);
}

// An event without the field keeps its weight, under a frame that says so.
static bool add_field_frames(struct weigher *w, const struct field_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        struct str value = record_text(&w->record, list->slots[i]);
        w->scratch.len = 0;
        if (!value.len)
            buf_printf(&w->scratch, "[no %.*s]", STR_ARG(list->names[i]));
        if (w->scratch.failed ||
            !name_push(&w->profile->names, &w->frames, value.len ? value : buf_str(&w->scratch)))
            return false;
    }
    return true;
}

static bool find_weight(struct weigher *w, weight_t *weight, bool *taken) {
    *taken = false;
    if (w->where.nodes.len) {
        struct value passes = expr_evaluate(&w->where, &w->record, w->diag);
        if (passes.outcome)
            return leave_out(w, passes);
        w->rejected += !passes.number;
        if (!passes.number)
            return true;
    }
    *weight = WEIGHT_ONE;
    if (!w->by.nodes.len)
        return record_has(&w->record, SLOT_WEIGHT) ? weigher_number(w, SLOT_WEIGHT, weight, taken)
                                                   : (*taken = true);
    struct value value = expr_evaluate(&w->by, &w->record, w->diag);
    *weight = value.number;
    *taken = !value.outcome;
    return *taken || leave_out(w, value);
}

bool weigher_assess(struct weigher *w, struct stack stack, const char *leaf, weight_t *weight,
                    bool *taken) {
    if (!find_weight(w, weight, taken))
        return false;
    w->frames.len = 0;
    return !*taken || (add_field_frames(w, &w->options->roots) &&
                       ids_append(&w->frames, stack.frames, stack.depth) &&
                       (!leaf || name_push(&w->profile->names, &w->frames, str_of(leaf))) &&
                       add_field_frames(w, &w->options->leaves));
}

bool weigher_add(struct weigher *w, struct stack stack, const char *leaf) {
    weight_t weight;
    bool taken;
    return weigher_assess(w, stack, leaf, &weight, &taken) &&
           (!taken || profile_queue(w->profile, stack_of(&w->frames), weight));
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
