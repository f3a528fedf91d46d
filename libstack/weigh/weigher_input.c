// Feeds the weigher its input, and says afterwards what could not be used.
#include "model/foreign.h"
#include "model/metric.h"
#include "weigh/weigher.h"

// Returns a slot that the user named and no event has had so far, or NO_SLOT.
static int unseen_slot(const struct weigher *w) {
    for (int slot = 0; slot < (int)w->slots.count; slot++)
        if (w->slots.at[slot].required && !(w->slots.seen & slot_bit(slot)))
            return slot;
    return NO_SLOT;
}

// A census is slow, so it takes only what --list or a message may yet need.
static bool take_census(struct weigher *w, struct str fields) {
    bool needs_fields = w->options->list || unseen_slot(w) != NO_SLOT;
    if (!needs_fields && !w->options->mode)
        return true;
    return census_count(&w->census, record_text(&w->record, SLOT_EVENT), fields, !needs_fields);
}

// With no option to tell them apart, the weights of different events are added up.
static void watch_for_mixing(struct weigher *w) {
    const struct weigh_options *o = w->options;
    if (o->by || o->where || o->roots.count || o->leaves.count)
        return;
    struct str event = record_text(&w->record, SLOT_EVENT);
    struct str weight = record_text(&w->record, SLOT_WEIGHT);
    if (!event.len)
        return;
    if (weight.len && !str_is(weight, "1"))
        w->has_periods = true;
    w->scratch.len = 0;
    metric_canonical(&w->scratch, event);
    if (!w->first_event.len)
        buf_set(&w->first_event, buf_str(&w->scratch));
    else if (!w->other_event.len && !str_eq(buf_str(&w->scratch), buf_str(&w->first_event)))
        buf_set(&w->other_event, buf_str(&w->scratch));
}

static bool weigh_record(struct weigher *w, struct stack stack) {
    // A switch record is no sample, unless an expression makes something of it.
    bool is_side = !stack.depth && !record_has(&w->record, SLOT_WEIGHT);
    if (!is_side)
        weigher_place_window(w);
    if (w->options->mode)
        return w->options->mode->accept(w, stack);
    if (is_side && !w->by.nodes.len)
        return true;
    watch_for_mixing(w);
    return weigher_add_clipped(w, stack);
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    struct weigher *w = reader->context;
    struct str fields = line->fields;
    if (!line->is_event) {
        buf_set(&w->scratch, STR("weight="));
        weight_format(&w->scratch, line->weight);
        fields = buf_str(&w->scratch);
        w->folded_lines++;
        if (line->has_before && !reader->declared_folded)
            w->diff_lines++;
    }
    if (w->scratch.failed)
        return false;
    if (!record_parse(&w->record, &w->slots, fields))
        return damage_note(&reader->damage, line->number, FIELD_DAMAGED_TEXT);
    reader->damage.good++;
    w->events++;
    w->line = line->number;
    w->slots.seen |= w->record.present;
    if (!take_census(w, fields))
        return false;
    if (w->options->list)
        return true;
    // A folded line's weight must move out of the scratch buffer, which is about to be used again.
    if (!line->is_event && !record_set_number(&w->record, SLOT_WEIGHT, line->weight))
        return false;
    if (w->output) {
        w->record.values[w->all_fields] = line->is_event ? line->fields : STR("");
        w->record.present |= slot_bit(w->all_fields);
    }
    return weigh_record(w, line->stack);
}

static bool pause_output(struct line_reader *reader) {
    const struct weigher *w = reader->context;
    return !w->output || output_flush(w->output);
}

bool weigher_read(struct weigher *w, struct input *in) {
    struct line_reader reader = {.profile = w->profile,
                                 .threads = w->options->threads,
                                 .never_diff = w->options->diff == DIFF_NO,
                                 .accept = accept_line,
                                 .pause = pause_output,
                                 .context = w};
    w->input_name = in->name;
    if (!refuse_foreign(in, "stackweight"))
        return false;
    if (!lines_read(&reader, in))
        return false;
    return damage_report(&reader.damage, "these are not events; pass a profiler's output through "
                                         "`stackcollapse --events` first");
}

bool weigher_cannot_answer(struct weigher *w, const char *lack, const char *cure) {
    struct buf names = {0};
    census_name_all(&w->census.events, &names);
    diag_describe(w->diag, "%s: %s (its events: %s); %s", w->input_name, lack, buf_cstr(&names),
                  cure);
    buf_free(&names);
    return false;
}

