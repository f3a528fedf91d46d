// What a trace's events say beside their names and times, as fields and as parts of frames.
#include "read/chrome/state.h"

enum { DEEPEST_ARGS = 4 };

// Rust's Debug format puts a string's own quotes inside.
static struct str arg_text(struct chrome *s, struct str value) {
    struct str text = json_text(value, &s->scratch);
    struct str inside = text;
    if (str_eat(&inside, "\"") && str_chop(&inside, "\""))
        return inside;
    return text;
}

// Returns whether we give events a field of this name ourselves.
static bool is_own_field(struct str key) {
    return str_is(key, "name") || str_is(key, "cat") || str_is(key, "duration");
}

// Nested objects give names such as data.url. s->key holds the name so far.
static void add_args(struct chrome *s, struct str object, int depth) {
    struct json members = json_inside(object, '{');
    size_t outer_length = s->key.len;
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value)) {
        if (outer_length)
            buf_char(&s->key, '.');
        else if (is_own_field(key))
            buf_text(&s->key, "arg_");
        buf_add(&s->key, json_unescape(key, &s->scratch));
        if (value.ptr[0] == '{' && depth < DEEPEST_ARGS)
            add_args(s, value, depth + 1);
        else
            field_add(&s->fields, buf_str(&s->key), arg_text(s, value));
        s->key.len = outer_length;
    }
}

const char *chrome_fields(struct chrome *s, const struct trace_event *event) {
    s->fields.len = 0;
    s->key.len = 0;
    if (event->name.len)
        field_add(&s->fields, STR("name"), json_text(event->name, &s->scratch));
    if (event->category.len)
        field_add(&s->fields, STR("cat"), json_text(event->category, &s->scratch));
    add_args(s, event->args, 1);
    if (s->fields.failed || s->key.failed)
        return NULL;
    // A mark keeps its fields as a C string.
    for (size_t i = 0; i < s->fields.len; i++)
        if (!s->fields.ptr[i])
            s->fields.ptr[i] = '?';
    return arena_copy(&s->texts, buf_str(&s->fields));
}

// The value at a path such as data.url, whose dots may also be part of a key. It may be empty.
static struct str find_arg(struct chrome *s, struct str object, struct str path) {
    struct json members = json_inside(object, '{');
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value)) {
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

static bool find_span_arg(struct chrome *s, const struct trace_event *event,
                          struct span_detail *detail) {
    const char *path = collector_reading(s->collector)->span_arg;
    if (!path)
        return true;
    struct str text = arg_text(s, find_arg(s, event->args, str_of(path)));
    if (!text.len)
        return true;
    s->spans.has_span_arg = true;
    detail->arg = intern_add(&s->spans.detail_texts, text);
    return detail->arg != NO_ID;
}

// tracing-chrome writes the place beside the args, not among them.
static bool find_place(struct chrome *s, const struct trace_event *event,
                       struct span_detail *detail) {
    if (!collector_needs_lines(s->collector))
        return true;
    struct str file = json_get(event->raw, ".file");
    if (!str_starts(file, "\""))
        return true;
    int64_t line;
    if (json_scaled(json_get(event->raw, ".line"), 0, &line) && line > 0)
        detail->line = (uint64_t)line;
    detail->file = intern_add(&s->spans.detail_texts, json_text(file, &s->scratch));
    return detail->file != NO_ID;
}

bool chrome_add_detail(struct chrome *s, const struct trace_event *event, struct mark *mark) {
    struct span_detail detail = {.arg = NO_ID, .file = NO_ID};
    if (!find_span_arg(s, event, &detail))
        return false;
    if (mark->kind != MARK_END && !find_place(s, event, &detail))
        return false;
    if (detail.arg == NO_ID && detail.file == NO_ID)
        return true;
    uint32_t id = intern_add(&s->spans.details, STR_OBJECT(detail));
    if (id >= LARGEST_MARK_DETAIL)
        return false; // Memory has run out by then.
    mark->detail = (id + 1) & LARGEST_MARK_DETAIL;
    return true;
}
