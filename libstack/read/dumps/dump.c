#include "read/dumps/dump.h"

#include <assert.h>

#include "read/line_loop.h"
#include "read/reader.h"
#include "symbol/tidy.h"

void dump_init(struct dump *d, struct input *in, struct collector *collector) {
    *d = (struct dump){.in = in, .collector = collector, .damage.in = in};
    collector_explain_empty(collector, "no thread has a stack; dump the threads again");
}

void dump_free(struct dump *d) {
    buf_free(&d->name);
    buf_free(&d->state);
    buf_free(&d->fields);
    vec_free(&d->frames);
    vec_free(&d->stack);
    buf_free(&d->scratch);
    intern_free(&d->symbols);
    intern_free(&d->tidy_names);
    vec_free(&d->tidy_ids);
}

bool dump_open(struct dump *d) {
    if (!dump_close(d))
        return false;
    d->thread.is_open = true;
    return true;
}

static bool build_stack(struct dump *d, struct event *event) {
    d->stack.len = 0;
    if (!collector_push_thread(d->collector, &d->stack, event))
        return false;
    ids_reverse(d->frames.at, d->frames.len);
    if (d->frames.len && !ids_append(&d->stack, d->frames.at, d->frames.len))
        return false;
    event->stack = stack_of(&d->stack);
    return true;
}

static bool add_sample(struct dump *d) {
    struct str state = buf_str(&d->state);
    if (state.len && collector_needs_fields(d->collector))
        field_add(&d->fields, STR("state"), state);
    if (d->name.failed || d->state.failed || d->fields.failed)
        return false;

    struct event event = d->shared;
    event.fields = buf_str(&d->fields);
    event.comm = buf_str(&d->name);
    if (event.comm.len)
        event.has |= HAS_COMM;
    event.tid = d->thread.tid;
    if (d->thread.has_tid)
        event.has |= HAS_TID;
    if (!build_stack(d, &event))
        return false;

    // Each state is a metric, so that --list counts them and --metric chooses one.
    struct metric_spec spec = {
        .name = state, .unit = STR("samples"), .role = METRIC_ALWAYS, .is_sampled = true};
    d->damage.good++;
    return collector_add(d->collector, collector_metric(d->collector, &spec), &event);
}

bool dump_close(struct dump *d) {
    bool is_sample = d->thread.depth && !d->thread.is_damaged;
    if (is_sample && !add_sample(d))
        return false;
    d->thread = (struct dump_thread){0};
    d->name.len = 0;
    d->state.len = 0;
    d->fields.len = 0;
    d->frames.len = 0;
    return true;
}

bool dump_finish(struct dump *d, const char *cure) {
    bool may_be_cut = d->in->line_cut && d->thread.depth && !d->thread.is_damaged;
    if (may_be_cut && !diag_loss(d->in->diag,
                                 "%s:%" PRIu64 ": the last line has no end, so the last stack may "
                                 "be cut short; copy the whole dump",
                                 d->in->name, d->in->line))
        return false;
    if (!dump_close(d) || !damage_report(&d->damage, cure))
        return false;
    if (!d->damage.good && d->in->line)
        return diag_fail(d->in->diag, "%s: no thread has a stack; %s", d->in->name, cure);
    return true;
}

void dump_set_tid(struct dump *d, struct str text) {
    uint64_t id = 0;
    if (str_starts(text, "0x"))
        d->thread.has_tid = str_to_hex(text, &id);
    else
        d->thread.has_tid = str_to_u64(text, &id);
    d->thread.tid = (int64_t)id;
}

void dump_set_pid(struct dump *d, struct str text) {
    if (str_to_i64(text, &d->shared.pid))
        d->shared.has |= HAS_PID;
}

bool dump_push(struct dump *d, const struct frame *frame) {
    assert(d->thread.is_open);
    if (d->thread.has_stray && !dump_spoil(d, "a line among this thread's frames is unreadable"))
        return false;
    if (d->thread.is_damaged)
        return true;
    d->thread.depth++;
    if (d->thread.depth > MAX_DEPTH)
        return refuse_line(d->in, TOO_DEEP_TEXT);
    return collector_push(d->collector, &d->frames, frame);
}

// Tidying is slow, so it is done once for each symbol.
static bool tidy(struct dump *d, struct str *symbol) {
    uint32_t id = intern_add(&d->symbols, *symbol);
    if (id == NO_ID)
        return false;
    if (id == d->tidy_ids.len) {
        // A symbol's version follows an "@", which otherwise only marks a stub.
        struct str bare = *symbol;
        if (!str_ends(bare, "@plt"))
            bare = str_upto(bare, str_index(bare, '@'));
        d->scratch.len = 0;
        symbol_tidy(&d->scratch, bare);
        uint32_t name = intern_add(&d->tidy_names, buf_str(&d->scratch));
        if (d->scratch.failed || name == NO_ID || !vec_push(&d->tidy_ids, name))
            return false;
    }
    *symbol = intern_key(&d->tidy_names, d->tidy_ids.at[id]);
    return true;
}

bool dump_push_native(struct dump *d, struct frame frame) {
    if (!frame.function.len)
        return dump_push(d, &frame);
    // A known function's address would only make its frames differ.
    frame.address = 0;
    frame.flags &= ~(unsigned)FRAME_HAS_ADDRESS;
    return tidy(d, &frame.function) && dump_push(d, &frame);
}

bool dump_push_gap(struct dump *d) {
    return dump_push(d, &(struct frame){.function = STR(TRUNCATED_NAME)});
}

bool dump_spoil(struct dump *d, const char *fault) {
    if (d->thread.is_damaged)
        return true;
    d->thread.is_open = true;
    d->thread.is_damaged = true;
    return damage_note(&d->damage, d->in->line, fault);
}

bool dump_expect_number(struct dump *d, struct str digits) {
    uint64_t number;
    if (d->thread.is_open && str_to_u64(digits, &number) && number == d->thread.depth)
        return true;
    return dump_spoil(d, "the line before this frame is missing or unreadable");
}

bool dump_parse_place(struct str text, struct frame *frame) {
    if (!str_chop_line_number(&text, &frame->line))
        return false;
    frame->file = text;
    return true;
}
