#include "base/line_ends.h"

enum {
    COMM_WIDTH = 16,    // perf's column for the process name
    HEADER_WIDTH = 256, // a sample's time lies within so many bytes of its start
    TIME_DECIMALS = 6,  // or more
};

static bool is_line_byte(char c) {
    return c != '\r' && c != '\n';
}

// Whether the text starts like the header of a perf sample, with a time such as " 12.345678:".
static bool is_perf_header(struct str text) {
    text = str_upto(text, HEADER_WIDTH);
    text = str_upto(text, str_index(text, '\t'));
    while (text.len) {
        struct str word = str_split(&text, ' ');
        struct str seconds = str_take(&word, is_digit);
        if (!seconds.len || !str_eat(&word, "."))
            continue;
        struct str decimals = str_take(&word, is_digit);
        if (decimals.len >= TIME_DECIMALS && str_is(word, ":"))
            return true;
    }
    return false;
}

// Whether a carriage return between these texts is in the name that starts a perf sample.
static bool is_in_comm(struct str before, struct str after) {
    if (before.len >= COMM_WIDTH || !str_trim(before).len)
        return false;
    if (str_starts(before, "#") || str_starts(before, "\t"))
        return false;
    // The rest of the name may hold more carriage returns.
    struct str line = str_upto(after, HEADER_WIDTH);
    line = str_upto(line, str_index(line, '\n'));
    size_t name_left = MIN(line.len, COMM_WIDTH - 1 - before.len);
    return is_perf_header(str_upto(line, name_left + str_index(str_from(line, name_left), '\r')));
}

// Whether it is in a tracepoint's fields, as in `next_comm=`: no line of perf's can start after it.
static bool is_in_payload(struct str before, struct str after) {
    if (!is_perf_header(before))
        return false;
    after = str_upto(after, HEADER_WIDTH);
    struct str next = str_take(&after, is_line_byte);
    bool is_indented = str_starts(next, "\t") || str_starts(next, "  ");
    if (!next.len || is_indented || str_starts(next, "#"))
        return false;
    return !is_perf_header(next);
}

// The index of the quote that closes a value, or the text's length if its line has none.
static size_t closing_quote(struct str value) {
    for (size_t i = 0; i < value.len && value.ptr[i] != '\n'; i++) {
        if (value.ptr[i] == '"')
            return i;
        if (value.ptr[i] == '\\' && str_at(value, i + 1) != '\n')
            i++;
    }
    return value.len;
}

// Whether it is in a quoted value among the fields that follow an event's tab.
static bool is_in_quotes(struct str before, struct str after) {
    struct str fields = str_from(before, str_index(before, '\t'));
    for (;;) {
        size_t opening = str_find(fields, "=\"");
        if (opening == fields.len)
            return false;
        fields = str_from(fields, opening + strlen("=\""));
        size_t closing = closing_quote(fields);
        if (closing == fields.len)
            return closing_quote(after) < after.len;
        fields = str_from(fields, closing);
    }
}

// Whether the carriage return at this index, which no newline follows, ends a line.
static bool ends_line(struct str text, size_t at) {
    struct str before = str_from(str_upto(text, at), at - MIN(at, LINE_END_CONTEXT));
    const char *newline = memrchr(before.ptr, '\n', before.len);
    if (newline)
        before = str_span(newline + 1, str_end(before));
    struct str after = str_upto(str_from(text, at + 1), LINE_END_CONTEXT);
    // Text that was converted to CRLF twice.
    if (str_starts(after, "\r\n"))
        return false;
    return !is_in_quotes(before, after) && !is_in_comm(before, after) &&
           !is_in_payload(before, after);
}

// The number of leading bytes whose meaning no further text can change.
static size_t settled_length(struct str text) {
    size_t far_from_end = text.len - MIN(text.len, LINE_END_CONTEXT);
    const char *newline = memrchr(text.ptr + far_from_end, '\n', text.len - far_from_end);
    if (!newline)
        return far_from_end;
    return (size_t)(newline - text.ptr);
}

void line_ends_unify(char *text, size_t length, bool complete) {
    struct str whole = {text, length};
    size_t at = str_index(whole, '\r');
    if (at == length)
        return;
    size_t settled = complete ? length : settled_length(whole);
    while (at < settled) {
        if (str_at(whole, at + 1) != '\n' && ends_line(whole, at))
            text[at] = '\n';
        at += 1 + str_index(str_from(whole, at + 1), '\r');
    }
}
