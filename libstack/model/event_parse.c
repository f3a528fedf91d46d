#include "model/event_parse.h"

// Sets a numeric member and its flag. Returns false if the text is not a whole number.
static bool set_integer(struct event *event, unsigned flag, int64_t *member, struct str text) {
    // Nearly all are plain decimals, which need no 128-bit division.
    uint64_t plain;
    if (str_to_u64(text, &plain) && plain <= INT64_MAX) {
        *member = (int64_t)plain;
    } else {
        weight_t value;
        if (weight_parse_field(text, &value) != NUMBER_OK || value % WEIGHT_ONE != 0)
            return false;
        if (weight_abs(value) / WEIGHT_ONE > INT64_MAX)
            return false;
        *member = (int64_t)(value / WEIGHT_ONE);
    }
    event->has |= flag;
    return true;
}

// Returns whether the field is a pid, tid or cpu with a number, and has been stored as that.
static bool accept_id(struct event *event, const struct field *field) {
    if (str_is(field->key, "pid"))
        return set_integer(event, HAS_PID, &event->pid, field->value);
    if (str_is(field->key, "tid"))
        return set_integer(event, HAS_TID, &event->tid, field->value);
    if (str_is(field->key, "cpu"))
        return set_integer(event, HAS_CPU, &event->cpu, field->value);
    return false;
}

// Returns what is wrong with a field, or NULL. `text` is the whole of it, as it was written.
static const char *accept_field(struct event_parser *parser, struct event *event,
                                const struct field *field, struct str text) {
    if (str_is(field->key, "event")) {
        event->name = field_text(field, &parser->name);
    } else if (str_is(field->key, "comm")) {
        event->comm = field_text(field, &parser->comm);
        event->has |= HAS_COMM;
    } else if (str_is(field->key, "weight")) {
        event->has |= HAS_WEIGHT;
        if (weight_parse_field(field->value, &event->weight) != NUMBER_OK)
            return "the weight is not a number up to " WEIGHT_LIMIT_TEXT;
    } else if (str_is(field->key, "time")) {
        if (!set_integer(event, HAS_TIME, &event->time, field->value))
            return "the time is not a whole number of nanoseconds";
    } else if (!accept_id(event, field)) {
        buf_char(&parser->fields, ' ');
        buf_add(&parser->fields, str_trim(text));
    }
    return NULL;
}

static const char *accept_fields(struct event_parser *parser, struct event *event,
                                 struct str fields) {
    for (;;) {
        struct str before = fields;
        struct field field;
        enum field_status status = field_next(&fields, &field);
        if (status == FIELD_END)
            return NULL;
        if (status == FIELD_DAMAGED)
            return FIELD_DAMAGED_TEXT;
        struct str text = str_upto(before, before.len - fields.len);
        const char *fault = accept_field(parser, event, &field, text);
        if (fault)
            return fault;
    }
}

// Removes a key with its '=', a value without quotes, and the space after it, if they come next.
ALWAYS_INLINE bool take_word(struct str *fields, const char *key, struct str *value) {
    struct str rest = *fields;
    if (!str_eat(&rest, key) || str_at(rest, 0) == '"')
        return false;
    size_t length = 0;
    while (length < rest.len && (uint8_t)rest.ptr[length] > ' ')
        length++;
    if (length == rest.len || rest.ptr[length] != ' ')
        return false;
    *value = str_upto(rest, length);
    *fields = str_from(rest, length + 1);
    return true;
}

// Does the same for a value of plain digits, which may also end the text.
ALWAYS_INLINE bool take_digits(struct str *fields, const char *key, int64_t *value) {
    enum { MOST_DIGITS = 19 }; // which fit 64 bits
    struct str rest = *fields;
    if (!str_eat(&rest, key))
        return false;
    size_t limit = MIN(rest.len, MOST_DIGITS);
    size_t length = 0;
    uint64_t number = 0;
    for (; length < limit && is_digit(rest.ptr[length]); length++)
        number = 10 * number + (uint64_t)(rest.ptr[length] - '0');
    bool is_whole = length == rest.len || rest.ptr[length] == ' ';
    if (!length || !is_whole || number > INT64_MAX)
        return false;
    *value = (int64_t)number;
    *fields = str_from(rest, length + 1);
    return true;
}

// Takes the leading fields that are as event_format writes them, in one pass and without the
// search for a key that accept_fields needs. Returns the others.
static struct str accept_usual_fields(struct event *event, struct str fields) {
    take_word(&fields, "event=", &event->name);
    if (take_digits(&fields, "time=", &event->time))
        event->has |= HAS_TIME;
    if (take_digits(&fields, "pid=", &event->pid))
        event->has |= HAS_PID;
    if (take_digits(&fields, "tid=", &event->tid))
        event->has |= HAS_TID;
    if (take_digits(&fields, "cpu=", &event->cpu))
        event->has |= HAS_CPU;
    if (take_word(&fields, "comm=", &event->comm))
        event->has |= HAS_COMM;
    int64_t weight;
    if (take_digits(&fields, "weight=", &weight)) {
        event->weight = weight * WEIGHT_ONE;
        event->has |= HAS_WEIGHT;
    }
    return fields;
}

bool event_parse(struct event_parser *parser, const struct stack_line *line, struct event *event,
                 const char **fault) {
    *event = (struct event){.stack = line->stack};
    if (!line->is_event) {
        event->weight = line->weight;
        event->has = HAS_WEIGHT;
    }
    parser->fields.len = 0;
    *fault = accept_fields(parser, event, accept_usual_fields(event, line->fields));
    event->fields = buf_str(&parser->fields);
    return !parser->name.failed && !parser->comm.failed && !parser->fields.failed;
}

void event_parser_free(struct event_parser *parser) {
    buf_free(&parser->name);
    buf_free(&parser->comm);
    buf_free(&parser->fields);
}
