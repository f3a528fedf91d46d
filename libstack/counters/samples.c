#include "counters/samples.h"

#include <float.h>
#include <math.h>

void sampler_init(struct sampler *s, const struct input *in, const char *prefix) {
    *s = (struct sampler){.prefix = str_of(prefix), .diag = in->diag, .input_name = in->name};
}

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

// Rust's Debug format puts a string's own quotes inside.
static struct str without_quotes(struct str value) {
    if (!str_eat(&value, "\""))
        return value;
    if (!str_chop(&value, "\""))
        return value;
    if (str_eat(&value, "\\\""))
        str_chop(&value, "\\\"");
    return value;
}

// Returns whether text is a JSON number that is too short to be infinite.
static bool is_plain_number(struct str text) {
    if (!json_is_number(text) || text.len > DBL_MAX_10_EXP)
        return false;
    bool has_exponent = str_index(text, 'e') < text.len || str_index(text, 'E') < text.len;
    return !has_exponent;
}

bool counter_value(struct buf *out, struct str value) {
    value = str_trim(without_quotes(value));
    if (!is_plain_number(value))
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

// Returns how many bytes the character or escape at the start of a string's inside takes.
static size_t spelled_length(struct str text) {
    if (str_starts(text, "\\u"))
        return strlen("\\u0000");
    if (str_starts(text, "\\"))
        return strlen("\\n");
    return 1;
}

static bool eat_escaped_prefix(struct str *key, struct str prefix) {
    struct buf scratch = {0};
    struct str decoded = STR("");
    size_t length = 0;
    while (length < key->len && decoded.len < prefix.len) {
        length += spelled_length(str_from(*key, length));
        decoded = json_unescape(str_upto(*key, length), &scratch);
    }
    bool matches = str_eq(decoded, prefix);
    buf_free(&scratch);
    if (matches)
        *key = str_from(*key, length);
    return matches;
}

// Removes the prefix from a key, in which any of its characters may be escaped.
static bool eat_prefix(struct str *key, struct str prefix) {
    struct str start = str_upto(*key, prefix.len);
    if (str_index(start, '\\') < start.len)
        return eat_escaped_prefix(key, prefix);
    if (!str_eq(start, prefix))
        return false;
    *key = str_from(*key, prefix.len);
    return true;
}

void sampler_note_unusable(struct sampler *s, const struct trace_event *event) {
    if (!s->unusable)
        s->first_unusable_line = event->line;
    s->unusable++;
}

static bool take_arg(struct sampler *s, const struct trace_event *event, struct str key,
                     struct str value) {
    struct str name = key;
    if (eat_prefix(&name, s->prefix) && name.len) {
        size_t start = s->values.len;
        if (event->time.len && counter_value(&s->values, value)) {
            // `values` may yet move, so the value has only its length for now.
            struct counter_sample sample = {.name = name, .value.len = s->values.len - start};
            return vec_push(&s->samples, sample);
        }
        sampler_note_unusable(s, event);
    }
    if (s->other_args.len)
        buf_char(&s->other_args, ',');
    const char *opening_quote = key.ptr - 1;
    buf_add(&s->other_args, str_span(opening_quote, str_end(value)));
    return true;
}

static bool is_instant(const struct trace_event *event) {
    return event->phase == 'i' || event->phase == 'I' || event->phase == 'n';
}

bool sampler_take(struct sampler *s, const struct trace_event *event) {
    s->samples.len = 0;
    s->expected.len = 0;
    if (!is_instant(event))
        return true;
    s->other_args.len = 0;
    s->counter_events.len = 0;
    s->values.len = 0;
    struct json args = json_inside(event->args, '{');
    struct str key;
    struct str value;
    while (json_member(&args, &key, &value))
        if (!take_arg(s, event, key, value))
            return false;
    struct str values = buf_str(&s->values);
    vec_each (sample, &s->samples) {
        sample->value = str_upto(values, sample->value.len);
        values = str_from(values, sample->value.len);
        add_counter_event(&s->counter_events, event, sample);
    }
    s->expected = buf_str(&s->counter_events);
    return !s->values.failed && !s->other_args.failed && !s->counter_events.failed;
}

bool sampler_is_repeat(struct sampler *s, const struct trace_event *event) {
    if (event->phase != 'C' || !s->expected.len)
        return false;
    struct str next = str_split(&s->expected, '\0');
    return str_eq(next, event->raw);
}

bool sampler_finish(const struct sampler *s, const struct trace_summary *summary) {
    if (!summary->has_events)
        return diag_fail(s->diag, "%s: this JSON has no traceEvents; give a Chrome trace",
                         s->input_name);
    if (!s->unusable)
        return true;
    return diag_loss(s->diag,
                     "%s:%" PRIu64 ": left %" PRIu64 " counter value%s unconverted: each needs to "
                     "be a finite number, in an event with a ts",
                     s->input_name, s->first_unusable_line, s->unusable, plural(s->unusable));
}

void sampler_free(struct sampler *s) {
    vec_free(&s->samples);
    buf_free(&s->other_args);
    buf_free(&s->counter_events);
    buf_free(&s->values);
}
