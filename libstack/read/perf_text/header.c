// A process name may hold anything, so a header is read outwards from its surest field: the time,
// else the event. Where that leaves a doubt, the widths to which perf pads its numbers settle it.
#include "read/perf_text/header.h"

// The widths to which perf pads its columns, with the space that precedes each.
enum { PERIOD_WIDTH = 11, SECONDS_WIDTH = 6, TID_WIDTH = 6, MISC_WIDTH = 6 };

// perf prints microseconds, or nanoseconds with --ns.
enum { USUAL_PLACES = 6, MOST_PLACES = 9, NS_PER_SECOND = 1000000000 };

// `perf record --off-cpu` dates its closing summaries from 0xffffffff00000000 ns on.
#define MADE_UP_SECONDS (UINT64_C(0xffffffff00000000) / NS_PER_SECOND)

size_t perf_column_width(const char *start, struct str word) {
    struct str before = str_span(start, word.ptr);
    struct str padding = str_take_back(&before, is_blank);
    return padding.len + word.len;
}

// Tells whether a word is too narrow for a thread id, and yet has no padding, as the 3 of "oven 3".
static bool is_unpadded_for_id(const char *start, struct str word) {
    size_t bare_width = word.len + 1;
    return bare_width < TID_WIDTH && perf_column_width(start, word) == bare_width;
}

// Parses "812.000001:", and returns the number of its decimal places, or 0.
static size_t parse_time(struct str word, int64_t *ns) {
    if (!str_chop(&word, ":"))
        return 0;
    struct str whole_part = str_split(&word, '.');
    size_t places = word.len;
    if (places > MOST_PLACES)
        return 0;
    uint64_t seconds;
    uint64_t fraction;
    if (!str_to_u64(whole_part, &seconds) || !str_to_u64(word, &fraction))
        return 0;
    if (seconds == MADE_UP_SECONDS) {
        *ns = -1; // It is negative in perf.data too.
        return places;
    }
    if (seconds >= INT64_MAX / NS_PER_SECOND)
        return 0;
    for (size_t place = places; place < MOST_PLACES; place++)
        fraction *= 10;
    *ns = (int64_t)(seconds * NS_PER_SECOND + fraction);
    return places;
}

// A name may look like a time, so the first one with perf's usual precision is preferred.
struct str perf_find_time(struct str line, int64_t *ns) {
    struct str found = {0};
    for (struct str word = str_word(&line); word.len; word = str_word(&line)) {
        int64_t time;
        size_t places = parse_time(word, &time);
        if (places >= USUAL_PLACES) {
            *ns = time;
            return word;
        }
        if (places && !found.len) {
            found = word;
            *ns = time;
        }
    }
    return found;
}

// Parses "tid" or "pid/tid".
static bool parse_ids(struct str word, struct event *event) {
    unsigned has = HAS_TID;
    size_t slash = str_index(word, '/');
    if (slash < word.len) {
        if (!str_to_i64(str_upto(word, slash), &event->pid))
            return false;
        has |= HAS_PID;
        word = str_from(word, slash + 1);
    }
    if (!str_to_i64(word, &event->tid))
        return false;
    event->has |= has;
    return true;
}

// Parses "[003]", which has at least two digits.
static bool parse_cpu(struct str word, struct event *event) {
    if (!str_eat(&word, "[") || !str_chop(&word, "]"))
        return false;
    if (word.len < 2 || !str_to_i64(word, &event->cpu))
        return false;
    event->has |= HAS_CPU;
    return true;
}

static bool is_id_or_cpu(struct str word) {
    struct event ignored = {0};
    return parse_ids(word, &ignored) || parse_cpu(word, &ignored);
}

static bool is_misc_flag(char c) {
    return is_one_of(c, "KUHGgMESp");
}

static bool is_clock_byte(char c) {
    return is_digit(c) || is_one_of(c, ":.-");
}

static bool is_date(struct str word) {
    if (word.len != strlen("2020-08-05"))
        return false;
    return word.ptr[strlen("2020")] == '-' && str_all(word, is_clock_byte);
}

// Drops the columns of -F tod from the end.
static struct str without_time_of_day(struct str left) {
    struct str rest = left;
    struct str clock = str_word_back(&rest);
    struct str date = str_word_back(&rest);
    if (is_date(date) && str_all(clock, is_clock_byte))
        return rest;
    return left;
}

// Drops the column of -F misc from the end.
static struct str without_misc_flags(struct str left) {
    struct str rest = left;
    struct str flags = str_word_back(&rest);
    if (!str_all(flags, is_misc_flag))
        return left;
    bool fills_column = str_end(left) - flags.ptr >= MISC_WIDTH;
    if (fills_column && is_one_of(flags.ptr[0], "KU"))
        return rest;
    struct str earlier = rest;
    struct str before = str_word_back(&earlier);
    return is_id_or_cpu(before) ? rest : left;
}

