#include "read/bcc_line.h"

// The tools pad a bare address, and a label such as "target:", to this width.
enum { COLUMN_WIDTH = 16 };

// Some versions print names as Python's bytes: b'name'.
static struct str without_quotes(struct str text) {
    struct str inner = text;
    if (str_eat(&inner, "b'") && str_chop(&inner, "'"))
        return inner;
    return text;
}

// Removes a trailing number between the given marks. Returns it, or -1.
static int64_t chop_id(struct str *text, const char *open, const char *close) {
    struct str rest = *text;
    int64_t id;
    if (!str_chop(&rest, close) || !str_to_i64(str_take_back(&rest, is_digit), &id))
        return -1;
    if (!str_chop(&rest, open))
        return -1;
    *text = rest;
    return id;
}

// Removes "0x7f12", "[<7f12>]", or digits that fill a column. Returns the digits.
static struct str take_address(struct str *text) {
    struct str rest = *text;
    struct str word = str_word(&rest);
    rest = str_trim(rest);
    bool fills_column = rest.len && text->len - rest.len > COLUMN_WIDTH;
    bool is_marked = str_eat(&word, "0x") || (str_eat(&word, "[<") && str_chop(&word, ">]"));
    if (!str_all(word, is_hex) || !(is_marked || fills_column))
        return STR("");
    *text = rest;
    return word;
}

// Removes the frame's number: "#3", or in memleak a bare 3 before "[<".
static struct str without_index(struct str text) {
    struct str rest = text;
    struct str word = str_word(&rest);
    bool is_marked = str_eat(&word, "#") || str_starts(rest, " [<");
    if (is_marked && str_all(word, is_digit))
        return str_trim(rest);
    return text;
}

// Removes and returns the object of a trailing "(OBJECT+0x12)" or "[OBJECT]".
static struct str take_object(struct str *text) {
    if (str_ends(*text, ")")) {
        size_t open = str_find_opening(*text);
        struct str inside = str_from(*text, open + 1);
        if (!str_has(inside, "+0x"))
            return STR("");
        *text = str_trim(str_upto(*text, open));
        return str_upto(inside, str_find_last(inside, "+0x"));
    }
    size_t open = str_find_last(*text, " [");
    struct str inside = str_from(*text, open + 2);
    if (str_starts(*text, "[/")) {
        open = 0;
        inside = str_from(*text, 1);
    }
    if (!str_chop(&inside, "]") || !inside.len || str_starts(inside, "clone "))
        return STR("");
    *text = str_upto(*text, open);
    return inside;
}

struct bcc_frame bcc_parse_frame(struct str line) {
    struct bcc_frame frame = {0};
    struct str text = without_index(str_trim(line));
    frame.address = take_address(&text);
    text = without_quotes(text);
    if (str_starts(text, "[Missed "))
        text = str_upto(text, str_index(text, ']') + 1); // an error's number may follow
    frame.object = take_object(&text);
    bool is_unknown = str_is(text, "[unknown]") || str_is(text, "<null sym>") ||
                      str_is(text, "unknown") || str_is(text, "Unknown");
    if (!is_unknown)
        frame.symbol = str_upto(text, str_find(text, "+0x"));
    return frame;
}

struct bcc_thread bcc_parse_thread(struct str line, bool wakeup_has_id) {
    struct str text = str_trim(line);
    int64_t id = -1;
    if (str_eat(&text, "target:") || str_eat(&text, "waker:")) {
        if (wakeup_has_id)
            id = chop_id(&text, " ", "");
    } else if (str_eat(&text, "- ")) {
        id = chop_id(&text, " (", ")");
    } else {
        id = chop_id(&text, "[", "]");
    }
    return (struct bcc_thread){without_quotes(str_trim(text)), id};
}

bool bcc_parse_leak(struct str line, struct str *bytes, struct str *allocations) {
    *bytes = str_word(&line);
    if (!str_all(*bytes, is_digit) || !str_eat(&line, " bytes in "))
        return false;
    *allocations = str_take(&line, is_digit);
    return allocations->len && str_is(str_trim(line), "allocations from stack");
}

static bool is_thread(struct str text) {
    if (str_starts(text, "-  "))
        return chop_id(&text, " (", ")") >= 0;
    return chop_id(&text, " [", "]") >= 0;
}

static bool is_banner(struct str text) {
    if (str_starts(text, "Sampling at "))
        return str_has(text, " of ") && str_has(text, " by ");
    if (!str_eat(&text, "Tracing "))
        return false;
    return str_has(text, " time (us) ") || str_has(text, " functions for \"");
}

static bool is_clock_char(char c) {
    return is_digit(c) || c == ':';
}

static bool is_noise(struct str text) {
    static const char *const starts[] = {"Detaching...", "Attaching to ", "Tracing outstanding ",
                                         "addr = ", "reaped child process"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts(text, starts[i]))
            return true;
    return !text.len || str_is(text, "done") || str_all(text, is_clock_char);
}

enum bcc_kind bcc_classify(struct str line) {
    struct str text = str_trim(line);
    struct str bytes;
    struct str allocations;
    if (str_all(text, is_digit))
        return BCC_NUMBER;
    if (str_is(text, "-") || str_is(text, "--"))
        return BCC_DELIMITER;
    if (str_starts(text, "-- ") && str_ends(text, " --"))
        return BCC_WAKEUP;
    if (str_starts(text, "target: "))
        return BCC_TARGET;
    if (str_starts(text, "waker: "))
        return BCC_WAKER;
    if (bcc_parse_leak(text, &bytes, &allocations))
        return BCC_LEAK;
    if (str_ends(text, " stacks with outstanding allocations:"))
        return BCC_REPORT;
    if (is_banner(text))
        return BCC_BANNER;
    if (str_starts(text, "WARNING: "))
        return BCC_WARNING;
    if (is_noise(text))
        return BCC_NOISE;
    if (is_blank(line.ptr[0]))
        return is_thread(text) ? BCC_THREAD : BCC_FRAME;
    // Only the wakeuptime of libbpf-tools leaves its frames unindented.
    return take_address(&text).len ? BCC_FRAME : BCC_UNKNOWN;
}
