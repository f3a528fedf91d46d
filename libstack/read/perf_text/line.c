// A process name may hold anything, so a header is read outwards from its surest field: the time,
// else the event. Where that leaves a doubt, the widths to which perf pads its numbers settle it.
#include "read/perf_text/line.h"

#include "model/lines.h"
#include "symbol/tidy.h"

// With the space that precedes each.
enum {
    ADDRESS_WIDTH = 17,
    PERIOD_WIDTH = 11,
    SECONDS_WIDTH = 6,
    TID_WIDTH = 6,
    MISC_WIDTH = 6,
    USUAL_PLACES = 6
};

// `perf record --off-cpu` dates its closing summaries from 0xffffffff00000000 ns on.
#define MADE_UP_SECONDS (UINT64_C(0xffffffff00000000) / 1000000000)

// The width of the column that a word ends: itself, and the blanks back to `start` or a word.
static size_t column_width(const char *start, struct str word) {
    struct str before = str_span(start, word.ptr);
    return str_take_back(&before, is_blank).len + word.len;
}

// Parses "812.000001:", and returns the number of its decimal places, or 0.
static size_t parse_time(struct str word, int64_t *ns) {
    if (str_last(word) != ':')
        return 0;
    uint64_t seconds, fraction;
    word.len--;
    if (!str_to_u64(str_split(&word, '.'), &seconds) || word.len > 9 ||
        !str_to_u64(word, &fraction))
        return 0;
    if (seconds >= INT64_MAX / 1000000000) {
        if (seconds != MADE_UP_SECONDS)
            return 0;
        *ns = -1; // negative, as it is in perf.data
        return word.len;
    }
    for (size_t place = word.len; place < 9; place++)
        fraction *= 10;
    *ns = (int64_t)(seconds * 1000000000 + fraction);
    return word.len;
}

static struct str find_time(struct str line, int64_t *ns) {
    struct str found = {0};
    for (struct str word; (word = str_word(&line)).len;) {
        int64_t time;
        size_t places = parse_time(word, &time);
        if (!places || (found.len && places < USUAL_PLACES))
            continue;
        found = word;
        *ns = time;
        if (places >= USUAL_PLACES)
            break;
    }
    return found;
}

static bool parse_ids(struct str word, struct event *event) {
    size_t slash = str_index(word, '/');
    if (slash < word.len && !str_to_i64(str_upto(word, slash), &event->pid))
        return false;
    if (!str_to_i64(slash < word.len ? str_from(word, slash + 1) : word, &event->tid))
        return false;
    event->has |= HAS_TID | (slash < word.len ? HAS_PID : 0);
    return true;
}

static bool parse_cpu(struct str word, struct event *event) {
    if (!str_eat(&word, "[") || !str_chop(&word, "]") || word.len < 2 ||
        !str_to_i64(word, &event->cpu))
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
    return is_digit(c) || c == ':' || c == '.' || c == '-';
}

// Drops the columns of -F misc and -F tod.
static struct str without_extras(struct str left) {
    struct str rest = left, clock = str_word_back(&rest), date = str_word_back(&rest);
    if (date.len == strlen("2020-08-05") && date.ptr[4] == '-' && str_all(date, is_clock_byte) &&
        str_all(clock, is_clock_byte))
        left = rest;
    rest = left;
    struct str flags = str_word_back(&rest), earlier = rest;
    if (!str_all(flags, is_misc_flag))
        return left;
    bool is_padded = is_one_of(flags.ptr[0], "KU") && str_end(left) - flags.ptr >= MISC_WIDTH;
    return is_padded || is_id_or_cpu(str_word_back(&earlier)) ? rest : left;
}