// Tells whether the last word is a number that, in text with perf's spacing, belongs to the name.
static bool name_ends_in_number(struct str left) {
    struct str rest = left;
    struct str number = str_word_back(&rest);
    if (!is_unpadded_for_id(left.ptr, number) || !str_all(number, is_digit))
        return false;
    return str_trim(rest).len && str_trim(left).len <= LONGEST_COMM;
}

// Parses the columns up to the CPU, from the right. `padded` says that the rest of the line has
// perf's own spacing, as a thread id then would.
static void parse_identity(struct str left, bool padded, struct event *event) {
    left = without_misc_flags(without_time_of_day(left));
    struct str rest = left;
    struct str cpu = str_word_back(&rest);
    if (parse_cpu(cpu, event))
        left = rest;
    bool lacks_ids = padded && name_ends_in_number(left);
    if (!lacks_ids) {
        rest = left;
        struct str ids = str_word_back(&rest);
        if (parse_ids(ids, event))
            left = rest;
    }
    event->comm = str_trim(left);
    if (event->comm.len)
        event->has |= HAS_COMM;
}

static bool parse_period(struct str word, struct event *event) {
    uint64_t period;
    if (!str_to_u64(word, &period))
        return false;
    event->weight = MAX(period, 1) * WEIGHT_ONE;
    event->has |= HAS_WEIGHT;
    return true;
}

// Removes a last number that is padded like a period, or that stands between thread and event.
// Tells whether there was a period with perf's own padding.
static bool take_period(struct str *left, bool before_event, struct event *event) {
    struct str rest = *left;
    struct str number = str_word_back(&rest);
    if (!str_all(number, is_digit))
        return false;
    struct str earlier = rest;
    struct str before = str_word_back(&earlier);
    size_t width = perf_column_width(left->ptr, number);
    if (!before.len)
        width++; // No space precedes the first column.
    if (width >= PERIOD_WIDTH) {
        *left = rest;
        return parse_period(number, event);
    }
    if (!before_event || !is_id_or_cpu(before))
        return false;
    // In "oven 3  4100" the spacing shows that 3 is too narrow for an id, and 4100 is one.
    if (is_unpadded_for_id(left->ptr, before) && width > number.len + 1)
        return false;
    *left = rest;
    parse_period(number, event);
    return false;
}

static bool names_object(struct str text) {
    return str_has(text, " (/") || str_has(text, " ([");
}

// Drops the columns that follow a frame on its line.
static struct str without_trailers(struct str frame) {
    static const char *const trailers[] = {" insn: ", " ilen: ", " ABI:", " IPC: "};
    for (size_t i = 0; i < COUNT_OF(trailers); i++)
        frame = str_upto(frame, str_find(frame, trailers[i]));
    if (names_object(frame))
        frame = str_upto(frame, str_find_last(frame, ")") + 1);
    return str_trim(frame);
}

// Returns the text from the last address column that has text after it, since -F addr prints
// another address before the frame's.
static struct str find_padded_frame(struct str text) {
    struct str frame = {0};
    struct str rest = text;
    for (struct str word = str_word(&rest); word.len; word = str_word(&rest)) {
        if (!str_all(word, is_hex) || perf_column_width(text.ptr, word) < ADDRESS_WIDTH)
            continue;
        bool ends_line = !str_trim(rest).len;
        if (frame.len && ends_line) {
            struct str so_far = str_trim(str_span(frame.ptr, word.ptr));
            if (!str_all(so_far, is_hex))
                break;
        }
        frame = str_span(word.ptr, str_end(text));
    }
    return frame;
}

// Tells whether trimmed text is a frame whose address has lost its padding.
static bool is_squeezed_frame(struct str text) {
    if (str_last(text) != ')')
        return false;
    struct str address = str_word(&text);
    return str_all(address, is_hex) && names_object(text);
}

// Removes and returns the frame that ends the text, if there is one.
static struct str split_frame(struct str *text) {
    struct str frame = find_padded_frame(*text);
    if (!frame.len) {
        frame = str_trim(*text);
        if (!is_squeezed_frame(frame))
            return (struct str){0};
    }
    *text = str_span(text->ptr, frame.ptr);
    return without_trailers(frame);
}

static bool is_side_record(struct str word) {
    return str_starts(word, "PERF_RECORD_");
}

static bool is_event_word(struct str word) {
    if (is_side_record(word))
        return true;
    return word.len > 1 && str_last(word) == ':';
}

// Parses the columns from the event on.
static void parse_event(struct str right, struct sample_header *header) {
    struct str rest = right;
    struct str word = str_word(&rest);
    if (is_event_word(word)) {
        header->is_side = is_side_record(word);
        str_chop(&word, ":");
        header->event.name = word;
        right = rest;
    }
    bool may_hold_frame = !header->is_side && !header->frame.len;
    if (may_hold_frame && str_trim(right).len)
        header->frame = split_frame(&right);
    header->payload = str_trim(right);
}

