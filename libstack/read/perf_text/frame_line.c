// Takes apart the line of a frame, and the source line that may follow it.
#include "read/perf_text/line.h"
#include "symbol/tidy.h"

// Returns the index of the " (" that directly follows an offset, or the length.
static size_t find_end_of_offset(struct str text) {
    struct str rest = text;
    while (rest.len) {
        rest = str_from(rest, str_find(rest, "+0x") + strlen("+0x"));
        str_take(&rest, is_hex);
        if (str_starts(rest, " ("))
            break;
    }
    return text.len - rest.len;
}

// Returns the index of the " (" before the object's name, or the length. Both the symbol and the
// object may hold parentheses.
static size_t find_object(struct str text) {
    if (str_last(text) != ')')
        return text.len;
    size_t after_offset = find_end_of_offset(text);
    if (after_offset < text.len)
        return after_offset;
    size_t open = str_find_opening(text);
    bool follows_space = open < text.len && str_ends(str_upto(text, open), " ");
    if (!follows_space)
        return str_find_last(text, " (/");
    struct str inside = str_from(text, open + 1);
    str_chop(&inside, ")");
    if (str_all(inside, is_digit))
        return text.len;
    return open - 1;
}

// Returns the path in " (PATH)", without the offset of -F dsoff or the mark of a deleted file.
static struct str parse_object(struct str text) {
    struct str object = str_from(text, strlen(" ("));
    str_chop(&object, ")");
    struct str path = object;
    struct str offset = str_take_back(&path, is_hex);
    if (offset.len && str_ends(path, "+0x"))
        object.len = path.len - strlen("+0x");
    str_chop(&object, " (deleted)");
    return object;
}

struct native_frame perf_parse_frame(struct str line) {
    struct native_frame frame = {0};
    frame.address = str_word(&line);
    line = str_trim_end(line);
    size_t object_start = find_object(line);
    frame.object = parse_object(str_from(line, object_start));

    struct str with_offset = str_trim(str_upto(line, object_start));
    frame.symbol = with_offset;
    if (str_has(with_offset, "+0x"))
        frame.symbol = symbol_without_offset(with_offset);
    frame.offset = str_from(with_offset, frame.symbol.len + 1);
    frame.old_layout = frame.object.len && !frame.offset.len;
    if (frame.symbol.len)
        return frame;

    // A symbol with an empty name is one space to FlameGraph; a layout without symbols has no name.
    bool has_symbol_column = object_start > 0 && frame.object.len;
    frame.symbol = has_symbol_column ? STR(" ") : STR(UNKNOWN_NAME);
    return frame;
}

bool perf_frame_is_whole(const struct native_frame *frame) {
    return is_one_of(str_at(frame->object, 0), "/[") || str_is(frame->object, "inlined");
}

bool perf_frame_is_cookie(struct str line) {
    str_word(&line);
    return str_is(str_word(&line), "(cookie)");
}

struct str perf_parse_srcline(struct str line) {
    line = str_trim(line);
    str_chop(&line, " (inlined)");
    // Without a line, perf prints OBJECT[ADDRESS].
    while (str_last(line) == ']') {
        size_t open = str_find_last(line, "[");
        if (open == line.len)
            return STR("");
        line = str_upto(line, open);
    }
    return str_trim(line);
}
