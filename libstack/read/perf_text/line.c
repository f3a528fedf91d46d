// Tells which kind of line a line of `perf script` text is.
#include "read/perf_text/line.h"

#include "model/lines.h"
#include "read/perf_text/header.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// Recognises "  FILE:LINE", "  FILE:?" and "  OBJECT[ADDRESS]".
static bool is_srcline(struct str line) {
    if (!str_starts(line, "  "))
        return false;
    line = str_trim(line);
    str_chop(&line, " (inlined)");
    if (str_chop(&line, "]")) {
        struct str address = str_take_back(&line, is_hex);
        return address.len && str_ends(line, "[");
    }
    line = str_upto(line, str_find(line, " (discriminator"));
    if (str_ends(line, ":?"))
        return true;
    struct str number = str_take_back(&line, is_digit);
    return number.len && str_ends(line, ":");
}

static bool is_page_size(struct str word) {
    if (!is_one_of(str_last(word), "KMG"))
        return false;
    return str_all(str_upto(word, word.len - 1), is_digit);
}

// Registers, branches, instruction bytes and page sizes take the place of the blank line.
static bool is_trailer(struct str line) {
    static const char *const labels[] = {"insn:", "ilen:", "IPC:", "N/A"};
    if (!str_starts(line, " "))
        return false;
    struct str first = str_word(&line);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (str_is(first, labels[i]))
            return true;
    if (str_starts(first, "0x"))
        return str_has(first, "/"); // a branch
    return str_starts(first, "ABI:") || is_page_size(first);
}

// Tells whether a header has nothing but a thread's name and perhaps a frame.
static bool is_bare_name(const struct event *event) {
    return !event->name.len && !(event->has & (HAS_TID | HAS_CPU | HAS_WEIGHT));
}

// Classifies a line that has neither a time nor a tab in its indent.
static enum perf_line classify_unsure(struct str line, const struct sample_header *header) {
    struct str rest = line;
    struct str first = str_word(&rest);
    size_t width = perf_column_width(line.ptr, first);
    bool starts_with_hex = str_all(first, is_hex);
    if (starts_with_hex) {
        if (width > ADDRESS_WIDTH)
            return PERF_FRAME; // Its tab has become spaces.
        if (width == ADDRESS_WIDTH || first.len == ADDRESS_WIDTH - 1)
            return PERF_LOOSE_FRAME;
        if (width == ADDRESS_WIDTH - 1 && !rest.len)
            return PERF_LOOSE_FRAME; // -F phys_addr
    }
    bool frame_follows_name = header->frame.len && header->frame.ptr > first.ptr;
    if (frame_follows_name || sample_header_is_sure(header))
        return PERF_HEADER;
    if (is_srcline(line))
        return PERF_SRCLINE;
    if (is_trailer(line))
        return PERF_BLANK;
    bool has_symbol = str_trim(rest).len && is_bare_name(&header->event);
    if (!starts_with_hex || !has_symbol)
        return PERF_HEADER;
    bool is_indented = width > first.len;
    if (is_indented || header->frame.len)
        return PERF_LOOSE_FRAME;
    return PERF_HEADER;
}

// Classifies a line that has a tab in its indent, but no address after it.
static enum perf_line classify_tabbed(struct str line, const struct sample_header *header) {
    struct str text = str_trim(line);
    str_eat(&text, "|");
    if (str_is(text, "tracing data:"))
        return PERF_IGNORED;
    if (is_srcline(line))
        return PERF_SRCLINE;
    if (sample_header_is_sure(header))
        return PERF_HEADER;
    return PERF_BAD_FRAME;
}

// A thread may be called "# x", but no comment has a thread id with such company.
static bool is_thread_and_no_comment(const struct event *event) {
    if (!(event->has & HAS_TID) || event->comm.len > LONGEST_COMM)
        return false;
    if (event->has & HAS_TIME)
        return true;
    return (event->has & HAS_WEIGHT) && event->name.len;
}

// Tells whether the fields that a line has make it a header, whatever else it resembles.
static bool is_plainly_header(struct str line, bool has_tab, const struct event *event) {
    bool has_time = event->has & HAS_TIME;
    bool has_thread_and_event = (event->has & HAS_TID) && event->name.len;
    if (has_time && has_thread_and_event)
        return true;
    if (has_tab)
        return false;
    if (line_is_comment(line))
        return is_thread_and_no_comment(event);
    return has_time;
}

// Recognises the "|12 code" of -F srccode, without its indent.
static bool is_source_code(struct str text) {
    return str_starts(text, "|") && is_digit(str_at(text, 1));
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
    str_eat(&line, BYTE_ORDER_MARK);
    if (!line.len)
        return PERF_BLANK;
    struct str key;
    struct str value;
    if (perf_parse_field(line, &key, &value))
        return PERF_FIELD;

    struct str text = line;
    struct str indent = str_take(&text, is_blank);
    bool has_tab = str_index(indent, '\t') < indent.len;
    bool like_frame = has_tab && starts_with_address(text);
    int64_t time;
    if (like_frame && !perf_find_time(line, &time).len)
        return PERF_FRAME;

    perf_parse_header(line, header);
    if (is_plainly_header(line, has_tab, &header->event))
        return PERF_HEADER;
    if (line_is_comment(line) || is_source_code(text))
        return PERF_IGNORED;
    if (str_is(line, "--"))
        return PERF_BLANK; // from grep -A
    if (like_frame)
        return PERF_FRAME;
    if (has_tab)
        return classify_tabbed(line, header);
    return classify_unsure(line, header);
}