static void parse_around_time(struct str line, struct str time, struct sample_header *header) {
    struct str seconds = str_upto(time, str_index(time, '.'));
    size_t seconds_width = perf_column_width(line.ptr, seconds);
    bool padded = seconds.len + 1 < SECONDS_WIDTH && seconds_width == SECONDS_WIDTH;

    struct str right = str_span(str_end(time), str_end(line));
    struct str rest = right;
    struct str number = str_word(&rest);
    size_t width = perf_column_width(right.ptr, number);
    if (width < ADDRESS_WIDTH && parse_period(number, &header->event)) {
        if (width == PERIOD_WIDTH && seconds_width >= SECONDS_WIDTH)
            padded = true;
        right = rest;
    }
    header->event.has |= HAS_TIME;
    parse_identity(str_span(line.ptr, time.ptr), padded, &header->event);
    parse_event(right, header);
}

// Returns the first word with a colon that follows a number, or else the first with a colon. If
// the line names no event, the result is empty and lies at its end.
static struct str find_event(struct str line) {
    struct str none = str_from(line, line.len);
    struct str found = none;
    struct str previous = {0};
    for (struct str word = str_word(&line); word.len; word = str_word(&line)) {
        if (is_event_word(word)) {
            if (is_id_or_cpu(previous))
                return word;
            if (!found.len)
                found = word;
        }
        previous = word;
    }
    // An id at the end shows that any colon was part of the thread's name.
    return is_id_or_cpu(previous) ? none : found;
}

// With -F comm alone, "nginx: worker" is no event with a payload, and "pool 12" has no id.
static bool is_only_comm(struct str line, struct str event) {
    if (line.len > LONGEST_COMM)
        return false;
    if (!event.len)
        return true;
    bool is_first_of_several = event.ptr == line.ptr && event.len < line.len;
    return is_first_of_several && str_count(event, ':') == 1;
}

static void parse_around_event(struct str line, struct sample_header *header) {
    header->frame = split_frame(&line);
    struct str event = find_event(line);
    bool only_comm = !header->frame.len && is_only_comm(line, event);
    if (only_comm)
        event = str_from(line, line.len);
    struct str left = str_span(line.ptr, event.ptr);
    bool padded = take_period(&left, event.len > 0, &header->event);
    parse_identity(left, padded || only_comm, &header->event);
    parse_event(str_span(event.ptr, str_end(line)), header);
}

// Parses a header that has "DEFERRED CALLCHAIN [cookie: HEX]" in place of the period and the event.
// Returns false for any other.
static bool parse_deferred(struct str line, struct sample_header *header) {
    static const char label[] = "DEFERRED CALLCHAIN [cookie: ";
    struct str left;
    struct str right;
    if (header->time.len) {
        left = str_span(line.ptr, header->time.ptr);
        right = str_trim(str_span(str_end(header->time), str_end(line)));
    } else {
        left = str_upto(line, str_find(line, label));
        right = str_from(line, left.len);
    }
    if (!str_eat(&right, label))
        return false;
    header->is_deferred = true;
    str_to_hex(str_take(&right, is_hex), &header->cookie);
    if (header->time.len)
        header->event.has |= HAS_TIME;
    parse_identity(left, false, &header->event);
    return true;
}

void perf_parse_header(struct str line, struct sample_header *header) {
    *header = (struct sample_header){.line = line};
    header->time = perf_find_time(line, &header->event.time);
    if (parse_deferred(line, header))
        return;
    if (header->time.len)
        parse_around_time(line, header->time, header);
    else
        parse_around_event(line, header);
}

bool perf_repeat_header(const struct sample_header *earlier, struct str line,
                        struct sample_header *header) {
    line = str_trim_end(line);
    if (!earlier->time.len || line.len != earlier->line.len)
        return false;
    size_t start = (size_t)(earlier->time.ptr - earlier->line.ptr);
    size_t end = start + earlier->time.len;
    if (!str_eq(str_upto(line, start), str_upto(earlier->line, start)))
        return false;
    if (!str_eq(str_from(line, end), str_from(earlier->line, end)))
        return false;
    int64_t time;
    if (parse_time(str_span(line.ptr + start, line.ptr + end), &time) < USUAL_PLACES)
        return false;
    *header = *earlier;
    header->event.time = time;
    return true;
}

bool sample_header_is_sure(const struct sample_header *header) {
    const struct event *event = &header->event;
    if (header->is_side || header->is_deferred || (event->has & HAS_TIME))
        return true;
    return event->name.len && (event->has & (HAS_TID | HAS_WEIGHT | HAS_CPU));
}