static bool check_input(struct weigher *w) {
    const char *name = w->input_name;
    if (!w->events)
        return diag_fail(
            w->diag, "%s: no stacks found; the input is empty, so check the command that made it",
            name);
    if (w->diff_lines == w->events && w->options->diff != DIFF_NO)
        return diag_fail(w->diag,
                         "%s: this is a diff; weigh each side before stackdiff, or give --no-diff "
                         "if its names end in numbers",
                         name);
    int unseen = unseen_slot(w);
    bool needs_events = unseen != NO_SLOT || w->options->mode;
    if (w->options->list || !needs_events)
        return true;
    if (w->folded_lines == w->events)
        return diag_fail(w->diag,
                         "%s: this is folded text, whose only field is weight; keep the others "
                         "with: perf script | stackcollapse --events | stackweight",
                         name);
    if (unseen == NO_SLOT)
        return true;
    struct buf present = {0};
    census_name_all(&w->census.fields, &present);
    diag_describe(w->diag,
                  "%s: no event has the field %.*s (a string needs quotes); the fields are: %s",
                  name, STR_ARG(w->slots.at[unseen].name), buf_cstr(&present));
    buf_free(&present);
    return false;
}

static bool report_left_out(struct weigher *w) {
    static const char *const reasons[] = {
        [OUTCOME_LACKS_FIELD] = "without the field ",
        [OUTCOME_NOT_A_NUMBER] = "with no number in ",
        [OUTCOME_DIVISION_BY_ZERO] = "for a division by zero",
    };
    for (size_t outcome = OUTCOME_LACKS_FIELD; outcome < COUNT_OF(reasons); outcome++) {
        const struct left_out *left = &w->left_out[outcome];
        if (!left->count)
            continue;
        struct str field = STR("");
        if (left->slot != NO_SLOT)
            field = w->slots.at[left->slot].name;
        else if (outcome == OUTCOME_NOT_A_NUMBER)
            field = STR("a string");
        if (!diag_loss(w->diag,
                       "%s:%" PRIu64 ": left out %" PRIu64
                       " event%s %s%.*s; --where chooses events, and --list shows them",
                       left->input_name, left->line, left->count, plural(left->count),
                       reasons[outcome], STR_ARG(field)))
            return false;
    }
    return true;
}

// Returns the unit that the weights are known to have, or NULL. The input's unit holds only while
// the weights are the input's.
static const char *own_unit(const struct weigher *w) {
    const struct mode *mode = w->options->mode;
    if (w->options->by)
        return NULL;
    if (mode && mode->unit)
        return mode->unit;
    return w->profile->header.unit;
}

bool weigher_unit(const struct weigher *w, const char **unit) {
    const struct weigh_options *o = w->options;
    const char *own = own_unit(w);
    *unit = o->unit ? o->unit : own;
    if (unit_scales(own) && unit_scales(o->unit) && !str_eq(str_of(own), str_of(o->unit)))
        return diag_fail(w->diag,
                         "%s: the weights are in %s, and --unit only names them; convert them too, "
                         "as in: --by 'weight / 1000' --unit us",
                         w->input_name, own);
    return true;
}

static bool settle_unit(struct weigher *w) {
    const char *unit;
    if (!weigher_unit(w, &unit))
        return false;
    if (unit == w->profile->header.unit)
        return true;
    free(w->profile->header.unit);
    w->profile->header.unit = NULL;
    return profile_header_set_unit(&w->profile->header, str_of(unit), "--unit", w->diag);
}

static const char *why_nothing_is_left(const struct weigher *w) {
    if (w->rejected)
        return "no event passes --where, and --list shows example values";
    for (size_t outcome = 0; outcome < COUNT_OF(w->left_out); outcome++)
        if (w->left_out[outcome].count)
            return "every event was left out; compare the options with the fields that --list "
                   "shows";
    return "record with -g or --call-graph dwarf, and see --list";
}

bool weigher_finish(struct weigher *w) {
    if (!check_input(w))
        return false;
    if (w->options->list)
        return true;
    if (w->options->mode && !w->options->mode->finish(w))
        return false;
    if (!profile_flush(w->profile) || !report_left_out(w) || !weigher_check_origin(w))
        return false;
    if (w->other_event.len && w->has_periods)
        diag_warn(w->diag,
                  "%s: added up the weights of different events, such as %s and %s; choose with "
                  "--where, or part them with --root event",
                  w->input_name, buf_cstr(&w->first_event), buf_cstr(&w->other_event));
    if (w->options->by || w->options->mode)
        w->profile->header.period = (struct sides){0}; // it was that of the input's weights
    if (w->written)
        return weigher_write_header(w);
    if (w->profile->rows.len)
        return settle_unit(w);
    if (w->outside_window && !w->rejected)
        return diag_fail(w->diag,
                         "%s: no stacks lie within --time; the first sample is at %.6f s, and "
                         "+SECONDS counts from there",
                         w->input_name, (double)w->window.origin / 1e9);
    return diag_fail(w->diag, "%s: no stacks are left; %s", w->input_name, why_nothing_is_left(w));
}
