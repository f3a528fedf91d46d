#include "model/event.h"

static bool is_bare_value_byte(char c) {
    return !is_blank(c) && c != '"';
}

static bool is_key_byte(char c) {
    return is_bare_value_byte(c) && c != '=' && c != ';';
}

static void add_escaped(struct buf *out, char c) {
    if (is_one_of(c, "\"\\\t\n"))
        buf_char(out, '\\');
    if (c == '\t')
        buf_char(out, 't');
    else if (c == '\n')
        buf_char(out, 'n');
    else
        buf_char(out, c);
}

static void add_value(struct buf *out, struct str value) {
    if (str_all(value, is_bare_value_byte)) {
        buf_add(out, value);
        return;
    }
    buf_char(out, '"');
    for (size_t i = 0; i < value.len; i++)
        add_escaped(out, value.ptr[i]);
    buf_char(out, '"');
}

static bool is_reserved(struct str key) {
    static const char *const reserved[] = {"event", "time", "pid", "tid", "cpu", "comm", "weight"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (str_is(key, reserved[i]))
            return true;
    return false;
}

static void add_key(struct buf *fields, struct str key) {
    buf_char(fields, ' ');
    if (!key.len || is_reserved(key))
        buf_text(fields, "arg_");
    for (size_t i = 0; i < key.len; i++) {
        if (is_key_byte(key.ptr[i]))
            buf_char(fields, key.ptr[i]);
        else
            buf_char(fields, '_');
    }
    buf_char(fields, '=');
}

void field_add(struct buf *fields, struct str key, struct str value) {
    add_key(fields, key);
    add_value(fields, value);
}

void field_add_number(struct buf *fields, struct str key, weight_t value) {
    add_key(fields, key);
    weight_format(fields, value);
}

static void add_integer(struct buf *out, bool present, const char *key, int64_t value) {
    if (!present)
        return;
    buf_text(out, key);
    buf_i64(out, value);
}

void event_writer_free(struct event_writer *writer) {
    for (size_t i = 0; i < COUNT_OF(writer->by_thread); i++)
        stack_writer_free(&writer->by_thread[i]);
}

void event_format(struct event_writer *writer, struct buf *out, const struct intern *names,
                  const struct event *event) {
    size_t thread = (uint64_t)event->tid % COUNT_OF(writer->by_thread);
    stack_write(&writer->by_thread[thread], out, names, event->stack);
    size_t tab = out->len;
    if (event->name.len) {
        buf_text(out, " event=");
        add_value(out, event->name);
    }
    add_integer(out, event->has & HAS_TIME, " time=", event->time);
    add_integer(out, event->has & HAS_PID, " pid=", event->pid);
    add_integer(out, event->has & HAS_TID, " tid=", event->tid);
    add_integer(out, event->has & HAS_CPU, " cpu=", event->cpu);
    if (event->has & HAS_COMM) {
        buf_text(out, " comm=");
        add_value(out, event->comm);
    }
    if (event->has & HAS_WEIGHT) {
        buf_text(out, " weight=");
        weight_format(out, event->weight);
    }
    buf_add(out, event->fields);
    // Each field has a space before it, and the first of those becomes the tab.
    if (out->len > tab)
        out->ptr[tab] = '\t';
    buf_char(out, '\n');
}

static enum field_status take_quoted(struct str *fields, struct field *field) {
    for (size_t i = 1; i < fields->len; i++) {
        if (fields->ptr[i] == '\\') {
            field->escaped = true;
            i++;
        } else if (fields->ptr[i] == '"') {
            field->value = (struct str){fields->ptr + 1, i - 1};
            *fields = str_from(*fields, i + 1);
            return FIELD_FOUND;
        }
    }
    return FIELD_DAMAGED;
}

// Any control byte counts as a blank between fields, because that takes only one comparison.
static bool is_separator(char c) {
    return (uint8_t)c <= ' ';
}

// This is the inner loop of every tool that reads events, so it walks pointers.
enum field_status field_next(struct str *fields, struct field *field) {
    const char *at = fields->ptr;
    const char *end = str_end(*fields);
    while (at < end && is_separator(*at))
        at++;
    if (at == end)
        return FIELD_END;

    const char *key = at;
    while (at < end && *at != '=' && !is_separator(*at))
        at++;
    if (at == key || at == end || *at != '=')
        return FIELD_DAMAGED;
    *field = (struct field){.key = str_span(key, at)};
    at++;

    const char *value = at;
    *fields = str_span(value, end);
    if (at < end && *at == '"')
        return take_quoted(fields, field);
    while (at < end && *at != ' ' && *at != '\t')
        at++;
    field->value = str_span(value, at);
    *fields = str_span(at, end);
    return FIELD_FOUND;
}

bool event_find_integer(const struct event *event, const char *key, int64_t *value) {
    struct str rest = event->fields;
    struct field field;
    while (field_next(&rest, &field) == FIELD_FOUND)
        if (str_is(field.key, key))
            return str_to_i64(field.value, value);
    return false;
}

// Returns the byte that a backslash and `c` stand for, or NUL if that is no escape.
static char unescape(char c) {
    if (c == 't')
        return '\t';
    if (c == 'n')
        return '\n';
    if (c == '"' || c == '\\')
        return c;
    return '\0';
}

struct str field_text(const struct field *field, struct buf *scratch) {
    if (!field->escaped)
        return field->value;
    scratch->len = 0;
    for (size_t i = 0; i < field->value.len; i++) {
        char c = field->value.ptr[i];
        char meant = unescape(str_at(field->value, i + 1));
        if (c == '\\' && meant) {
            c = meant;
            i++;
        }
        buf_char(scratch, c);
    }
    return buf_str(scratch);
}
