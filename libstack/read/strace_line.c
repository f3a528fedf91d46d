#include "read/strace_line.h"

#include "symbol/tidy.h"

enum { MOST_CLOCK_PARTS = 3, CLOCK_BASE = 60 };

#define ADDRESS_MARK " [0x"
#define RESULT_MARK " = "

// Parses seconds, or HH:MM:SS, with any fraction.
static bool parse_clock(struct str word, int64_t *ns) {
    if (!is_digit(str_at(word, 0)))
        return false;
    if (!str_has(word, ":") && !str_has(word, "."))
        return false; // a thread id
    weight_t total = 0;
    for (int parts = 0; word.len; parts++) {
        weight_t part;
        if (parts == MOST_CLOCK_PARTS)
            return false;
        if (weight_parse(str_split(&word, ':'), &part) != NUMBER_OK)
            return false;
        total = total * CLOCK_BASE + part;
    }
    *ns = (int64_t)total; // weights are in billionths
    return total >= 0 && total < INT64_MAX / 2;
}

// Removes "123", or with -Y "123<a name>".
static bool take_thread(struct str *line, struct event *event) {
    struct str rest = *line;
    struct str digits = str_take(&rest, is_digit);
    if (str_starts(rest, "<"))
        str_split(&rest, '>'); // one in the name is escaped
    if (rest.len && !is_one_of(rest.ptr[0], " \t]"))
        return false;
    if (!str_to_i64(digits, &event->tid))
        return false;
    event->has |= HAS_TID;
    *line = rest;
    return true;
}

// Removes one of the columns of -f, -t, -r, -n and -i, if the line starts with one.
static bool take_column(struct str *line, struct event *event) {
    if (str_eat(line, "[")) {
        if (str_eat(line, "pid ")) {
            *line = str_trim(*line);
            take_thread(line, event);
        }
        str_split(line, ']');
        return true;
    }
    if (str_starts(*line, "(+")) {
        str_split(line, ')');
        return true;
    }
    struct str rest = *line;
    if (parse_clock(str_word(&rest), &event->time)) {
        event->has |= HAS_TIME;
        *line = rest;
        return true;
    }
    return take_thread(line, event);
}

// Classifies a line by what follows the call's name.
static enum strace_kind classify(const struct strace_line *call, struct str rest, bool is_resumed) {
    if (str_starts(rest, "+++") || str_starts(rest, "---") || str_is(call->event.name, "strace"))
        return STRACE_NOTICE;
    if (!call->event.name.len)
        return STRACE_UNREADABLE;
    if (!str_starts(rest, is_resumed ? " resumed>" : "("))
        return STRACE_UNREADABLE;
    if (str_ends(rest, "<unfinished ...>") || str_ends(rest, "<detached ...>"))
        return STRACE_UNFINISHED;
    if (!call->result.len)
        return STRACE_UNREADABLE;
    return is_resumed ? STRACE_RESUMED : STRACE_CALL;
}

struct strace_line strace_parse_line(struct str line) {
    struct strace_line call = {0};
    line = str_trim(line);
    while (take_column(&line, &call.event))
        line = str_trim(line);
    bool is_resumed = str_eat(&line, "<... ");
    call.event.name = str_take(&line, is_word);
    call.result = str_from(line, str_find_last(line, RESULT_MARK) + strlen(RESULT_MARK));
    call.kind = classify(&call, line, is_resumed);
    return call;
}

// Parses the "<0.000012>" of -T.
static bool parse_duration(struct str word, weight_t *ns) {
    if (!str_eat(&word, "<") || !str_chop(&word, ">"))
        return false;
    if (weight_parse(word, ns) != NUMBER_OK)
        return false;
    return *ns >= 0 && *ns < INT64_MAX;
}

// A result is like "-1 EBADF (Bad file descriptor) <0.000012>".
void strace_add_result(struct buf *fields, struct str result) {
    struct str rest = result;
    struct str value = str_word(&rest);
    value = str_upto(value, str_index(value, '<')); // -y adds a descriptor's path
    weight_t number;
    if (weight_parse_field(value, &number) == NUMBER_OK)
        field_add_number(fields, STR("ret"), number);
    struct str error = str_word(&rest);
    if (str_starts(error, "E"))
        field_add(fields, STR("errno"), error);
    weight_t ns;
    if (parse_duration(str_word_back(&result), &ns))
        field_add_number(fields, STR("duration"), ns * WEIGHT_ONE);
}

struct native_frame strace_parse_frame(struct str text) {
    size_t mark = str_find_last(text, ADDRESS_MARK);
    struct str address = str_from(text, mark + strlen(ADDRESS_MARK));
    struct native_frame frame = {.address = str_take(&address, is_hex),
                                 .object = STR(UNKNOWN_NAME),
                                 .symbol = STR(UNKNOWN_NAME)};
    struct str place = str_upto(text, mark);
    if (str_last(place) != ')')
        return frame;
    size_t open = str_find_opening(place);
    if (open == place.len)
        return frame;
    frame.object = str_upto(place, open);
    struct str symbol = str_from(place, open + 1);
    str_chop(&symbol, ")");
    symbol = symbol_without_offset(symbol);
    if (symbol.len)
        frame.symbol = symbol;
    return frame;
}

// The phrases of libdw are too many to list, but none is a path or has a symbol.
bool strace_is_unwinder_error(struct str text) {
    struct str phrase = str_upto(text, str_find_last(text, ADDRESS_MARK));
    return !is_one_of(str_at(phrase, 0), "/[") && str_last(phrase) != ')';
}

bool strace_lacks_only_newline(struct str line) {
    struct str text = str_trim(line);
    if (!text.len)
        return !str_is(line, " "); // how a frame starts
    if (!str_eat(&text, "> "))
        return str_ends(text, " +++") || str_ends(text, " ---") || str_ends(text, " detached");
    if (str_last(text) == ']')
        return str_has(text, ADDRESS_MARK);
    if (is_digit(str_last(text)))
        return str_has(text, "] "); // -kk adds a file and line
    return str_is(text, STRACE_TOO_MANY_FRAMES);
}

bool strace_is_message(struct str line) {
    struct str program = str_word(&line);
    return str_is(program, "strace:") || str_ends(program, "/strace:");
}
