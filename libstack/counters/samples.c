#include "counters/samples.h"

#include <float.h>
#include <math.h>

static bool is_decimal_byte(char c) {
    return is_digit(c) || is_one_of(c, "+-.eE");
}

// For spellings that JSON lacks, such as +5 and .5, and for exponents that may be too large.
static bool add_respelled(struct buf *out, struct str text) {
    size_t start = out->len;
    buf_add(out, text);
    const char *digits = str_from(str_of(buf_cstr(out)), start).ptr;
    char *end;
    double number = strtod(digits, &end);
    bool finite = str_all(text, is_decimal_byte) && !*end && isfinite(number);
    if (finite && json_is_number(text))
        return true;
    out->len = start;
    if (finite)
        buf_printf(out, "%.*g", DBL_DIG, number);
    return finite;
}

bool counter_value(struct buf *out, struct str value) {
    // Rust's Debug format puts a string's own quotes inside.
    if (str_eat(&value, "\"") && str_chop(&value, "\"") && str_eat(&value, "\\\""))
        str_chop(&value, "\\\"");
    value = str_trim(value);
    if (!json_is_number(value) || value.len > DBL_MAX_10_EXP || str_index(value, 'e') < value.len ||
        str_index(value, 'E') < value.len)
        return add_respelled(out, value);
    buf_add(out, value);
    return true;
}

static void add_member(struct buf *out, const char *key, struct str value) {
    if (!value.len)
        return;
    buf_text(out, key);
    buf_add(out, value);
}

static void add_counter_event(struct buf *out, const struct trace_event *event,
                              const struct counter_sample *sample) {
    add_member(out, "{\"name\":\"", sample->name);
    add_member(out, "\",\"ph\":\"C\",\"ts\":", event->time);
    add_member(out, ",\"pid\":", event->pid);
    add_member(out, ",\"tid\":", event->tid);
    add_member(out, ",\"args\":{\"", sample->name);
    add_member(out, "\":", sample->value);
    buf_add(out, STR("}}\0"));
}

// Removes the prefix from a key, in which any of its characters may be escaped.
static bool eat_prefix(struct sampler *s, struct str *key) {
    size_t length = s->prefix.len;
    if (str_index(str_upto(*key, length), '\\') < MIN(length, key->len)) {
        struct buf scratch = {0};
        for (length = 0; length < key->len &&
                         json_unescape(str_upto(*key, length), &scratch).len < s->prefix.len;)
            length += key->ptr[length] != '\\'          ? 1
                      : str_at(*key, length + 1) == 'u' ? strlen("\\u0000")
                                                        : 2;
        bool matches = str_eq(json_unescape(str_upto(*key, length), &scratch), s->prefix);
        buf_free(&scratch);
        if (!matches)
            return false;
    } else if (!str_eq(str_upto(*key, length), s->prefix)) {
        return false;
    }
    *key = str_from(*key, length);
    return key->len > 0;
}

static bool take_arg(struct sampler *s, const struct trace_event *event, struct str key,
                     struct str value) {
    struct str name = key;
    size_t start = s->texts.len;
    if (eat_prefix(s, &name)) {
        if (event->time.len && counter_value(&s->texts, value))
            return vec_push(&s->samples,
                            (struct counter_sample){name, {NULL, s->texts.len - start}});
        if (!s->unusable++)
            s->first_unusable_line = event->line;
    }
    if (s->other_args.len)
        buf_char(&s->other_args, ',');
    buf_add(&s->other_args, str_span(key.ptr - 1, str_end(value)));
    return true;
}

bool sampler_take(struct sampler *s, const struct trace_event *event) {
    s->samples.len = s->expected.len = 0;
    if (event->phase != 'i' && event->phase != 'I' && event->phase != 'n')
        return true;
    s->other_args.len = s->counter_events.len = s->texts.len = 0;
    struct json args = json_inside(event->args, '{');
    for (struct str key, value; json_member(&args, &key, &value);)
        if (!take_arg(s, event, key, value))
            return false;
    struct str values = buf_str(&s->texts);
    vec_each (sample, &s->samples) {
        sample->value = str_upto(values, sample->value.len);
        values = str_from(values, sample->value.len);
        add_counter_event(&s->counter_events, event, sample);
    }
    s->expected = buf_str(&s->counter_events);
    return !s->texts.failed && !s->other_args.failed && !s->counter_events.failed;
}

bool sampler_is_repeat(struct sampler *s, const struct trace_event *event) {
    return event->phase == 'C' && s->expected.len &&
           str_eq(str_split(&s->expected, '\0'), event->raw);
}

bool sampler_finish(const struct sampler *s, const struct trace_summary *summary) {
    if (!summary->has_events)
        return diag_fail(s->diag, "%s: this JSON has no traceEvents; give a Chrome trace",
                         s->input_name);
    return !s->unusable ||
           diag_loss(s->diag,
                     "%s:%" PRIu64 ": left %" PRIu64 " counter value%s unconverted: each needs to "
                     "be a finite number, in an event with a ts",
                     s->input_name, s->first_unusable_line, s->unusable, plural(s->unusable));
}

void sampler_free(struct sampler *s) {
    vec_free(&s->samples);
    buf_free(&s->other_args);
    buf_free(&s->counter_events);
    buf_free(&s->texts);
}
