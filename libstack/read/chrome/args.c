// The args of a trace's events, as fields and as parts of names.
#include "read/chrome/state.h"

enum { DEEPEST_ARGS = 4 };

// Rust's Debug format puts a string's own quotes inside.
static struct str arg_text(struct chrome *s, struct str value) {
    struct str text = json_text(value, &s->scratch);
    if (text.len > 1 && text.ptr[0] == '"' && str_last(text) == '"')
        return (struct str){text.ptr + 1, text.len - 2};
    return text;
}

// Nested objects give names such as data.url. s->key holds the name so far.
static void add_args(struct chrome *s, struct str object, int depth) {
    struct json members = json_inside(object, '{');
    size_t length = s->key.len;
    for (struct str key, value; json_member(&members, &key, &value); s->key.len = length) {
        if (length)
            buf_char(&s->key, '.');
        else if (str_is(key, "name") || str_is(key, "cat") || str_is(key, "duration"))
            buf_text(&s->key, "arg_");
        buf_add(&s->key, json_unescape(key, &s->scratch));
        if (value.ptr[0] == '{' && depth < DEEPEST_ARGS)
            add_args(s, value, depth + 1);
        else
            field_add(&s->fields, buf_str(&s->key), arg_text(s, value));
    }
}

const char *chrome_fields(struct chrome *s, const struct trace_event *event) {
    s->fields.len = s->key.len = 0;
    if (event->name.len)
        field_add(&s->fields, STR("name"), json_text(event->name, &s->scratch));
    if (event->category.len)
        field_add(&s->fields, STR("cat"), json_text(event->category, &s->scratch));
    add_args(s, event->args, 1);
    for (size_t i = 0; i < s->fields.len; i++)
        if (!s->fields.ptr[i])
            s->fields.ptr[i] = '?';
    return s->fields.failed || s->key.failed ? NULL : arena_copy(&s->texts, buf_str(&s->fields));
}

// The value at a path such as data.url, whose dots may also be part of a key. It may be empty.
static struct str find_arg(struct chrome *s, struct str object, struct str path) {
    struct json members = json_inside(object, '{');
    for (struct str key, value; json_member(&members, &key, &value);) {
        key = json_unescape(key, &s->scratch);
        if (str_eq(key, path))
            return value;
        if (str_at(path, key.len) != '.' || !str_eq(key, str_upto(path, key.len)))
            continue;
        struct str inner = find_arg(s, value, str_from(path, key.len + 1));
        if (inner.len)
            return inner;
    }
    return STR("");
}

bool chrome_span_arg(struct chrome *s, const struct trace_event *event, struct mark *mark) {
    struct str value = find_arg(s, event->args, str_of(collector_reading(s->collector)->span_arg));
    struct str text = arg_text(s, value);
    if (!text.len)
        return true;
    uint32_t id = intern_add(&s->spans.arg_values, text);
    if (id >= LARGEST_MARK_ARG)
        return false; // memory has run out by then
    mark->arg = (id + 1) & LARGEST_MARK_ARG;
    return true;
}