// `padded` says that the rest of the line has perf's own spacing, as a thread id then would.
static void parse_identity(struct str left, bool padded, struct event *event) {
    struct str rest = left = without_extras(left);
    if (parse_cpu(str_word_back(&rest), event))
        left = rest;
    rest = left;
    struct str ids = str_word_back(&rest);
    bool ends_name = padded && ids.len + 1 < TID_WIDTH && str_trim(rest).len &&
                     column_width(left.ptr, ids) == ids.len + 1 &&
                     str_trim(left).len <= LONGEST_COMM && str_all(ids, is_digit);
    if (!ends_name && parse_ids(ids, event))
        left = rest;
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
static bool take_period(struct str *left, bool before_event, struct event *event) {
    struct str rest = *left, number = str_word_back(&rest), earlier = rest;
    if (!str_all(number, is_digit))
        return false;
    struct str before = str_word_back(&earlier);
    size_t width = column_width(left->ptr, number) + !before.len;
    // In "oven 3  4100" the spacing shows that 3 is too narrow for an id, and 4100 is one.
    bool ends_name = before.len + 1 < TID_WIDTH &&
                     column_width(left->ptr, before) == before.len + 1 && width > number.len + 1;
    if (width < PERIOD_WIDTH && (!before_event || !is_id_or_cpu(before) || ends_name))
        return false;
    *left = rest;
    return parse_period(number, event) && width >= PERIOD_WIDTH;
}

// Drops the columns that follow a frame on its line.
static struct str without_trailers(struct str frame) {
    static const char *const trailers[] = {" insn: ", " ilen: ", " ABI:", " IPC: "};
    for (size_t i = 0; i < COUNT_OF(trailers); i++)
        frame = str_upto(frame, str_find(frame, trailers[i]));
    size_t close = str_find_last(frame, ")");
    if (str_has(frame, " (/") || str_has(frame, " (["))
        frame = str_upto(frame, close + 1);
    return str_trim(frame);
}

// Splits off the last address column that has text after it. -F addr prints one before it.
static struct str split_frame(struct str *text) {
    struct str frame = {0}, rest = *text;
    for (struct str word; (word = str_word(&rest)).len;) {
        if (!str_all(word, is_hex) || column_width(text->ptr, word) < ADDRESS_WIDTH)
            continue;
        if (!frame.len || str_trim(rest).len ||
            str_all(str_trim(str_span(frame.ptr, word.ptr)), is_hex))
            frame = str_span(word.ptr, str_end(*text));
    }
    struct str squeezed = str_trim(*text), first = squeezed;
    if (!frame.len && str_last(squeezed) == ')' && str_all(str_word(&first), is_hex) &&
        (str_has(first, " (/") || str_has(first, " ([")))
        frame = squeezed;
    if (!frame.len)
        return frame;
    *text = str_span(text->ptr, frame.ptr);
    return without_trailers(frame);
}

static bool is_side_record(struct str word) {
    return str_starts(word, "PERF_RECORD_");
}
static bool is_event_word(struct str word) {
    return is_side_record(word) || (word.len > 1 && str_last(word) == ':');
}

static void parse_event(struct str right, struct sample_header *header) {
    struct str rest = right, word = str_word(&rest);
    if (is_event_word(word)) {
        header->is_side = is_side_record(word);
        str_chop(&word, ":");
        header->event.name = word;
        right = rest;
    }
    if (!header->is_side && !header->frame.len && str_trim(right).len)
        header->frame = split_frame(&right);
    header->payload = str_trim(right);
}

static void parse_around_time(struct str line, struct str time, struct sample_header *header) {
    struct str right = str_span(str_end(time), str_end(line)), rest = right,
               number = str_word(&rest);
    struct str seconds = str_upto(time, str_index(time, '.'));
    bool padded =
        seconds.len + 1 < SECONDS_WIDTH && column_width(line.ptr, seconds) == SECONDS_WIDTH;
    size_t width = column_width(right.ptr, number);
    if (width < ADDRESS_WIDTH && parse_period(number, &header->event)) {
        padded |= width == PERIOD_WIDTH && column_width(line.ptr, seconds) >= SECONDS_WIDTH;
        right = rest;
    }
    header->event.has |= HAS_TIME;
    parse_identity(str_span(line.ptr, time.ptr), padded, &header->event);
    parse_event(right, header);
}

// The first word with a colon that follows a number; else the first with a colon.
static struct str find_event(struct str line) {
    struct str found = str_from(line, line.len), previous = {0};
    for (struct str word; (word = str_word(&line)).len; previous = word) {
        if (!is_event_word(word))
            continue;
        if (is_id_or_cpu(previous))
            return word;
        if (!found.len)
            found = word;
    }
    struct str last = previous;
    return found.len && !is_event_word(last) && is_id_or_cpu(last) ? str_from(last, last.len)
                                                                   : found;
}

static void parse_header(struct str line, struct sample_header *header) {
    *header = (struct sample_header){0};
    struct str time = find_time(line, &header->event.time);
    header->line = line;
    header->time = time;
    if (time.len) {
        parse_around_time(line, time, header);
        return;
    }
    header->frame = split_frame(&line);
    struct str event = find_event(line), left = str_span(line.ptr, event.ptr);
    // With -F comm alone, "nginx: worker" is no event with a payload, and "pool 12" has no id.
    bool only_comm = !header->frame.len && line.len <= LONGEST_COMM &&
                     (!event.len || (event.ptr == line.ptr && str_count(event, ':') == 1 &&
                                     event.len < line.len));
    if (only_comm) {
        left = line;
        event = str_from(line, line.len);
    }
    bool padded = take_period(&left, event.len > 0, &header->event);
    parse_identity(left, padded || only_comm, &header->event);
    parse_event(str_span(event.ptr, str_end(line)), header);
}

bool perf_repeat_header(const struct sample_header *earlier, struct str line,
                        struct sample_header *header) {
    line = str_trim_end(line);
    if (!earlier->time.len || line.len != earlier->line.len)
        return false;
    size_t start = (size_t)(earlier->time.ptr - earlier->line.ptr), end = start + earlier->time.len;
    int64_t time;
    if (!str_eq(str_upto(line, start), str_upto(earlier->line, start)) ||
        !str_eq(str_from(line, end), str_from(earlier->line, end)) ||
        parse_time(str_from(str_upto(line, end), start), &time) < USUAL_PLACES)
        return false;
    *header = *earlier;
    header->event.time = time;
    return true;
}

bool sample_header_is_sure(const struct sample_header *header) {
    const struct event *event = &header->event;
    return event->has & HAS_TIME || header->is_side ||
           (event->name.len && event->has & (HAS_TID | HAS_WEIGHT | HAS_CPU));
}

static bool is_srcline(struct str line) {
    if (!str_starts(line, "  "))
        return false;
    line = str_trim(line);
    str_chop(&line, " (inlined)");
    if (str_chop(&line, "]"))
        return str_take_back(&line, is_hex).len && str_ends(line, "[");
    line = str_upto(line, str_find(line, " (discriminator"));
    return (str_take_back(&line, is_digit).len || str_chop(&line, "?")) && str_ends(line, ":");
}

// Registers, branches, instruction bytes and page sizes take the place of the blank line.
static bool is_trailer(struct str line) {
    struct str first = line;
    first = str_word(&first);
    bool is_page_size =
        is_one_of(str_last(first), "KMG") && str_all(str_upto(first, first.len - 1), is_digit);
    return str_starts(line, " ") &&
           (str_is(first, "insn:") || str_is(first, "ilen:") || str_is(first, "IPC:") ||
            str_starts(first, "ABI:") || str_is(first, "N/A") || is_page_size ||
            (str_starts(first, "0x") && str_has(first, "/")));
}

static enum perf_line classify_unsure(struct str line, const struct sample_header *header) {
    struct str rest = line, first = str_word(&rest);
    size_t width = column_width(line.ptr, first);
    if (str_all(first, is_hex) && (width >= ADDRESS_WIDTH || first.len == ADDRESS_WIDTH - 1))
        return width > ADDRESS_WIDTH ? PERF_FRAME : PERF_LOOSE_FRAME;
    if (str_all(first, is_hex) && width == ADDRESS_WIDTH - 1 && !rest.len)
        return PERF_LOOSE_FRAME; // -F phys_addr
    if (sample_header_is_sure(header) || (header->frame.len && header->frame.ptr > first.ptr))
        return PERF_HEADER;
    if (is_srcline(line))
        return PERF_SRCLINE;
    if (is_trailer(line))
        return PERF_BLANK;
    bool has_symbol = str_trim(rest).len && !header->event.name.len &&
                      !(header->event.has & (HAS_TID | HAS_CPU | HAS_WEIGHT));
    return str_all(first, is_hex) && has_symbol && (width > first.len || header->frame.len)
               ? PERF_LOOSE_FRAME
               : PERF_HEADER;
}

static bool starts_with_address(struct str text) {
    struct str address = str_word(&text);
    str_eat(&address, "0x");
    return str_all(address, is_hex);
}

bool perf_parse_field(struct str line, struct str *key, struct str *value) {
    if (!str_eat(&line, "\t\t"))
        return false;
    *key = str_take(&line, is_word);
    if (!key->len || !str_eat(&line, " :"))
        return false;
    *value = str_trim(line);
    return !line.len || line.ptr[0] == ' ';
}

enum perf_line perf_classify(struct str line, struct sample_header *header) {
    line = str_trim_end(line);
    str_eat(&line, "\xef\xbb\xbf");
    if (!line.len)
        return PERF_BLANK;
    struct str key, value;
    if (perf_parse_field(line, &key, &value))
        return PERF_FIELD;
    struct str rest = line, indent = str_take(&rest, is_blank);
    bool has_tab = str_index(indent, '\t') < indent.len;
    bool like_frame = has_tab && starts_with_address(rest);
    if (like_frame && !find_time(line, &header->event.time).len)
        return PERF_FRAME;
    parse_header(line, header);
    unsigned has = header->event.has;
    // A thread may be called "# x", but no comment has a thread id with such company.
    bool is_thread = has & HAS_TID && header->event.comm.len <= LONGEST_COMM &&
                     (has & HAS_TIME || (has & HAS_WEIGHT && header->event.name.len));
    if (has & HAS_TIME && has & HAS_TID && header->event.name.len)
        return PERF_HEADER;
    if (!has_tab && (line_is_comment(line) ? is_thread : has & HAS_TIME))
        return PERF_HEADER;
    if (line_is_comment(line) || (str_eat(&rest, "|") && is_digit(str_at(rest, 0))))
        return PERF_IGNORED; // or -F srccode
    if (str_is(line, "--"))
        return PERF_BLANK; // from grep -A
    if (!has_tab)
        return classify_unsure(line, header);
    if (like_frame)
        return PERF_FRAME;
    if (str_is(rest, "tracing data:"))
        return PERF_IGNORED;
    return is_srcline(line)                ? PERF_SRCLINE
           : sample_header_is_sure(header) ? PERF_HEADER
                                           : PERF_BAD_FRAME;
}

// The index of the " (" before the object's name, or the length. Both sides may hold parentheses.
static size_t find_object(struct str text) {
    if (str_last(text) != ')')
        return text.len;
    for (size_t at = 0; (at += str_find(str_from(text, at), "+0x")) < text.len;) {
        struct str rest = str_from(text, at + strlen("+0x"));
        str_take(&rest, is_hex);
        at = text.len - rest.len;
        if (str_starts(rest, " ("))
            return at;
    }
    size_t open = str_find_opening(text);
    if (open == text.len || !open || text.ptr[open - 1] != ' ')
        return str_find_last(text, " (/");
    struct str inside = str_upto(str_from(text, open + 1), text.len - open - 2);
    return str_all(inside, is_digit) ? text.len : open - 1;
}

struct native_frame perf_parse_frame(struct str line) {
    struct native_frame frame = {.address = str_word(&line)};
    line = str_trim_end(line);
    size_t object = find_object(line);
    frame.object = str_from(line, object + strlen(" ("));
    str_chop(&frame.object, ")");
    struct str path = frame.object;
    if (str_take_back(&path, is_hex).len && str_chop(&path, "+0x"))
        frame.object = path; // -F dsoff
    str_chop(&frame.object, " (deleted)");
    frame.symbol = str_trim(str_upto(line, object));
    struct str whole = frame.symbol;
    if (str_has(whole, "+0x"))
        frame.symbol = symbol_without_offset(whole);
    frame.offset = str_from(whole, frame.symbol.len + 1);
    frame.old_layout = frame.object.len && !frame.offset.len;
    // A symbol with an empty name is one space to FlameGraph; a layout without symbols has no name.
    if (!frame.symbol.len)
        frame.symbol = object && frame.object.len ? STR(" ") : STR(UNKNOWN_NAME);
    return frame;
}

bool perf_frame_is_whole(const struct native_frame *frame) {
    return is_one_of(str_at(frame->object, 0), "/[") || str_is(frame->object, "inlined");
}

struct str perf_parse_srcline(struct str line) {
    line = str_trim(line);
    str_chop(&line, " (inlined)");
    // Without a line, perf prints OBJECT[ADDRESS].
    while (str_last(line) == ']')
        line = str_upto(line, str_has(line, "[") ? str_find_last(line, "[") : 0);
    return str_trim(line);
}
