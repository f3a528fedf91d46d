// --events: writes each weighed event by itself, with the fields that it came with.
#include "model/stack_writer.h"
#include "weigh/weigher.h"

// Returns the one name that all events of the result get, or NULL if they keep their own. Later
// tools take only one kind of event, and would leave out a part of what a mode has added up.
static const char *common_name(const struct weigh_options *o) {
    if (!o->mode)
        return NULL;
    bool has_one_start = o->first.len && !str_has(o->first, "|");
    if (has_one_start)
        return NULL;
    return o->mode->option + strlen("--");
}

static bool is_replaced(struct str key, const struct weighed_event *event) {
    if (str_is(key, "weight"))
        return true;
    return event->has_duration && (str_is(key, "time") || str_is(key, "duration"));
}

// Appends the fields that stay, each after a space and as it was written.
static void add_own_fields(struct buf *out, const struct weighed_event *event, bool is_renamed) {
    struct str rest = event->fields;
    struct str before = rest;
    struct field field;
    for (; field_next(&rest, &field) == FIELD_FOUND; before = rest) {
        if (is_replaced(field.key, event))
            continue;
        buf_char(out, ' ');
        if (is_renamed && str_is(field.key, "event"))
            buf_text(out, "from_");
        buf_add(out, str_trim(str_upto(before, before.len - rest.len)));
    }
}

static void add_number(struct buf *out, const char *key, weight_t number) {
    buf_printf(out, " %s=", key);
    weight_format(out, number);
}

// Returns the unit of weights that --by has made and --unit has not named. Without one, later tools
// would take them for a count of the event, or for a clock's nanoseconds.
static const char *unit_of_expression(const char *by) {
    struct str text = str_of(by);
    if (str_is(text, "1"))
        return "events";
    if (strpbrk(by, "\r\n"))
        return "weight";
    return by;
}

bool weigher_write_header(struct weigher *w) {
    const struct weigh_options *o = w->options;
    struct profile_header news = {0};
    if (!w->unit_is_written) {
        const char *unit;
        if (!weigher_unit(w, &unit))
            return false;
        if (!unit && o->by)
            unit = unit_of_expression(o->by);
        news.unit = (char *)unit;
        w->unit_is_written = unit != NULL;
    }
    bool keeps_weights = !o->by && !o->mode;
    if (keeps_weights && w->profile->header.period.after != w->written_period) {
        news.period = w->profile->header.period;
        w->written_period = news.period.after;
    }
    profile_header_format(&w->output->buf, &news, false);
    return true;
}

bool weigher_write_event(struct weigher *w, const struct weighed_event *event) {
    if (!weigher_write_header(w))
        return false;
    struct buf *out = &w->output->buf;
    if (event->stack.depth)
        stack_format(out, &w->profile->names, event->stack);
    else
        buf_text(out, NO_STACK_NAME);

    size_t tab = out->len;
    const char *name = common_name(w->options);
    if (name)
        buf_printf(out, " event=%s", name);
    add_own_fields(out, event, name != NULL);
    if (event->has_duration) {
        add_number(out, "time", event->start);
        add_number(out, "duration", event->duration);
    }
    add_number(out, "weight", event->weight);
    // Each field has a space before it, and the first of those becomes the tab.
    if (out->len > tab)
        out->ptr[tab] = '\t';
    buf_char(out, '\n');
    w->written++;
    return output_spill(w->output);
}
