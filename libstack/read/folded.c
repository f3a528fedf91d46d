// Folded text and events, read back.
#include "read/reader.h"

struct state {
    struct collector *collector;
    struct buf name, comm, fields;
    bool unit_written;
    uint64_t pairs; // lines that were taken as samples, and have two numbers
};

static bool sniff(struct str head) {
    size_t readable = 0, lines = 0;
    for (struct str line; sniff_line(&head, &line); lines++)
        readable += line_is_event(line) || line_is_folded(line);
    return readable * 10 > lines;
}

// Sets a numeric member. False if the value is not a whole number.
static bool set_integer(struct event *event, unsigned flag, int64_t *member, struct str text) {
    weight_t value;
    if (weight_parse_field(text, &value) != NUMBER_OK || value % WEIGHT_ONE ||
        weight_abs(value) / WEIGHT_ONE > INT64_MAX)
        return false;
    *member = (int64_t)(value / WEIGHT_ONE);
    event->has |= flag;
    return true;
}

// Returns what is wrong with a field, or NULL. `text` is the whole of it.
static const char *accept_field(struct state *s, struct event *event, const struct field *field,
                                struct str text) {
    if (str_is(field->key, "event")) {
        event->name = field_text(field, &s->name);
    } else if (str_is(field->key, "comm")) {
        event->comm = field_text(field, &s->comm);
        event->has |= HAS_COMM;
    } else if (str_is(field->key, "weight")) {
        event->has |= HAS_WEIGHT;
        if (weight_parse_field(field->value, &event->weight) != NUMBER_OK)
            return "the weight is not a number up to " WEIGHT_LIMIT_TEXT;
    } else if (str_is(field->key, "time")) {
        if (!set_integer(event, HAS_TIME, &event->time, field->value))
            return "the time is not a whole number of nanoseconds";
    } else if (!(str_is(field->key, "pid") &&
                 set_integer(event, HAS_PID, &event->pid, field->value)) &&
               !(str_is(field->key, "tid") &&
                 set_integer(event, HAS_TID, &event->tid, field->value)) &&
               !(str_is(field->key, "cpu") &&
                 set_integer(event, HAS_CPU, &event->cpu, field->value))) {
        buf_char(&s->fields, ' ');
        buf_add(&s->fields, str_trim(text));
    }
    return NULL;
}

static const char *parse_fields(struct state *s, struct str fields, struct event *event) {
    s->fields.len = 0;
    for (;;) {
        struct field field;
        struct str before = fields;
        enum field_status status = field_next(&fields, &field);
        event->fields = buf_str(&s->fields);
        if (status != FIELD_FOUND)
            return status == FIELD_END ? NULL : FIELD_DAMAGED_TEXT;
        const char *fault =
            accept_field(s, event, &field, str_upto(before, before.len - fields.len));
        if (fault)
            return fault;
    }
}

static bool accept_event(struct line_reader *reader, const struct stack_line *line) {
    struct state *s = reader->context;
    struct collector *c = s->collector;
    struct event event = {
        .stack = line->stack, .weight = line->weight, .has = line->is_event ? 0 : HAS_WEIGHT};
    const char *fault = parse_fields(s, line->fields, &event);
    if (s->name.failed || s->comm.failed || s->fields.failed)
        return false;
    if (fault)
        return damage_note(&reader->damage, line->number, fault);
    reader->damage.good++;
    s->pairs += line->has_before;

    if (c->events && c->profile->unit && !s->unit_written) {
        buf_printf(&c->events->buf, "# unit: %s\n", c->profile->unit);
        s->unit_written = true;
    }
    if (!event.stack.depth && !(event.has & HAS_WEIGHT))
        return collector_add_side(c, &event);
    return collector_add(c, collector_metric(c, event.name, STR("")), &event);
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    struct collector *c = ((struct state *)reader->context)->collector;
    const struct read_options *o = c->options;
    if (line->is_event || c->events || o->list || o->count || o->metric || o->from.given ||
        o->to.given)
        return accept_event(reader, line);
    c->taken++;
    return folded_accept(&c->diff, reader, line);
}

static bool pause_output(struct line_reader *reader) {
    return collector_pause(((struct state *)reader->context)->collector);
}

static void warn_of_naming(const struct input *in, const struct naming *naming) {
    if (naming->pid || naming->tid || naming->no_comm)
        diag_warn(in->diag,
                  "%s: these stacks are named already, so --pid, --tid and --no-comm do nothing; "
                  "give them with the profiler's output, or use stackweight --root",
                  in->name);
}

static bool read_lines(struct input *in, struct collector *c) {
    warn_of_naming(in, &c->options->naming);
    struct state state = {.collector = c, .unit_written = c->profile->unit != NULL};
    struct line_reader reader = {.profile = c->profile,
                                 .threads = c->options->threads,
                                 .ignores_unit = c->options->count,
                                 .never_diff = c->options->diff == DIFF_NO,
                                 .accept = accept_line,
                                 .pause = pause_output,
                                 .context = &state};
    bool ok = lines_read(&reader, in);
    buf_free(&state.name);
    buf_free(&state.comm);
    buf_free(&state.fields);
    folded_end_input(&c->diff, &reader);
    if (ok && state.pairs && state.pairs == reader.damage.good && !reader.declared_folded &&
        c->options->diff != DIFF_NO)
        return diag_fail(
            in->diag, "%s: " NO_SAMPLES_IN_DIFF ", or give --no-diff if its names end in numbers",
            in->name);
    return ok &&
           damage_report(&reader.damage,
                         "this is neither folded text nor events; name its format with --format");
}

const struct reader folded_reader = {"folded", sniff, read_lines};
